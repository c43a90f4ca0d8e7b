// The memory that a call gives to MPI.
#pragma once

#include "collector/mpi/mpi_library.h"
#include "inject/mpi_form.h"
#include "spool_format.h"

// It has no bytes if this rank does not use the buffer.
struct spool_touch mpi_buffer_of(const struct mpi_arguments *arguments, const struct mpi_buffer_form *buffer,
                                 struct mpi_group group);
