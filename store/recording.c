#include "store/recording.h"

#include "store/limits.h"
#include "support/text.h"

void recording_init(struct recording *recording)
{
    *recording = (struct recording){0};
    array_push(&recording->runs, (struct run){.command = "", .folder = "", .host = ""});
    array_push(&recording->names, "");
    array_push(&recording->files, (struct source_file){.path = "", .hash = ""});
    array_push(&recording->streams, (struct stream){0});
    array_push(&recording->allocations, (struct allocation){0});
}

void recording_free(struct recording *recording)
{
    array_free(&recording->runs);
    array_free(&recording->messages);
    array_free(&recording->names);
    array_free(&recording->processes);
    array_free(&recording->threads);
    array_free(&recording->devices);
    array_free(&recording->costs);
    array_free(&recording->files);
    array_free(&recording->ranks);
    array_free(&recording->line_runs);
    array_free(&recording->frames);
    array_free(&recording->stack_frames);
    array_free(&recording->streams);
    array_free(&recording->allocations);
    array_free(&recording->events);
    array_free(&recording->touches);
    array_free(&recording->ties);
    array_free(&recording->works);
    array_free(&recording->kernels);
    array_free(&recording->spans);
    array_free(&recording->stacks);
    arena_free(&recording->arena);
}

static bool index_stacks(struct recording *recording, struct error *error)
{
    recording->stacks.count = 0;
    array_push(&recording->stacks, (struct stack){0});
    for (uint32_t i = 0; i < recording->stack_frames.count; i++) {
        uint32_t stack = recording->stack_frames.items[i].stack;
        if (stack == recording->stacks.count)
            array_push(&recording->stacks, (struct stack){.first_frame = i});
        if (stack == 0 || stack != recording->stacks.count - 1)
            return fail(error, "its stacks are out of order");
        if (++array_last(&recording->stacks)->frame_count > MOST_STACK_FRAMES)
            return fail(error, "a stack has more than %d frames", MOST_STACK_FRAMES);
    }
    return true;
}

static bool ends_before(const struct line_run *run, uint32_t file, uint32_t line)
{
    return run->file != file ? run->file < file : run->last_line < line;
}

static bool check_line_runs(const struct recording *recording, struct error *error)
{
    array_each (run, &recording->line_runs) {
        if (!(recording->files.items[run->file].flags & FILE_HAS_LINES))
            return fail(error, "it has lines of a file whose lines are not known");
        if (run->first_line > run->last_line ||
            (run != recording->line_runs.items && !ends_before(run - 1, run->file, run->first_line)))
            return fail(error, "its lines are out of order");
    }
    return true;
}

// Contexts and CUDA events have no table. Each is first named by an event, which bounds their number.
static bool count_handles(struct recording *recording, const struct event *event, struct error *error)
{
    size_t limit = 2 * recording->events.count + 1;
    bool names_allocation = operation_names_allocation(event->operation);
    if (event->object >= (names_allocation ? recording->allocations.count : limit) || event->other >= limit ||
        event->context >= limit)
        return fail(error, "an event names something that does not exist");
    recording->context_count = GREATER(recording->context_count, event->context + 1);
    if (!names_allocation)
        recording->cuda_event_count =
            GREATER(recording->cuda_event_count, GREATER(event->object, event->other) + 1);
    return true;
}

static bool index_events(struct recording *recording, struct error *error)
{
    uint32_t touch = 0;
    uint32_t work = 0;
    uint32_t process = 0;
    for (uint32_t i = 0; i < recording->events.count; i++) {
        struct event *event = &recording->events.items[i];
        if (event->stack >= recording->stacks.count ||
            recording->threads.items[event->thread].process < process)
            return fail(error, "event %u has a wrong stack or thread", i);
        if (!count_handles(recording, event, error))
            return false;
        process = recording->threads.items[event->thread].process;
        event->first_touch = touch;
        event->first_work = work;
        while (touch < recording->touches.count && recording->touches.items[touch].event == i)
            touch++;
        while (work < recording->works.count && recording->works.items[work].event == i)
            work++;
        if (GREATER(touch - event->first_touch, work - event->first_work) > MOST_PARTS_OF_AN_EVENT)
            return fail(error, "event %u has more than %d touches or pieces of work", i,
                        MOST_PARTS_OF_AN_EVENT);
        event->touch_count = touch - event->first_touch;
        event->work_count = work - event->first_work;
    }
    if (touch != recording->touches.count || work != recording->works.count)
        return fail(error, "its touches or its GPU work are out of order");
    return true;
}

static bool check_ties(const struct recording *recording, struct error *error)
{
    array_each (tie, &recording->ties) {
        const struct event *event = &recording->events.items[tie->event];
        bool is_kernel = event->operation == OP_LAUNCH && event->work_count > 0;
        if (!(operation_is_mpi(event->operation) || is_kernel) ||
            (tie != recording->ties.items && tie->event < tie[-1].event))
            return fail(error, "its ties are out of order, or not those of MPI calls and kernels");
    }
    return true;
}

static uint64_t distance(uint64_t one, uint64_t other)
{
    return one > other ? one - other : other - one;
}

// What an event adds to a replay's clock at most, apart from the time since the event that it follows.
static uint64_t time_taken_ns(const struct recording *recording, const struct event *event)
{
    uint64_t total_ns = event->duration_ns;
    for (size_t i = 0; i < event->work_count && total_ns < TOTAL_TIME_LIMIT_NS; i++) {
        const struct work *work = &recording->works.items[event->first_work + i];
        total_ns += work->duration_ns + (i > 0 ? distance(work->start_ns, work[-1].start_ns) : 0);
    }
    return total_ns;
}

static bool check_total_time(const struct recording *recording, struct error *error)
{
    uint64_t *last_starts_ns = allocate(recording->threads.count, sizeof *last_starts_ns);
    uint64_t total_ns = 0;
    for (size_t i = 0; i < recording->events.count && total_ns < TOTAL_TIME_LIMIT_NS; i++) {
        const struct event *event = &recording->events.items[i];
        uint64_t *last_ns = &last_starts_ns[event->thread];
        total_ns += time_taken_ns(recording, event) + distance(event->start_ns, *last_ns);
        total_ns += i > 0 ? distance(event->start_ns, event[-1].start_ns) : 0;
        *last_ns = event->start_ns;
    }
    free(last_starts_ns);
    return total_ns < TOTAL_TIME_LIMIT_NS || fail(error, "its times add up to more than nine years");
}

bool recording_index(struct recording *recording, struct error *error)
{
    if (recording->runs.count != 1 || recording->names.count == 0 || recording->files.count == 0 ||
        recording->streams.count == 0 || recording->allocations.count == 0)
        return fail(error, "a table is missing its first row");
    recording->context_count = 1;
    recording->cuda_event_count = 1;
    if (!check_line_runs(recording, error) || !index_stacks(recording, error) ||
        !index_events(recording, error) || !check_ties(recording, error))
        return false;
    array_each (stream, &recording->streams) {
        if (stream->context >= recording->context_count)
            return fail(error, "a stream belongs to no context");
    }
    array_each (span, &recording->spans) {
        if (span->stack >= recording->stacks.count ||
            (span != recording->spans.items && span->start_ns < span[-1].start_ns))
            return fail(error, "a span has a wrong stack or start");
    }
    return check_total_time(recording, error);
}

bool recording_has_code(const struct recording *recording, uint32_t file, uint32_t first_line,
                        uint32_t last_line)
{
    const struct line_run *runs = recording->line_runs.items;
    size_t low = 0;
    size_t high = recording->line_runs.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (ends_before(&runs[middle], file, first_line))
            low = middle + 1;
        else
            high = middle;
    }
    return first_line <= last_line && low < recording->line_runs.count && runs[low].file == file &&
           runs[low].first_line <= last_line;
}

// CUPTI puts a version after the runtime's names: cudaMemcpy_ptds_v7000.
bool function_uses_per_thread_stream(const char *name)
{
    bool is_cudas = starts_with(name, "cu") || starts_with(name, "__cuda");
    return is_cudas && matches_any(name, "*_ptds *_ptsz *_ptds_v[0-9]* *_ptsz_v[0-9]*");
}

// Format 1 has neither flag, but the runtime's entry points are on its stacks.
bool recording_saw_per_thread_streams(const struct recording *recording)
{
    array_each (process, &recording->processes) {
        if (process->flags & PROCESS_PER_THREAD_STREAMS)
            return true;
    }
    array_each (file, &recording->files) {
        if (file->flags & (FILE_PER_THREAD_STREAM | FILE_LACKS_DWO))
            return true;
    }
    array_each (frame, &recording->frames) {
        if (function_uses_per_thread_stream(recording->names.items[frame->function]))
            return true;
    }
    return false;
}
