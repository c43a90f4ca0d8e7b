// What the arguments of one of MPI's functions mean. Their positions are counted from 1, and 0 is none.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    MPI_CALL_WORDS = 13, // as many as any function that is followed has
    MOST_MPI_BUFFERS = 2,
};

enum mpi_role {
    MPI_COMMUNICATES,
    MPI_STARTS,
    MPI_PREPARES_REQUEST, // a persistent one
    MPI_STARTS_REQUESTS,
    MPI_COMPLETES, // some of its requests
    MPI_CANCELS,
    MPI_FREES_REQUEST,
    MPI_FREES_COMMUNICATOR,
    MPI_MANAGES, // all ranks take part, and it may call the program back
    MPI_IS_UNKNOWN,
};

enum mpi_ranks {
    AT_EVERY_RANK,
    AT_ROOT,
    AT_OTHERS,
};

// Who cannot finish a collective call before whom has begun it.
enum mpi_meeting {
    NOT_COLLECTIVE,
    ALL_NEED_ALL,
    ROOT_NEEDS_ALL,
    ALL_NEED_ROOT,
    ANY_MAY_NEED_ALL,
};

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
    int communicator; // or 0, for a collective call, if it is the world's
    int new_communicator;
    enum mpi_meeting meeting;
    int root;
    int destination; // the tag follows each of these
    int source;
    int requests;
    int request_count; // or 0 for one
    // What it tells of the requests that ended, or of the message that it found.
    int flag;
    int index;
    int index_count; // and then `index` is an array
    int status;
    bool has_request_itself; // and not its address
    bool has_unknown_peers;  // it is collective, in a group that no argument tells
    bool is_barrier;
    bool is_synchronous; // a send that lasts until its receive has begun
    bool leaves_message; // a probe
};

struct mpi_arguments {
    const struct mpi_form *form;
    uintptr_t words[MPI_CALL_WORDS];
};

static inline uintptr_t mpi_argument(const struct mpi_arguments *arguments, int position)
{
    return arguments->words[position - 1];
}

struct mpi_entry {
    const char *name;
    const struct mpi_form *form;
    _Atomic(void *) function;  // MPI's own, once it is found
    _Atomic uint16_t name_key; // for the library's own use
};

// Each library that has the entries defines this.
int mpi_call(struct mpi_entry *entry, const uintptr_t words[MPI_CALL_WORDS]);

// Calls MPI's own function, or returns an error if there is none.
int mpi_forward(struct mpi_entry *entry, const uintptr_t words[MPI_CALL_WORDS]);

// The definition that ours hides, also in a library that was loaded privately, as by mpi4py. NULL if there is
// none.
void *mpi_function(const char *name);
