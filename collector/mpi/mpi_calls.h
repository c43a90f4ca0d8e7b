// Follows the program's MPI calls: which buffers each uses, and until when.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    MPI_CALL_WORDS = 13, // as many as any function that is followed has
    MOST_MPI_BUFFERS = 2,
};

enum mpi_role {
    MPI_MOVES_DATA,
    MPI_STARTS,
    MPI_COMPLETES, // some of its requests
    MPI_FREES_REQUEST,
    MPI_IS_BARRIER,
    MPI_IS_UNKNOWN,
};

enum mpi_ranks {
    AT_EVERY_RANK,
    AT_ROOT,
    AT_OTHERS,
};

// Positions of arguments are counted from 1, and 0 is none.
struct mpi_buffer_form {
    unsigned touch_flags;
    int address;
    int count;
    int type;
    enum mpi_ranks ranks;
    bool has_count_for_each_rank;
    int displacements; // and then `count` is an array too
};

struct mpi_form {
    enum mpi_role role;
    struct mpi_buffer_form buffers[MOST_MPI_BUFFERS];
    int root;
    int communicator; // of a collective call that needs it
    int requests;
    int request_count; // or 0 for one
};

struct mpi_entry {
    const char *name;
    const struct mpi_form *form;
    _Atomic(void *) function;
};

int mpi_call(struct mpi_entry *entry, const uintptr_t words[MPI_CALL_WORDS]);
