// Follows the program's MPI calls: which buffers each uses and until when, and which ranks it waits for.
#pragma once

#include "collector/mpi/mpi_form.h"
#include "collector/mpi/mpi_timing.h"

struct mpi_entry {
    struct mpi_name name;
    const struct mpi_form *form;
    _Atomic(void *) function;
};

int mpi_call(struct mpi_entry *entry, const uintptr_t words[MPI_CALL_WORDS]);
