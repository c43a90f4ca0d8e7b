// What the files share that follow the pending work of one stream past a wait.
#pragma once

#include "advisor/flow/search.h"
#include "advisor/prove/wait_check.h"

// The mode of the search. Above these bits, it holds places in `handles`.
enum pending_flag {
    IS_PAST_WAIT = 1 << 0, // so the original program has waited for the work, and the patched one has not
    HAS_LEFT = 1 << 1,     // the path has missed the wait's new place, by leaving its loop or function
    LOST_STREAM = 1 << 2,  // the variable that held the work's stream has changed
    IS_STRANDED = 1 << 3,  // another device may be the current one
    IS_KEPT = 1 << 4,      // the narrower wait will cover the work
    IS_COVERED = 1 << 5,
    ERROR_IS_OWED = 1 << 6, // the original program would have reported a fault of the work by now
    ERROR_IS_SEEN = 1 << 7, // any CUDA call would now return it
    ERROR_IS_REPORTED = 1 << 8,
    WAS_COVERED_UNCHECKED = 1 << 9, // the work was done before the wait, but only that would report its fault
    EXIT_IS_OWED = 1 << 10,         // and the original would have ended with that report
    ERROR_MAY_BE_SEEN = 1 << 11,    // by a download, if that has bytes
    ERROR_MAY_BE_REPORTED = 1 << 12,
    PENDING_FLAG_BITS = 13,
};

enum pending_handle {
    FOLLOWING_STREAM, // another stream that has all the work before it
    FOLLOWING_EVENT,
    PENDING_HANDLE_COUNT
};

enum pending_goal {
    SEEK_HAZARD,
    SEEK_WAIT,
    SEEK_NEW_PLACE, // of the wait, on a path that misses its old one
    SEEK_OUTPUT,
};

struct pending {
    struct search search;
    struct arena *arena;
    const struct gpu_usage *usage;
    const struct wait_question *question;
    // The works of one stream.
    const struct gpu_work *first;
    const struct gpu_work *end;
    struct region reads;
    struct region writes;
    unsigned effects;
    ARRAY(struct handle) handles;
    struct map *known; // answers about steps and works, for one question
    enum pending_goal goal;
    bool has_reached_wait;
    const char *objection;
};

// pending_work.c

void pending_follow(struct pending *pending);
bool pending_follows_work(const struct pending *pending, uint32_t mode, struct handle stream);

// Whether this work may be running when the wait is reached.
bool pending_reaches_wait(const struct pending *pending, const struct gpu_work *work);

// Whether it may be running when the wait's new place is reached, though it never passed the old one.
bool pending_reaches_new_place(const struct pending *pending, const struct gpu_work *work);

// Whether it may be running when the host prints or exits, in a run that no failed call ends.
bool pending_reaches_output(const struct pending *pending, const struct gpu_work *work);

// pending_hazards.c

// Objects if the step relies on the work.
void pending_check_step(struct pending *pending, const struct search_point *point);
void pending_object(struct pending *pending, const char *objection);
void pending_check_threads(struct pending *pending);

// The first of the works that may be running and has one of these effects, or any if they are 0. Or NULL.
const struct gpu_work *pending_work_with(const struct pending *pending, unsigned effects);

#define LOST_ERROR "no later call would report an error"
#define UNSEEN_CLOCK "the program reads a clock that no recording shows"
