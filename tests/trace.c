#include "trace.h"

#include <stdio.h>

#include "analyzer/findings/analyze.h"
#include "analyzer/model/helper_threads.h"
#include "support/path.h"

struct trace trace;

static const uint64_t pageable_address = 1ULL << 40;

int trace_begin(void **state)
{
    (void)state;
    trace = (struct trace){.context = 1, .work_ns = MILLISECOND};
    recording_init(&trace.recording);
    trace.interner.recording = &trace.recording;
    trace.recording.runs.items[0].folder = path_resolve(&trace.recording.arena, ".");
    array_push(&trace.recording.processes, (struct process){.executable = "app"});
    on_thread(0);
    new_stream(STREAM_LEGACY);
    at_line(1);
    add_call(OP_CONTEXT_CREATE, 0, 0, 0);
    return 0;
}

int trace_end(void **state)
{
    (void)state;
    if (trace.is_analyzed)
        analysis_free(&trace.analysis);
    interner_free(&trace.interner);
    recording_free(&trace.recording);
    return 0;
}

struct analysis *trace_analyze(void)
{
    struct error error;
    trace.stack = 0;
    if (trace.recording.threads.items[trace.thread].process == 0)
        on_thread(0);
    if (!(event_process_flags(&trace.recording, &(struct event){.thread = trace.thread}) & PROCESS_CUT_SHORT))
        add_call(OP_EXIT, 0, 0, 0);
    if (!recording_index(&trace.recording, &error)) {
        fprintf(stderr, "the trace is wrong: %s\n", error.message);
        abort();
    }
    helper_threads_borrow_frames(&trace.recording);
    analysis_run(&trace.analysis, &trace.recording);
    trace.is_analyzed = true;
    return &trace.analysis;
}

void at_lines(const char *path, const uint32_t *lines)
{
    id_array frames = {0};
    uint32_t file =
        intern_file(&trace.interner,
                    path_join(&trace.recording.arena, trace.recording.runs.items[0].folder, path), true, 0);
    trace.recording.files.items[file].flags |= FILE_IS_UNIT;
    for (; *lines; lines++) {
        struct frame frame = {.offset = *lines, .file = file, .line = *lines, .flags = FRAME_IN_EXECUTABLE};
        frame.function = intern_name(&trace.interner, lines[1] ? "helper" : "main");
        array_push(&frames, intern_frame(&trace.interner, frame));
    }
    array_push(&frames, intern_frame(&trace.interner,
                                     (struct frame){.function = intern_name(&trace.interner, "_start")}));
    trace.stack = intern_stack(&trace.interner, &frames);
    array_free(&frames);
}

void in_library(const char *function)
{
    id_array frames = {0};
    struct frame frame = {.offset = hash_string(function),
                          .function = intern_name(&trace.interner, function),
                          .module = intern_name(&trace.interner, "library.so")};
    array_push(&frames, intern_frame(&trace.interner, frame));
    array_each (caller, &trace.recording.stack_frames) {
        if (caller->stack == trace.stack)
            array_push(&frames, caller->frame);
    }
    trace.stack = intern_stack(&trace.interner, &frames);
    array_free(&frames);
}

void on_thread(uint32_t thread)
{
    while (trace.recording.threads.count <= thread)
        array_push(&trace.recording.threads, (struct thread){0, (uint32_t)trace.recording.threads.count});
    trace.thread = thread;
}

void set_process_flags(unsigned flags)
{
    trace.recording.processes.items[0].flags = flags;
}

void host_works(uint64_t duration_ns)
{
    trace.now_ns += duration_ns;
}

struct event *event_at(uint32_t index)
{
    return &trace.recording.events.items[index];
}

struct touch *last_touch(void)
{
    return array_last(&trace.recording.touches);
}

uint32_t add_call(enum operation operation, uint32_t stream, uint32_t object, unsigned flags)
{
    struct event event = {
        .start_ns = trace.now_ns,
        .thread = trace.thread,
        .stack = trace.stack,
        .name = intern_name(&trace.interner, "cudaCall"),
        .context = trace.context,
        .stream = stream,
        .object = object,
        .operation = operation,
        .flags = (uint16_t)flags,
    };
    array_push(&trace.recording.events, event);
    return (uint32_t)trace.recording.events.count - 1;
}

void add_touch(uint32_t buffer, unsigned flags)
{
    struct touch touch = {
        .offset = buffer == PAGEABLE ? pageable_address : 0,
        .bytes = flags & TOUCH_WHOLE ? 0 : BUFFER_BYTES,
        .event = (uint32_t)trace.recording.events.count - 1,
        .allocation = buffer,
        .flags = flags | (buffer == PAGEABLE ? TOUCH_PAGEABLE : 0),
    };
    array_push(&trace.recording.touches, touch);
}

uint32_t new_stream(enum stream_kind kind)
{
    array_push(&trace.recording.streams, (struct stream){trace.context, kind});
    return (uint32_t)trace.recording.streams.count - 1;
}

uint32_t new_cuda_event(void)
{
    uint32_t number = ++trace.recording.cuda_event_count;
    add_call(OP_EVENT_CREATE, 0, number, 0);
    return number;
}

// The last event's call lasts until then.
static void block_until(uint64_t time_ns)
{
    struct event *event = array_last(&trace.recording.events);
    trace.now_ns = GREATER(trace.now_ns, time_ns);
    event->duration_ns = trace.now_ns - event->start_ns;
}

uint32_t new_buffer(enum memory_kind kind)
{
    uint32_t buffer = (uint32_t)trace.recording.allocations.count;
    array_push(&trace.recording.allocations,
               (struct allocation){(uint64_t)buffer * 2 * BUFFER_BYTES, BUFFER_BYTES, kind, 0});
    add_call(kind == MEMORY_SYMBOL ? OP_SYMBOL : OP_ALLOCATE, 0, buffer, 0);
    block_until(trace.now_ns + trace.work_ns);
    return buffer;
}

// Stream 0 stands for the whole device.
static uint64_t ready_ns(uint32_t stream)
{
    const struct stream *streams = trace.recording.streams.items;
    uint64_t end_ns = 0;
    for (uint32_t other = 1; other < trace.recording.streams.count; other++) {
        bool take_turns = streams[stream].kind + streams[other].kind == STREAM_LEGACY + STREAM_BLOCKING;
        if (stream == 0 || other == stream || take_turns)
            end_ns = GREATER(end_ns, trace.stream_ends_ns[other]);
    }
    return end_ns;
}

static void add_work(uint32_t stream, enum work_kind kind)
{
    struct work work = {
        .start_ns = GREATER(ready_ns(stream), trace.now_ns),
        .duration_ns = trace.work_ns,
        .size = kind == WORK_KERNEL ? 1 : BUFFER_BYTES,
        .event = (uint32_t)trace.recording.events.count - 1,
        .kind = kind,
    };
    trace.stream_ends_ns[stream] = work.start_ns + work.duration_ns;
    array_push(&trace.recording.works, work);
}

uint32_t launch(uint32_t stream, uint32_t first, uint32_t second)
{
    uint32_t index = add_call(OP_LAUNCH, stream, 0, 0);
    if (first != 0)
        add_touch(first, TOUCH_READ | TOUCH_WRITE | TOUCH_WHOLE);
    if (second != 0)
        add_touch(second, TOUCH_READ | TOUCH_WRITE | TOUCH_WHOLE);
    add_work(stream, WORK_KERNEL);
    return index;
}

static bool is_on_host(uint32_t buffer)
{
    enum memory_kind kind = trace.recording.allocations.items[buffer].kind;
    return buffer == PAGEABLE || kind == MEMORY_PINNED || kind == MEMORY_REGISTERED;
}

uint32_t copy(uint32_t stream, uint32_t destination, uint32_t source, unsigned flags)
{
    uint32_t index = add_call(OP_COPY, stream, 0, flags);
    bool is_blocking = flags & EVENT_BLOCKING;
    add_touch(destination, TOUCH_WRITE | (is_on_host(destination) ? TOUCH_WATCHED : 0));
    add_touch(source, TOUCH_READ | (is_on_host(source) && !is_blocking ? TOUCH_WATCHED : 0));
    add_work(stream, is_on_host(destination) ? WORK_DOWNLOAD
                     : is_on_host(source)    ? WORK_UPLOAD
                                             : WORK_DEVICE_COPY);
    if ((is_blocking && (is_on_host(destination) || is_on_host(source))) || destination == PAGEABLE)
        block_until(trace.stream_ends_ns[stream]);
    return index;
}

uint32_t fill(uint32_t stream, uint32_t buffer)
{
    uint32_t index = add_call(OP_MEMSET, stream, 0, 0);
    add_touch(buffer, TOUCH_WRITE);
    add_work(stream, WORK_MEMSET);
    return index;
}

uint32_t free_buffer(uint32_t buffer)
{
    uint32_t index = add_call(OP_FREE, 0, buffer, 0);
    block_until(ready_ns(0));
    return index;
}

uint32_t wait_for_device(void)
{
    uint32_t index = add_call(OP_DEVICE_WAIT, 0, 0, 0);
    block_until(ready_ns(0));
    return index;
}

uint32_t wait_for_stream(uint32_t stream)
{
    uint32_t index = add_call(OP_STREAM_WAIT, stream, 0, 0);
    block_until(ready_ns(stream));
    return index;
}

uint32_t host_access(uint32_t buffer, unsigned flags)
{
    uint32_t index = add_call(OP_HOST_ACCESS, 0, 0, 0);
    add_touch(buffer, flags);
    last_touch()->bytes = flags & TOUCH_RELEASED ? BUFFER_BYTES : 1;
    add_touch(buffer, (flags & ~(unsigned)TOUCH_RELEASED) | TOUCH_UNCERTAIN);
    return index;
}

uint32_t read_clock(void)
{
    return add_call(OP_CLOCK_READ, 0, 0, 0);
}
