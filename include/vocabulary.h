// The words that collector, store and analyzer share. The numbers are stored in recordings: append, never
// renumber. docs/recording.md describes each.
#pragma once

enum operation {
    OP_UNKNOWN = 0, // a function that the API table lacks, or leaves unknown: it may touch anything
    OP_LAUNCH = 1,
    OP_COPY = 2,
    OP_MEMSET = 3,
    OP_GRAPH_LAUNCH = 4,
    OP_HOST_FUNCTION = 5,
    OP_STREAM_WORK = 6, // takes its turn in a stream, and leaves no value of use: a prefetch or a discard
    OP_DEVICE_WAIT = 7,
    OP_STREAM_WAIT = 8,
    OP_EVENT_WAIT = 9,
    OP_STREAM_QUERY = 10,
    OP_EVENT_QUERY = 11,
    OP_EVENT_RECORD = 12,
    OP_STREAM_JOIN = 13, // a stream waits for an event
    OP_EVENT_TIME = 14,
    OP_ALLOCATE = 15,
    OP_FREE = 16,
    OP_SYMBOL = 17,  // tells where a device variable lives
    OP_SHARE = 18,   // hands memory or an event to another process
    OP_INSPECT = 19, // asks about a pointer, as MPI does before it reads one directly
    OP_PUBLISH = 20, // lets kernels reach memory without a pointer: a texture
    OP_STREAM_CREATE = 21,
    OP_STREAM_DESTROY = 22,
    OP_EVENT_CREATE = 23,
    OP_EVENT_DESTROY = 24,
    OP_CONTEXT_CREATE = 25,
    OP_CONTEXT_DESTROY = 26,
    OP_MODULE_LOAD = 27,
    OP_MODULE_UNLOAD = 28,
    OP_CAPTURE_BEGIN = 29,
    OP_CAPTURE_END = 30,
    OP_ERROR_QUERY = 31,
    OP_OTHER = 32, // takes time and touches nothing
    OP_HOST_ACCESS = 33,
    OP_CLOCK_READ = 34,
    OP_EXIT = 35,
    OP_RELEASE = 36, // takes away what earlier work may still use: a texture, a pool's spare memory
    OP_STREAM_SIGNAL =
        37,              // a stream lets others go on, not by an event: by a value in memory, or a semaphore
    OP_STREAM_HOLD = 38, // a stream waits for such a signal, and may give one too
    OP_CONTEXT_RECORD = 39, // an event takes in all of a context's work
    OP_CONTEXT_JOIN = 40,   // all of a context's streams wait for an event
    OP_BARRIER = 41,        // one of MPI's
    OP_MPI_CALL = 42,       // any other that sends, receives or waits
    OP_COUNT
};

enum event_flag {
    EVENT_BLOCKING = 1 << 0,        // a copy without "Async" in its name
    EVENT_STREAM_ORDERED = 1 << 1,  // an allocation or free that takes its turn in a stream
    EVENT_CAPTURED = 1 << 2,        // went into a graph, and did not run
    EVENT_NON_BLOCKING = 1 << 3,    // creates a stream that ignores the legacy default stream
    EVENT_REACHES_ALL = 1 << 4,     // its touches are not known
    EVENT_PRINTED = 1 << 5,         // the driver wrote device printf output during the call
    EVENT_CONTENT_SAME = 1 << 6,    // the copy's destination already held its bytes
    EVENT_CONTENT_CHANGED = 1 << 7, // it did not; with neither flag, nobody checked
    EVENT_FAILED = 1 << 8,
    EVENT_NOT_READY = 1 << 9,     // a query found work still running
    EVENT_INHERITED = 1 << 10,    // stands for what happened before the recording began
    EVENT_STARTS_EARLY = 1 << 11, // it may begin before the earlier work in its stream has ended
    // Of the addresses in its arguments, or in the bytes that it lets the device read. Either kind may be a
    // pointer that was moved out of its own allocation.
    EVENT_INNER_POINTER = 1 << 12, // one lies in an allocation, and not at its start
    EVENT_STRAY_POINTER = 1 << 13, // one lies among the allocations, and in none
    EVENT_UNTIMED = 1 << 14,       // some of its GPU work was not timed, and has no row or an estimated one
    // An upload into memory that was allocated after the last upload from its source, with that one's bytes.
    EVENT_SOURCE_SAME = 1 << 15,
};

enum touch_flag {
    TOUCH_READ = 1 << 0,
    TOUCH_WRITE = 1 << 1,
    TOUCH_WHOLE = 1 << 2,          // a pointer into an allocation: any of it may be touched
    TOUCH_SPARSE = 1 << 3,         // rows with gaps between them: not every byte of the range
    TOUCH_PAGEABLE = 1 << 4,       // ordinary host memory
    TOUCH_PUBLISHED = 1 << 5,      // this address was put where the device can read it
    TOUCH_WATCHED = 1 << 6,        // the host's next access to any of these bytes is recorded
    TOUCH_WATCHED_INSIDE = 1 << 7, // the same, but for the ends, which share their pages with other data
    TOUCH_UNCERTAIN = 1 << 8,      // the host may touch this unseen: until it is guarded again, or for good
    TOUCH_RELEASED = 1 << 9,       // the host freed or unmapped it
    TOUCH_GUESSED = 1 << 10,       // an argument points next to this allocation, or into it but for a tag
    // Of a copy: an access may be recorded, but silence proves nothing. Of a host access: it was found at the
    // next call, by a watchpoint or a hash, so its line and its time are not known.
    TOUCH_PROBED = 1 << 11,
    TOUCH_SKIPPED = 1 << 12, // it was not checked, as only a sample of its path's calls is
    TOUCH_MESSAGE = 1 << 13, // of a host access: MPI begins or ends using it. It may be the device's memory
};

// A tie joins MPI calls, or NCCL's kernels, of several ranks that have its key: one cannot end before the
// others have begun.
enum tie_role {
    TIE_ARRIVES = 1 << 0,  // with the call's start
    TIE_NEEDS = 1 << 1,    // the call ends after all arrivals
    TIE_MAY_NEED = 1 << 2, // it does if MPI chooses so, as for a small send
    TIE_ROLE_LIMIT = 1 << 3
};

#define TIE_KEY_LIMIT (1ULL << 62)

enum memory_kind {
    MEMORY_DEVICE = 0,
    MEMORY_PINNED = 1,
    MEMORY_REGISTERED = 2,
    MEMORY_MANAGED = 3,
    MEMORY_ARRAY = 4, // its "address" is the handle
    MEMORY_SYMBOL = 5,
    MEMORY_MAPPED = 6,   // through the virtual memory API: it may have other addresses too
    MEMORY_IMPORTED = 7, // another process owns it
    MEMORY_KIND_COUNT
};

enum work_kind {
    WORK_KERNEL = 0,
    WORK_UPLOAD = 1,
    WORK_DOWNLOAD = 2,
    WORK_DEVICE_COPY = 3,
    WORK_MEMSET = 4,
    WORK_KIND_COUNT
};

// A stretch of a thread's time that is no call. Spans may hold calls, and lie inside them.
enum span_kind {
    SPAN_RANGE = 0,        // the program's own, from NVTX
    SPAN_COLLECTOR = 1,    // the collector and CUPTI set themselves up, which is not the program's time
    SPAN_DRIVER_START = 2, // the rest of cuInit
    SPAN_CODE_LOAD = 3,    // the driver loads a module or a kernel as it is first needed
    SPAN_JIT = 4,          // it compiles PTX, or reads the result from its cache
    SPAN_UNLOAD = 5,       // dlclose of the library that it names
    SPAN_KIND_COUNT
};

// The families of instructions that run on Tensor Cores, as the disassembler names them, and the type of
// their inputs where one family has several. A sparse or scaled form counts as its family.
enum matrix_instruction {
    MATRIX_HMMA_FP16 = 1 << 0,
    MATRIX_IMMA = 1 << 1,
    MATRIX_BMMA = 1 << 2,
    MATRIX_DMMA = 1 << 3,
    MATRIX_HMMA_BF16 = 1 << 4,
    MATRIX_HMMA_TF32 = 1 << 5,
    MATRIX_QMMA = 1 << 6,
    MATRIX_OMMA = 1 << 7,
    MATRIX_HGMMA_FP16 = 1 << 8, // the GMMA families are PTX's wgmma
    MATRIX_HGMMA_BF16 = 1 << 9,
    MATRIX_HGMMA_TF32 = 1 << 10,
    MATRIX_IGMMA = 1 << 11,
    MATRIX_BGMMA = 1 << 12,
    MATRIX_QGMMA = 1 << 13,
    MATRIX_UTCHMMA = 1 << 14, // the UTC families are PTX's tcgen05.mma, which takes the type from a register
    MATRIX_UTCIMMA = 1 << 15,
    MATRIX_UTCQMMA = 1 << 16,
    MATRIX_UTCOMMA = 1 << 17,
};

// What is known of a kernel's machine code.
enum code_state {
    CODE_READ = 0,
    CODE_NOT_SEEN = 1,      // no module that could be read during the recording holds it
    CODE_OTHER_GPU = 2,     // it is for an architecture whose instructions cuadvise does not know
    CODE_CALLS_UNKNOWN = 3, // it may reach more matrix instructions through a pointer
    CODE_AMBIGUOUS = 4,     // kernels that differ share its name
    CODE_STATE_COUNT
};

enum process_flag {
    PROCESS_LIGHT = 1 << 0,           // recorded without memory evidence
    PROCESS_NOT_PRELOADED = 1 << 1,   // its clock reads and I/O were out of sight
    PROCESS_CUT_SHORT = 1 << 2,       // it ended without running its exit handlers
    PROCESS_HAS_GAPS = 1 << 3,        // records were lost
    PROCESS_LAUNCH_BLOCKING = 1 << 4, // CUDA_LAUNCH_BLOCKING was set
    PROCESS_DEVICE_DEBUG = 1 << 5,    // device code was built with -G
    PROCESS_DEVICE_VARIABLES =
        1 << 6, // kernels may share memory that no argument names: __device__ variables
    PROCESS_MANAGED_VARIABLES = 1 << 7,   // kernels may share __managed__ variables with the host
    PROCESS_GRAPHS_USE_HOST = 1 << 8,     // a graph may run host functions or copy pageable memory
    PROCESS_PUBLISHES_ALL = 1 << 9,       // too many addresses were published to list them
    PROCESS_STARTS_LATE = 1 << 10,        // the user had its recording begin after its start
    PROCESS_ENDS_EARLY = 1 << 11,         // or end before its end. PROCESS_CUT_SHORT is then set too
    PROCESS_PER_THREAD_STREAMS = 1 << 12, // it made a call for which stream 0 is the thread's own
    PROCESS_NO_GUARDS = 1 << 13,          // from some point on no memory was guarded, and a message says why
    PROCESS_NO_PAGEABLE_GUARDS = 1 << 14, // the same for pageable memory alone
    PROCESS_NO_WATCHPOINTS = 1 << 15,     // Linux or the user ruled out hardware watchpoints
};
