// The operations that requests stand for. MPI may give a handle to another thread's request as soon as the
// call that ended it has returned, and gives one handle to all sends that are done at once. So an operation
// is looked up before that call, and is told from a newer one by its number.
#pragma once

#include "collector/mpi/mpi_operation.h"

struct mpi_request {
    uint64_t handle;
    struct mpi_operation operation; // without a form if the handle is not known
};

void mpi_request_find(struct mpi_request *request, uint64_t handle);

// False if there is no room. `ended` gets the number of another operation that had the handle, or 0.
bool mpi_request_add(const struct mpi_request *request, uint64_t *ended);

// These do nothing if the handle stands for another operation by now.
void mpi_request_update(const struct mpi_request *request);
void mpi_request_remove(const struct mpi_request *request);
