// Builds a recording call by call, as the collector and the store would from a run. Every function that adds
// an event returns its index. Time passes as on a machine whose calls are free: only work takes any.
#pragma once

#include "analyzer/findings/analysis.h"
#include "store/interner.h"

enum {
    LEGACY = 1, // the stream that every trace starts with
    PAGEABLE = 0,
    BUFFER_BYTES = 1 << 20,
    MICROSECOND = 1000,
    MILLISECOND = 1000000,
};

struct trace {
    struct recording recording;
    struct interner interner;
    struct analysis analysis;
    bool is_analyzed;
    // These apply to the events that follow.
    uint32_t thread;
    uint32_t context;
    uint32_t stack;
    uint64_t work_ns; // of each kernel and copy
    uint64_t now_ns;
    uint64_t stream_ends_ns[16];
};

// The trace that the functions below add to.
extern struct trace trace;

// For cmocka, around each test. Without them: begin, build, analyze, end.
int trace_begin(void **state);
int trace_end(void **state);

#define TRACE_TEST(name) cmocka_unit_test_setup_teardown(name, trace_begin, trace_end)

// Ends the program, and analyzes it.
struct analysis *trace_analyze(void);

// Later events come from these lines of a file, innermost first. The list ends with 0.
void at_lines(const char *path, const uint32_t *lines);
#define at_line(...) at_lines("program.cu", (const uint32_t[]){__VA_ARGS__, 0})

// Later events come from inside this function of a library, which the current line calls.
void in_library(const char *function);

void on_thread(uint32_t thread);
void set_process_flags(unsigned flags);
void host_works(uint64_t duration_ns);

uint32_t new_stream(enum stream_kind kind);
uint32_t new_cuda_event(void);
uint32_t new_buffer(enum memory_kind kind);

uint32_t add_call(enum operation operation, uint32_t stream, uint32_t object, unsigned flags);
void add_touch(uint32_t buffer, unsigned flags);

// The kernel is given up to two buffers. 0 is none.
uint32_t launch(uint32_t stream, uint32_t first, uint32_t second);

// Whole buffers. The host's end is watched. PAGEABLE stands for one buffer of ordinary memory.
uint32_t copy(uint32_t stream, uint32_t destination, uint32_t source, unsigned flags);
uint32_t fill(uint32_t stream, uint32_t buffer);
uint32_t free_buffer(uint32_t buffer);

uint32_t wait_for_device(void);
uint32_t wait_for_stream(uint32_t stream);

// `flags` is TOUCH_READ or TOUCH_WRITE, perhaps with TOUCH_RELEASED. It lifts the whole buffer's guard.
uint32_t host_access(uint32_t buffer, unsigned flags);
uint32_t read_clock(void);

struct event *event_at(uint32_t index);
struct touch *last_touch(void);
