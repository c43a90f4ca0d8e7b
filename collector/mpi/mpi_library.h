// The program's MPI, whichever it is. Handles are ints in MPICH and pointers in Open MPI, so they are passed
// as words, and no header is needed.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// After MPI_Init. False if this is not an MPI whose handles we know.
bool mpi_library_attach(void);

uintptr_t mpi_world(void);

uint64_t mpi_handle_in(uintptr_t argument);

// The item of an array of handles.
uint64_t mpi_handle_at(uintptr_t handles, size_t index);

struct mpi_group {
    int rank;
    int size;
    uint64_t key; // the same in all ranks for the same members, order and origin. 0 if it is not known
};

// False for an intercommunicator, or a handle that MPI refuses.
bool mpi_group_of(uintptr_t communicator, struct mpi_group *group);

// Tells a new communicator from others with the same members. All of them pass the same origin.
void mpi_note_origin(uint64_t communicator, uint64_t origin);

// Its handle may soon stand for another.
void mpi_forget_communicator(uint64_t communicator);

// Relative to a buffer's address.
struct mpi_extent {
    intptr_t start;
    intptr_t end;
};

// All that the elements from `first` to `last` lie in, with the gaps between them.
bool mpi_extent_of(uintptr_t type, intptr_t first, intptr_t last, struct mpi_extent *extent);

// The other end of a message.
struct mpi_peer {
    int rank; // negative for nobody, or for anybody
    int tag;  // negative for any
};

// Whether only the status will tell which message a receive gets.
bool mpi_peer_is_open(struct mpi_peer peer);

enum request_state {
    REQUEST_IS_UNDER_WAY,
    REQUEST_HAS_ENDED,
    REQUEST_IS_CANCELLED,
};

// The request stays as it is.
enum request_state mpi_state_of(uint64_t request);

size_t mpi_status_bytes(void);
bool mpi_status_is_ignored(uintptr_t statuses);
struct mpi_peer mpi_sender_in(uintptr_t statuses, size_t index);
