// Makes up recordings of what the bundled ones lack.
//
//     make_recording OUTPUT timeline              slices that overlap, odd names, and a call without a stack
//     make_recording OUTPUT idle                  no finding
//     make_recording OUTPUT two_gpus              a needless wait on each, from a file of its own
//     make_recording OUTPUT named TEXT            that text in every name
//     make_recording OUTPUT SOURCE KIND SCRIPT    a run of that source, as edit_traces.h describes
#include <err.h>

#include "edit_traces.h"
#include "scratch.h"
#include "store/database.h"
#include "support/text.h"

static void add_span(enum span_kind kind, const char *name, uint64_t start_ms, uint64_t end_ms)
{
    struct span span = {.start_ns = start_ms * MILLISECOND,
                        .duration_ns = (end_ms - start_ms) * MILLISECOND,
                        .kind = kind,
                        .name = intern_name(&trace.interner, name)};
    array_push(&trace.recording.spans, span);
}

static void add_spans(void)
{
    add_span(SPAN_RANGE, "outer", 0, 10);
    add_span(SPAN_JIT, "", 0, 1);
    add_span(SPAN_RANGE, "say \"caf\xe9\"\\\n", 1, 4);
    add_span(SPAN_RANGE, "across", 8, 12);
}

static struct work *name_last_work(const char *name)
{
    struct work *work = array_last(&trace.recording.works);
    work->name = intern_name(&trace.interner, name);
    return work;
}

static void launch_graph(uint32_t stream)
{
    launch(stream, 0, 0);
    array_last(&trace.recording.events)->operation = OP_GRAPH_LAUNCH;
    struct work node = *name_last_work("long node");
    node.start_ns += node.duration_ns / 4;
    node.duration_ns /= 2;
    array_push(&trace.recording.works, node);
    name_last_work("short node");
    node.start_ns += node.duration_ns;
    array_push(&trace.recording.works, node);
    name_last_work("late node");
}

static void wait_needlessly(uint32_t buffer)
{
    for (int round = 0; round < 8; round++) {
        launch(LEGACY, buffer, 0);
        wait_for_device();
        host_works(MILLISECOND);
    }
}

static void trace_timeline(void)
{
    uint32_t buffer = new_buffer(MEMORY_DEVICE);
    add_spans();
    launch_graph(new_stream(STREAM_NON_BLOCKING));
    on_thread(1);
    launch(new_stream(STREAM_BLOCKING), 0, 0);
    name_last_work("before its call")->start_ns -= MICROSECOND;
    on_thread(0);
    trace.stack = 0;
    wait_needlessly(buffer);
    at_line(2);
    wait_for_device();
    trace_analyze();
}

static void trace_named(const char *text)
{
    struct recording *recording = &trace.recording;
    at_lines(text, (const uint32_t[]){3, 0});
    wait_needlessly(new_buffer(MEMORY_DEVICE));
    array_each (work, &recording->works)
        work->name = intern_name(&trace.interner, "kernel");
    at_lines(text, (const uint32_t[]){4, 0});
    wait_for_device();
    add_span(SPAN_RANGE, "range", 0, 10);
    for (size_t i = 1; i < recording->names.count; i++)
        recording->names.items[i] = arena_format(&recording->arena, "%s%s", recording->names.items[i], text);
    recording->runs.items[0].command = text;
    recording->runs.items[0].host = text;
    recording->processes.items[0].executable = text;
    array_push(&recording->devices, (struct device){text, .multiprocessors = 1});
    array_push(&recording->messages, text);
    trace_analyze();
}

static void wait_needlessly_on(uint16_t device, uint32_t stream, const char *file)
{
    for (int round = 0; round < 8; round++) {
        at_lines(file, (const uint32_t[]){1, 0});
        launch(stream, 0, 0);
        array_last(&trace.recording.works)->device = device;
        at_lines(file, (const uint32_t[]){2, 0});
        wait_for_device();
        host_works(MILLISECOND);
    }
    at_lines(file, (const uint32_t[]){3, 0});
    wait_for_device();
}

static void trace_two_gpus(void)
{
    wait_needlessly_on(0, LEGACY, "first.cu");
    trace.context = 2;
    add_call(OP_CONTEXT_CREATE, 0, 0, 0);
    wait_needlessly_on(1, new_stream(STREAM_LEGACY), "second.cu");
    trace_analyze();
}

int main(int count, char **arguments)
{
    struct error error;
    trace_begin(NULL);
    if (count == 5)
        trace_program(arguments[2], scratch_read(arguments[2]), arguments[4], arguments[3]);
    else if (count == 3 && same_string(arguments[2], "timeline"))
        trace_timeline();
    else if (count == 3 && same_string(arguments[2], "idle"))
        trace_analyze();
    else if (count == 3 && same_string(arguments[2], "two_gpus"))
        trace_two_gpus();
    else if (count == 4 && same_string(arguments[2], "named"))
        trace_named(arguments[3]);
    else
        errx(2, "the top of make_recording.c has the usage");
    if (!recording_save(&trace.recording, arguments[1], &error))
        errx(2, "%s", error.message);
    trace_end(NULL);
    arena_free(&scratch_arena);
    return 0;
}
