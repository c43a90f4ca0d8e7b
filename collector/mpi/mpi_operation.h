// A send, a receive or a collective operation, from the call that starts it to the one that sees it end.
//
// Its ties need no word between the ranks. Each counts its messages to and from each other rank, and its
// collective calls in each group. MPI keeps those in order, so the same number makes the same key at both
// ends.
#pragma once

#include "collector/mpi/mpi_buffers.h"
#include "collector/mpi/mpi_timing.h"

enum {
    MOST_NEEDS = 2
};

struct mpi_operation {
    const struct mpi_form *form;
    uint64_t number; // its own in this process, from 1
    struct mpi_group group;
    struct spool_touch buffers[MOST_MPI_BUFFERS];
    int root;
    struct mpi_peer destination;
    struct mpi_peer source;
    // While it is under way.
    bool is_active;
    size_t need_count;
    struct {
        uint64_t key;
        unsigned role;
    } needs[MOST_NEEDS];
};

// False for a collective operation between two groups, whose buffers are not known.
bool mpi_operation_describe(struct mpi_operation *operation, const struct mpi_arguments *arguments);

// Whether its end needs a status.
bool mpi_operation_is_open(const struct mpi_operation *operation);

void mpi_operation_start(struct mpi_operation *operation, struct timed_call *call);

// MPI has said that it is cancelled. The next receive gets the message that this one would have.
void mpi_operation_cancel(struct mpi_operation *operation);

// Of the communicator that it has made: see mpi_note_origin.
uint64_t mpi_operation_origin(const struct mpi_operation *operation);

// `sender` is NULL if no status told of it.
void mpi_operation_finish(struct mpi_operation *operation, const struct mpi_peer *sender,
                          struct timed_call *call);
