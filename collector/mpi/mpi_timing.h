// Records how long an MPI call took, with its ties to the calls of other ranks: see enum tie_role.
#pragma once

#include "inject/mpi_form.h"
#include "spool_format.h"

enum {
    FEW_TIES = 8
};

// What a test asks. It is zeroed for other calls.
struct mpi_question {
    const struct mpi_form *form;
    uintptr_t words[2];
};

// Starts zeroed.
struct timed_call {
    uint64_t start_ns;
    uint64_t end_ns;
    size_t tie_count;
    struct spool_touch few_ties[FEW_TIES];
    struct spool_touch *many_ties; // once those are too few
};

// The key 0 is one at which nobody arrives.
void timed_call_add_tie(struct timed_call *call, uint64_t key, unsigned roles);

void timed_call_begin(struct timed_call *call, struct mpi_question question);
void timed_call_end(struct timed_call *call);

// One of these comes last. Tests that find nothing, right after each other, count as a part of the next call.
void timed_call_record(struct timed_call *call, struct mpi_entry *entry, enum operation operation);
void timed_call_found_nothing(struct timed_call *call);
