// A recording in memory. docs/recording.md describes its tables, which these structs mirror.
//
// Things refer to each other by index. In the arrays of names, files, stacks, streams and allocations, item 0
// is a blank that stands for "none".
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "support/arena.h"
#include "support/array.h"
#include "support/error.h"
#include "vocabulary.h"

#define NO_EVENT UINT32_MAX

// For the rows of which a long run has tens of millions.
#define WITHOUT_PADDING(alignment) __attribute__((packed, aligned(alignment)))

struct run {
    const char *command;
    const char *folder;
    const char *host;
    uint64_t unix_time;
    uint32_t exit_status;
};

struct process {
    const char *executable;
    uint32_t pid;
    uint32_t flags; // enum process_flag
    uint64_t lost_records;
};

// A process that a launcher started as one of several.
struct rank {
    uint32_t process;
    uint32_t number;
    uint32_t job_size;
    uint32_t clock; // derived: it differs between ranks that were merged from different recordings
};

struct thread {
    uint32_t process;
    uint32_t tid;
};

struct device {
    const char *name;
    uint32_t ordinal;
    uint32_t multiprocessors;
    uint32_t threads_per_multiprocessor;
    uint32_t blocks_per_multiprocessor;
    uint32_t registers_per_multiprocessor;
    uint32_t shared_bytes_per_multiprocessor;
    uint32_t reserved_shared_bytes; // for each block
    uint32_t compute_capability;    // 90 for 9.0
    uint32_t copy_engines;
};

// Measured on the recording machine, for what a fix would do and the run did not. costs.h names them.
struct cost {
    const char *name;
    uint64_t picoseconds;
};

enum file_flag {
    FILE_IS_USERS = 1 << 0, // not the system's, the toolkit's or the compiler's
    FILE_IS_UNIT = 1 << 1,  // was given to the compiler
    FILE_IS_STALE = 1 << 2, // was changed after the program was built
    // Its lines with code are in `line_runs`. A header may have none. Format 1 never has this.
    FILE_HAS_LINES = 1 << 3,
    // Of a unit. One that was built more than once has the flag if any of its builds does.
    FILE_IN_LIBRARY = 1 << 4,        // it is part of a shared library
    FILE_PER_THREAD_STREAM = 1 << 5, // its stream 0 is the thread's own: --default-stream per-thread
    // It is in a unit that was built with -gsplit-dwarf, and whose .dwo file was not found. So its lines are
    // not known, nor its default stream.
    FILE_LACKS_DWO = 1 << 6,
};

struct source_file {
    const char *path;
    const char *hash; // empty if it could not be read
    uint32_t flags;
};

// Neighbouring lines of a user's file, each of which has a row in a line table of the program. Runs are
// sorted by file and then by line, and do not overlap.
struct line_run {
    uint32_t file;
    uint32_t first_line;
    uint32_t last_line;
};

enum frame_flag {
    FRAME_INLINED = 1 << 0,
    FRAME_SCRIPT = 1 << 1,
    FRAME_IN_EXECUTABLE = 1 << 2,
    FRAME_INTENDED = 1 << 3, // by a comment in the source
    FRAME_REPLACED = 1 << 4, // its module's file was no longer the one that ran, so only the offset is known
};

struct frame {
    uint64_t offset; // within the module
    uint32_t function;
    uint32_t module;
    uint32_t file;
    uint32_t line;
    uint32_t source; // that line's text, for the user's files
    uint32_t flags;
};

// A stack's frames are neighbours in `stack_frames`, innermost first.
struct stack_frame {
    uint32_t stack;
    uint32_t frame;
};

struct stack {
    uint32_t first_frame;
    uint32_t frame_count;
    // Only the analyzer sets these, for a thread that works for another.
    uint32_t borrowed_count; // its outermost frames that are the other thread's
    const char
        *unseen_call; // what it works for, if those frames are only the last that were seen before that
};

enum stream_kind {
    STREAM_LEGACY = 0,
    STREAM_BLOCKING = 1, // takes turns with the legacy stream, as a thread's own default stream does
    STREAM_NON_BLOCKING = 2,
    STREAM_KIND_COUNT
};

struct stream {
    uint32_t context;
    uint32_t kind;
};

enum allocation_flag {
    ALLOCATION_UNWATCHED = 1 << 0, // kernels can reach it, and the host's accesses could not be seen
    ALLOCATION_SHARED = 1 << 1,    // another process, or a network card, may use it
};

struct allocation {
    uint64_t address;
    uint64_t bytes;
    uint32_t kind; // enum memory_kind
    uint32_t flags;
};

// Events are sorted by process, and then by time.
struct event {
    uint64_t start_ns;
    uint64_t duration_ns;
    uint32_t overhead_ns; // the collector's time since the thread's last event ended
    uint32_t thread;
    uint32_t stack;
    uint32_t name; // as the program called it
    uint32_t driver_name;
    uint32_t context;
    uint32_t stream;
    uint32_t object; // an allocation, or the number of a CUDA event
    uint32_t other;  // the second CUDA event of OP_EVENT_TIME
    uint16_t flags;
    uint8_t operation;
    // Derived.
    unsigned touch_count : 20;
    unsigned work_count : 20;
    uint32_t first_touch;
    uint32_t first_work;
} WITHOUT_PADDING(4);

// A copy has a destination and then a source, for each of its parts.
struct touch {
    uint64_t offset; // within the allocation; without one, the address
    uint64_t bytes;
    uint32_t event;
    uint32_t allocation;
    uint32_t row_bytes;
    uint16_t flags; // enum touch_flag
} WITHOUT_PADDING(2);

// Of an MPI call, or of the kernel that a launch ran for NCCL. Ties are sorted by their event.
struct tie {
    uint64_t key; // 0 if the other ranks' calls are not known
    uint32_t event;
    uint32_t roles; // enum tie_role
};

// What the GPU ran for an event.
struct work {
    uint64_t start_ns;
    uint64_t duration_ns;
    uint64_t size; // a copy's bytes, a kernel's blocks
    uint32_t event;
    uint32_t name;
    uint32_t shared_bytes;
    uint16_t block_threads;
    uint16_t registers;
    uint16_t kind; // enum work_kind
    uint16_t device;
} WITHOUT_PADDING(4);

// The machine code behind the works of one name.
struct kernel {
    uint32_t name;
    uint32_t symbol;              // the name as the compiler mangled it
    uint32_t matrix_instructions; // enum matrix_instruction
    uint32_t state;               // enum code_state
};

// Spans are sorted by their start.
struct span {
    uint64_t start_ns;
    uint64_t duration_ns;
    uint32_t kind; // enum span_kind
    uint32_t thread;
    uint32_t name;
    uint32_t stack;
};

struct recording {
    struct arena arena;
    ARRAY(struct run) runs; // exactly one
    string_array messages;  // from the collector, for the user
    string_array names;
    ARRAY(struct process) processes;
    ARRAY(struct rank) ranks;
    ARRAY(struct thread) threads;
    ARRAY(struct device) devices;
    ARRAY(struct cost) costs;
    ARRAY(struct source_file) files;
    ARRAY(struct line_run) line_runs;
    ARRAY(struct frame) frames;
    ARRAY(struct stack_frame) stack_frames;
    ARRAY(struct stream) streams;
    ARRAY(struct allocation) allocations;
    ARRAY(struct event) events;
    ARRAY(struct touch) touches;
    ARRAY(struct tie) ties;
    ARRAY(struct work) works;
    ARRAY(struct kernel) kernels;
    ARRAY(struct span) spans;
    // Derived.
    ARRAY(struct stack) stacks;
    uint32_t context_count;    // numbered from 1
    uint32_t cuda_event_count; // likewise
};

// An empty recording with its blanks.
void recording_init(struct recording *recording);
void recording_free(struct recording *recording);

// Fills in what is derived, after checking what the analyzer relies on.
bool recording_index(struct recording *recording, struct error *error);

// Whether the host's compiler made code for any of these lines, the last included, in any unit. True shows
// that the line was compiled. False does not show that it was not: docs/maintainers/evidence.md lists what
// leaves no row. Always false for a file without FILE_HAS_LINES.
bool recording_has_code(const struct recording *recording, uint32_t file, uint32_t first_line,
                        uint32_t last_line);

// Whether stream 0 is a thread's own default stream anywhere in the program, as far as that was seen: in a
// unit with FILE_PER_THREAD_STREAM, or in a recorded call from any code, also code without debug info.
// With FILE_LACKS_DWO it may be, which counts too.
bool recording_saw_per_thread_streams(const struct recording *recording);

// Whether this is one of CUDA's entry points for such code, as cudaMemcpy_ptds and cuLaunchKernel_ptsz are.
bool function_uses_per_thread_stream(const char *name);

static inline uint64_t event_end_ns(const struct event *event)
{
    return event->start_ns + event->duration_ns;
}

// Whether the times of its GPU work are estimates: see estimates.h.
static inline bool event_work_is_estimated(const struct event *event)
{
    return event->flags & EVENT_UNTIMED && event->work_count > 0 && event->operation != OP_GRAPH_LAUNCH;
}

static inline uint64_t span_end_ns(const struct span *span)
{
    return span->start_ns + span->duration_ns;
}

static inline const struct touch *event_touch(const struct recording *recording, const struct event *event,
                                              size_t index)
{
    return &recording->touches.items[event->first_touch + index];
}

static inline uint32_t event_process_flags(const struct recording *recording, const struct event *event)
{
    return recording->processes.items[recording->threads.items[event->thread].process].flags;
}

// Whether a process is one of several ranks of a job.
static inline bool recording_has_rank_of_many(const struct recording *recording)
{
    array_each (rank, &recording->ranks) {
        if (rank->job_size > 1)
            return true;
    }
    return false;
}

static inline const struct frame *stack_frame_at(const struct recording *recording, uint32_t stack,
                                                 size_t depth)
{
    size_t position = recording->stacks.items[stack].first_frame + depth;
    return &recording->frames.items[recording->stack_frames.items[position].frame];
}

static inline size_t stack_depth(const struct recording *recording, uint32_t stack)
{
    return recording->stacks.items[stack].frame_count;
}

static inline bool operation_is_mpi(enum operation operation)
{
    return operation == OP_BARRIER || operation == OP_MPI_CALL;
}

static inline bool operation_names_allocation(enum operation operation)
{
    return operation == OP_ALLOCATE || operation == OP_FREE || operation == OP_SYMBOL;
}
