// Threads that copy host memory together, in pieces. One thread at a time may use them.
//
// The driver moves pageable memory with one core, which is several times slower than the link to the GPU.
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum {
    MOST_PIECES = 16
};

struct copy_job {
    char *destination;
    const char *source;
    size_t bytes;
    bool is_one_piece;
    bool only_compares;
    bool writes_programs_memory;
};

// Starts the threads at its first call. False if the process has too few cores for them.
bool copiers_are_available(void);

// Returns the size of the pieces. None is worked on until it is offered.
size_t copiers_begin(struct copy_job job);

// Offers the pieces up to this one.
void copiers_offer(size_t piece);

// For an offered piece. The caller works on it too.
void copiers_finish(size_t piece);

// Once all are finished.
bool copiers_found_difference(void);
