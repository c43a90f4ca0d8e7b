#include "report/trace/trace_report.h"

#include "analyzer/model/calls.h"
#include "analyzer/model/places.h"
#include "report/trace/trace_marks.h"
#include "report/trace/trace_tracks.h"
#include "support/path.h"
#include "support/progress.h"

struct timeline {
    const struct analysis *analysis;
    const struct recording *recording;
    struct trace_writer writer;
    struct trace_tracks tracks;
    struct trace_marks marks;
    struct arena arena;
    struct text name; // of the slice at hand
    // Each text is quoted once.
    string_array quoted_texts;
    struct map quoted_numbers;  // counted from 1, by the text
    const char **quoted_places; // for each stack, once it was asked for
};

static const char *quoted(struct timeline *timeline, const char *text)
{
    uint64_t key = hash_string(text);
    uint32_t number = map_get(&timeline->quoted_numbers, key);
    if (number != 0 && number <= timeline->quoted_texts.count)
        return timeline->quoted_texts.items[number - 1];
    const char *result = trace_quote(&timeline->arena, text);
    array_push(&timeline->quoted_texts, result);
    map_put(&timeline->quoted_numbers, key, (uint32_t)timeline->quoted_texts.count);
    return result;
}

static void add_source(struct timeline *timeline, uint32_t stack)
{
    const struct recording *recording = timeline->recording;
    const char **place = &timeline->quoted_places[stack];
    if (stack_depth(recording, stack) == 0)
        return;
    if (!*place)
        *place = quoted(timeline, frame_place(&timeline->arena, recording, stack_site(recording, stack)));
    trace_add_text(&timeline->writer, "source", *place);
}

static void open_slice(struct timeline *timeline, struct trace_row row, struct trace_slice slice)
{
    slice.track = trace_tracks_place(&timeline->tracks, row, slice.start_ns, slice.duration_ns);
    trace_open_slice(&timeline->writer, &slice);
}

static const char *host_access_name(const struct recording *recording, const struct event *event)
{
    unsigned flags = event->touch_count > 0 ? event_touch(recording, event, 0)->flags : 0;
    if (flags & TOUCH_MESSAGE)
        return flags & TOUCH_WRITE ? "MPI receive" : "MPI send";
    if (flags & TOUCH_RELEASED)
        return "host free";
    return flags & TOUCH_WRITE ? "host write" : "host read";
}

static const char *event_name(const struct recording *recording, const struct event *event)
{
    switch (event->operation) {
    case OP_HOST_ACCESS:
        return host_access_name(recording, event);
    case OP_CLOCK_READ:
        return "clock read";
    case OP_EXIT:
        return "exit";
    case OP_CONTEXT_CREATE: // it happens inside whichever call comes first
        return recording->names.items[event->driver_name != 0 ? event->driver_name : event->name];
    default:
        return recording->names.items[event->name];
    }
}

static const char *quoted_name_with_marks(struct timeline *timeline, uint32_t index)
{
    timeline->name.count = 0;
    text_append(&timeline->name, event_name(timeline->recording, analysis_event(timeline->analysis, index)));
    trace_marks_append(&timeline->marks, index, &timeline->name);
    return quoted(timeline, text_string(&timeline->name));
}

static void add_call_arguments(struct timeline *timeline, uint32_t index)
{
    const struct recording *recording = timeline->recording;
    const struct event *event = analysis_event(timeline->analysis, index);
    struct call_timing timing = analysis_timing(timeline->analysis, index);
    struct trace_writer *writer = &timeline->writer;
    if (timing.waits || timing.blocked_ns > 0)
        trace_add_number(writer, "waiting_ns", timing.blocked_ns);
    if (event->stream != 0)
        trace_add_number(writer, "stream", event->stream);
    if (event->operation == OP_COPY || event->operation == OP_MEMSET)
        trace_add_number(writer, "bytes", (int64_t)event_bytes(recording, event));
    if (operation_names_allocation(event->operation) && event->object != 0)
        trace_add_number(writer, "bytes", (int64_t)recording->allocations.items[event->object].bytes);
    if (event->flags & EVENT_FAILED)
        trace_add_text(writer, "result", quoted(timeline, "failed"));
}

static uint64_t flow_of(uint32_t event)
{
    return (uint64_t)event + 1;
}

static void write_event(struct timeline *timeline, uint32_t index)
{
    const struct event *event = analysis_event(timeline->analysis, index);
    open_slice(timeline, (struct trace_row){ROW_CALLS, event->thread},
               (struct trace_slice){.category = event_is_call(event) ? "call" : "host",
                                    .quoted_name = quoted_name_with_marks(timeline, index),
                                    .start_ns = event->start_ns,
                                    .duration_ns = event->duration_ns,
                                    .flow = event->work_count > 0 ? flow_of(index) : 0,
                                    .starts_flow = true});
    trace_add_number(&timeline->writer, "event", index);
    add_source(timeline, event->stack);
    if (event_is_call(event))
        add_call_arguments(timeline, index);
    trace_close_slice(&timeline->writer);
}

static void add_work_arguments(struct trace_writer *writer, const struct work *work)
{
    if (work->kind != WORK_KERNEL) {
        trace_add_number(writer, "bytes", (int64_t)work->size);
        return;
    }
    trace_add_number(writer, "blocks", (int64_t)work->size);
    trace_add_number(writer, "block_threads", work->block_threads);
    trace_add_number(writer, "registers", work->registers);
    trace_add_number(writer, "shared_bytes", work->shared_bytes);
}

// The GPU's clock is converted with some error, and Perfetto drops a flow that does not lead forwards in
// time. So no work is drawn before its call.
static void write_work(struct timeline *timeline, const struct work *work)
{
    static const struct {
        const char *category;
        const char *name;
    } kinds[WORK_KIND_COUNT] = {
        [WORK_KERNEL] = {"kernel", "kernel"},   [WORK_UPLOAD] = {"copy", "upload"},
        [WORK_DOWNLOAD] = {"copy", "download"}, [WORK_DEVICE_COPY] = {"copy", "device copy"},
        [WORK_MEMSET] = {"memset", "memset"},
    };
    const struct event *event = analysis_event(timeline->analysis, work->event);
    bool has_name = work->kind == WORK_KERNEL && work->name != 0;
    const char *name = has_name ? timeline->recording->names.items[work->name] : kinds[work->kind].name;
    uint64_t start_ns = GREATER(work->start_ns, event->start_ns + 1);
    uint64_t end_ns = GREATER(work->start_ns + work->duration_ns, start_ns);
    open_slice(timeline, (struct trace_row){ROW_STREAM, event->thread, event->stream, work->device},
               (struct trace_slice){.category = kinds[work->kind].category,
                                    .quoted_name = quoted(timeline, name),
                                    .start_ns = start_ns,
                                    .duration_ns = end_ns - start_ns,
                                    .flow = flow_of(work->event)});
    add_source(timeline, event->stack);
    add_work_arguments(&timeline->writer, work);
    if (event_work_is_estimated(event))
        trace_add_number(&timeline->writer, "estimated", 1);
    trace_close_slice(&timeline->writer);
}

static void write_events(struct timeline *timeline)
{
    const struct recording *recording = timeline->recording;
    for (uint32_t index = 0; index < recording->events.count && !ferror(timeline->writer.out); index++) {
        const struct event *event = &recording->events.items[index];
        progress_step("writing the trace", index, recording->events.count);
        if (event->flags & EVENT_INHERITED)
            continue;
        write_event(timeline, index);
        for (size_t i = 0; i < event->work_count; i++)
            write_work(timeline, &recording->works.items[event->first_work + i]);
    }
}

static void write_span(struct timeline *timeline, const struct span *span)
{
    static const char *const set_up_names[SPAN_KIND_COUNT] = {
        [SPAN_COLLECTOR] = "cuadvise's own set-up", [SPAN_DRIVER_START] = "driver start",
        [SPAN_CODE_LOAD] = "code loading",          [SPAN_JIT] = "JIT compilation",
        [SPAN_UNLOAD] = "library unloading",
    };
    const char *name = timeline->recording->names.items[span->name];
    bool is_range = span->kind == SPAN_RANGE;
    open_slice(
        timeline, (struct trace_row){is_range ? ROW_RANGES : ROW_SET_UP, span->thread},
        (struct trace_slice){.category = is_range ? "range" : "set_up",
                             .quoted_name = quoted(timeline, is_range ? name : set_up_names[span->kind]),
                             .start_ns = span->start_ns,
                             .duration_ns = span->duration_ns});
    add_source(timeline, span->stack);
    if (span->kind == SPAN_UNLOAD)
        trace_add_text(&timeline->writer, "library", quoted(timeline, path_name(name)));
    trace_close_slice(&timeline->writer);
}

// A finding's words are written once, at its first call.
struct placed_finding {
    const struct finding *finding;
    const struct event *call;
};

static int compare_starts(const void *left_pointer, const void *right_pointer)
{
    const struct placed_finding *left = left_pointer;
    const struct placed_finding *right = right_pointer;
    return COMPARE(left->call->start_ns, right->call->start_ns);
}

static void write_finding(struct timeline *timeline, const struct finding *finding, const struct event *call)
{
    struct trace_writer *writer = &timeline->writer;
    const char *name = arena_format(&timeline->arena, "%s [%s %s]", finding->detector->title,
                                    finding->detector->kind, finding->id);
    open_slice(timeline, (struct trace_row){ROW_FINDINGS, call->thread},
               (struct trace_slice){
                   .category = "finding", .quoted_name = quoted(timeline, name), .start_ns = call->start_ns});
    add_source(timeline, call->stack);
    trace_add_number(writer, "saving_ns", finding->saving_ns);
    trace_add_text(writer, "evidence", quoted(timeline, finding->evidence));
    trace_add_text(writer, "advice", quoted(timeline, finding->advice));
    trace_close_slice(writer);
}

static void write_findings(struct timeline *timeline)
{
    const struct analysis *analysis = timeline->analysis;
    ARRAY(struct placed_finding) findings = {0};
    array_each (finding, &analysis->findings) {
        uint32_t call = trace_marks_first_call(&timeline->marks, finding);
        array_push(&findings, (struct placed_finding){finding, analysis_event(analysis, call)});
    }
    array_sort(&findings, compare_starts);
    array_each (placed, &findings)
        write_finding(timeline, placed->finding, placed->call);
    array_free(&findings);
}

static void timeline_free(struct timeline *timeline)
{
    trace_tracks_free(&timeline->tracks);
    trace_marks_free(&timeline->marks);
    text_free(&timeline->name);
    array_free(&timeline->quoted_texts);
    map_free(&timeline->quoted_numbers);
    arena_free(&timeline->arena);
}

void report_trace(FILE *out, const struct analysis *analysis)
{
    const struct recording *recording = analysis->recording;
    struct timeline timeline = {.analysis = analysis, .recording = recording, .writer = {.out = out}};
    timeline.quoted_places =
        arena_allocate(&timeline.arena, recording->stacks.count, sizeof *timeline.quoted_places);
    trace_marks_init(&timeline.marks, analysis);
    progress_begin();
    trace_write_start(&timeline.writer);
    trace_tracks_init(&timeline.tracks, recording, &timeline.writer);
    write_findings(&timeline);
    array_each (span, &recording->spans)
        write_span(&timeline, span);
    write_events(&timeline);
    trace_write_end(&timeline.writer);
    progress_end();
    timeline_free(&timeline);
}
