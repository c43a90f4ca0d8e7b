// The spool: what the collector writes while the program runs, and the store imports afterwards.
//
// It is a private folder with a file for each thread. A file is a row of records, each a multiple of 8 bytes
// long. A record's header is written last, so a zero header ends the file, also after a crash. Only the
// release that wrote a spool has to read it.
#pragma once

#include <stdint.h>

#include "module_identity.h"
#include "vocabulary.h"

#define SPOOL_FOLDER_VARIABLE "CUADVISE_SPOOL"
#define SPOOL_LIGHT_VARIABLE "CUADVISE_LIGHT"
#define SPOOL_TIME_ALL_VARIABLE "CUADVISE_TIME_ALL"
// The part of the run to record. Times are in nanoseconds, and the start is on the monotonic clock.
#define WINDOW_START_VARIABLE "CUADVISE_START_NS"
#define WINDOW_DURATION_VARIABLE "CUADVISE_DURATION_NS" // or 0
#define WINDOW_RANGE_VARIABLE "CUADVISE_RANGE"          // or empty
#define WINDOW_PROFILER_VARIABLE "CUADVISE_PROFILER_API"
#define WINDOW_COUNT_VARIABLE "CUADVISE_COUNT"
#define SPOOL_SUFFIX ".spool"
// An empty file. The first thread that cannot write gives it the second name, with an errno after it: that
// needs no space, no file size and no descriptor.
#define SPOOL_WHOLE_NAME "whole"
#define SPOOL_STOPPED_PREFIX "stopped-"

enum {
    SPOOL_VERSION = 1,
    SPOOL_ALIGNMENT = 8,
    SPOOL_MAX_FRAMES = 256,
    SPOOL_MAX_TOUCHES = 1024,
    SPOOL_MAX_TEXT = 16384,
};

// The driver's own names for the default streams.
enum {
    SPOOL_LEGACY_STREAM = 1,
    SPOOL_PER_THREAD_STREAM = 2,
};

enum spool_type {
    SPOOL_END = 0,
    SPOOL_PADDING,
    SPOOL_THREAD,
    SPOOL_EVENT,
    SPOOL_STACK,
    SPOOL_SCRIPT_FRAME,
    SPOOL_MODULE,
    SPOOL_NAME,
    SPOOL_WORK,
    SPOOL_CONTENT,
    SPOOL_DEVICE,
    SPOOL_NOTE,
    SPOOL_SPAN,
    SPOOL_KERNEL_CODE,
    SPOOL_RANK,
    SPOOL_TYPE_COUNT
};

struct spool_header {
    uint32_t type;
    uint32_t size; // of the whole record
};

// The first record of every file. `process_key` differs between the images of a process that calls exec.
struct spool_thread {
    struct spool_header header;
    uint32_t version;
    uint32_t lost_records; // updated in place, as it has to work on a full disk
    uint64_t process_key;
    uint32_t pid;
    uint32_t tid;
    char executable[];
};

// Those of an MPI call are its ties: the address is the key, and the flags are the roles.
struct spool_touch {
    uint64_t address;
    uint64_t bytes;
    uint32_t flags;     // enum touch_flag
    uint32_t row_bytes; // of a copy in rows, or 0
};

struct spool_event {
    struct spool_header header;
    uint64_t start_ns;
    uint64_t end_ns;
    uint32_t overhead_ns; // the collector's time since this thread's last event ended
    uint16_t shape;       // the same for calls that give the GPU the same work, or 0
    uint16_t met_pause;   // CUPTI's timing was off for some of the call, so its work may have no record
    uint64_t stack_key;
    uint64_t stream;
    uint64_t object; // an event's handle, a memory kind, or what identifies a module
    uint64_t other;  // a second event's handle, or a device
    uint32_t correlation;
    uint32_t context;
    uint16_t driver_name; // keys of SPOOL_NAME records, or 0
    uint16_t runtime_name;
    uint16_t operation; // enum operation
    uint16_t flags;     // enum event_flag
    struct spool_touch touches[];
};

// Return addresses, innermost first, and after them the keys of script frames.
struct spool_stack {
    struct spool_header header;
    uint64_t key;
    uint64_t time_ns; // tells apart modules that were loaded at one address
    uint32_t native_count;
    uint32_t starts_at_fault; // the first address is an instruction's own, not a return address
    uint64_t frames[];
};

struct spool_script_frame {
    struct spool_header header;
    uint64_t key;
    uint32_t line;
    uint32_t unused;
    char text[]; // the function's name, a line feed, the file's path
};

struct spool_module {
    struct spool_header header;
    uint64_t time_ns;
    uint64_t bias;
    uint64_t start;
    uint64_t end;
    struct module_identity identity;
    char path[];
};

struct spool_name {
    struct spool_header header;
    uint64_t key;
    char text[];
};

// Its times are both 0 if CUPTI had none.
struct spool_work {
    struct spool_header header;
    uint64_t start_ns;
    uint64_t end_ns;
    uint64_t name_key;
    uint64_t size; // a copy's bytes, a kernel's blocks
    uint32_t correlation;
    uint32_t kind; // enum work_kind
    uint32_t block_threads;
    uint32_t shared_bytes;
    uint32_t registers;
    uint32_t device;
};

// A kernel in a module that was loaded. `name_key` is that of its work, if it ever runs.
struct spool_kernel_code {
    struct spool_header header;
    uint64_t name_key;
    uint32_t matrix_instructions; // enum matrix_instruction
    uint32_t state;               // enum code_state
};

struct spool_span {
    struct spool_header header;
    uint64_t start_ns;
    uint64_t end_ns;
    uint64_t stack_key; // or 0
    uint32_t kind;      // enum span_kind
    uint32_t tid;       // CUPTI tells of a thread's spans on another one
    char name[];
};

// The late answer to whether a copy changed its destination.
struct spool_content {
    struct spool_header header;
    uint32_t correlation;
    uint32_t flags; // EVENT_CONTENT_SAME or EVENT_CONTENT_CHANGED, and EVENT_SOURCE_SAME
};

struct spool_device {
    struct spool_header header;
    uint32_t ordinal;
    uint32_t multiprocessors;
    uint32_t threads_per_multiprocessor;
    uint32_t blocks_per_multiprocessor;
    uint32_t registers_per_multiprocessor;
    uint32_t shared_bytes_per_multiprocessor;
    uint32_t reserved_shared_bytes; // for each block
    uint32_t compute_capability;    // 90 for 9.0
    uint32_t copy_engines;
    uint32_t unused;
    char name[];
};

struct spool_rank {
    struct spool_header header;
    uint32_t number;
    uint32_t job_size;
};

// Facts about the whole process, and a message for the user if the text is not empty.
struct spool_note {
    struct spool_header header;
    uint64_t flags; // enum process_flag
    char text[];
};
