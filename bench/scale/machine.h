// A made-up machine on which a program makes CUDA calls. It keeps the clocks of the threads and the streams,
// and writes the spool that the collector would. The same calls always give the same spool.
#pragma once

#include <stdbool.h>

#include "launchers.h"
#include "spool_file.h"
#include "support/array.h"
#include "support/map.h"

enum function {
    CREATE_CONTEXT = 1,
    LOAD_MODULE,
    UNLOAD_MODULE,
    CREATE_STREAM,
    DESTROY_STREAM,
    CREATE_EVENT,
    ALLOCATE,
    ALLOCATE_PINNED,
    FREE,
    COPY,
    COPY_ASYNC,
    LAUNCH,
    GET_ERROR,
    RECORD_EVENT,
    JOIN_EVENT,
    WAIT_FOR_STREAM,
    WAIT_FOR_DEVICE,
    HOST_ACCESS,
    ALL_REDUCE,
    EXIT,
    FUNCTION_COUNT
};

// Streams are numbered from SPOOL_LEGACY_STREAM on, and are their own handles.
struct call {
    enum function function;
    uint32_t line;
    uint32_t helper_line; // of a function that the line calls, and that makes the call; or 0
    uint32_t stream;
    uint64_t object;
    unsigned flags; // enum event_flag
    struct spool_touch touches[4];
    enum work_kind work;
    uint64_t work_ns;   // 0 without work
    uint64_t others_ns; // when the last rank comes to an MPI call
};

struct machine_thread {
    FILE *file;
    uint64_t now_ns;
};

struct machine {
    const char *folder;
    const char *source_path;
    uint32_t last_tid;
    ARRAY(struct machine_thread) threads;
    ARRAY(uint64_t) stream_ends_ns;
    FILE *activity; // CUPTI's own thread
    uint64_t device_end_ns;
    struct map known_stacks;
    uint32_t listings; // of the loaded libraries
    uint32_t last_line;
    uint64_t random;
    uint64_t calls;
    uint32_t thread; // the one that makes the next call
};

// Beside the spool's files it writes the program's source, at `source_path`, which is absolute.
void machine_start(struct machine *machine, const char *folder, const char *source_path, uint32_t threads);
void machine_stop(struct machine *machine);

void machine_make_rank(struct machine *machine, struct launched_rank rank);

void machine_call(struct machine *machine, struct call call);
void machine_compute(struct machine *machine, uint64_t duration_ns);

// As after dlopen: the collector lists all libraries again, and forgets the stacks that it knew.
void machine_list_libraries(struct machine *machine);

// Ends the current thread, and starts another in its place.
void machine_replace_thread(struct machine *machine);

// Moves all threads on to the present of the one that is furthest.
void machine_join_threads(struct machine *machine);

uint64_t machine_random(struct machine *machine, uint64_t bound);
