#include "api/recording/opened.h"

#include "analyzer/model/calls.h"
#include "analyzer/model/places.h"
#include "analyzer/replay/timing.h"

static const enum cuadvise_work_kind work_kinds[] = {
    [WORK_KERNEL] = CUADVISE_WORK_KERNEL,     [WORK_UPLOAD] = CUADVISE_WORK_UPLOAD,
    [WORK_DOWNLOAD] = CUADVISE_WORK_DOWNLOAD, [WORK_DEVICE_COPY] = CUADVISE_WORK_DEVICE_COPY,
    [WORK_MEMSET] = CUADVISE_WORK_MEMSET,
};
_Static_assert(COUNT_OF(work_kinds) == WORK_KIND_COUNT, "every kind of work needs a public number");

static void convert_run(struct cuadvise_recording *recording)
{
    const struct recording *stored = &recording->stored;
    const struct run *run = stored->runs.items;
    recording->run = (struct cuadvise_run){
        .command = run->command,
        .folder = run->folder,
        .host = run->host,
        .unix_time = run->unix_time,
        .thread_count = stored->threads.count,
        .exit_status = (int)run->exit_status,
        .is_complete = true,
    };
    array_each (process, &stored->processes) {
        if (process->flags & (PROCESS_HAS_GAPS | PROCESS_CUT_SHORT) || process->lost_records > 0)
            recording->run.is_complete = false;
    }
}

static void convert_threads(struct cuadvise_recording *recording)
{
    struct recording *stored = &recording->stored;
    recording->threads = arena_allocate(&stored->arena, stored->threads.count, sizeof *recording->threads);
    for (size_t i = 0; i < stored->threads.count; i++) {
        const struct thread *thread = &stored->threads.items[i];
        const struct process *process = &stored->processes.items[thread->process];
        recording->threads[i] = (struct cuadvise_thread){process->executable, process->pid, thread->tid};
    }
}

static void convert_frames(struct cuadvise_recording *recording)
{
    struct recording *stored = &recording->stored;
    recording->frames = arena_allocate(&stored->arena, stored->frames.count, sizeof *recording->frames);
    for (size_t i = 0; i < stored->frames.count; i++) {
        const struct frame *frame = &stored->frames.items[i];
        recording->frames[i] = (struct cuadvise_frame){
            .function = stored->names.items[frame->function],
            .file = stored->files.items[frame->file].path,
            .module = stored->names.items[frame->module],
            .offset = frame->offset,
            .line = frame->line,
            .is_inlined = frame->flags & FRAME_INLINED,
        };
    }
}

// Adds the work of the call that is about to be added.
static void add_works(struct cuadvise_recording *recording, const struct event *event)
{
    const struct recording *stored = &recording->stored;
    for (size_t i = 0; i < event->work_count; i++) {
        const struct work *work = &stored->works.items[event->first_work + i];
        recording->works[recording->run.work_count++] = (struct cuadvise_work){
            .name = stored->names.items[work->name],
            .start_ns = work->start_ns,
            .duration_ns = work->duration_ns,
            .bytes = work->kind == WORK_KERNEL ? 0 : work->size,
            .call = recording->run.call_count,
            .device = work->device,
            .stream = event->stream,
            .kind = work_kinds[work->kind],
            .is_estimated = event_work_is_estimated(event),
        };
    }
}

// A context is made inside whichever runtime function comes first, which is not to blame for that time.
static uint32_t name_of(const struct event *event)
{
    return event->operation == OP_CONTEXT_CREATE && event->driver_name != 0 ? event->driver_name
                                                                            : event->name;
}

static void add_call(struct cuadvise_recording *recording, const struct event *event, int64_t waiting_ns,
                     size_t site_depth)
{
    const struct recording *stored = &recording->stored;
    struct cuadvise_recorded_call call = {
        .name = stored->names.items[name_of(event)],
        .driver_name = stored->names.items[event->driver_name],
        .start_ns = event->start_ns,
        .duration_ns = event->duration_ns,
        .waiting_ns = (uint64_t)waiting_ns,
        .thread = event->thread,
        .frame_count = stack_depth(stored, event->stack),
        .site_depth = site_depth,
        .first_work = recording->run.work_count,
        .work_count = event->work_count,
    };
    add_works(recording, event);
    recording->calls[recording->run.call_count++] = (struct opened_call){call, event->stack};
}

static void convert_calls(struct cuadvise_recording *recording)
{
    struct recording *stored = &recording->stored;
    recording->calls = arena_allocate(&stored->arena, stored->events.count, sizeof *recording->calls);
    recording->works = arena_allocate(&stored->arena, stored->works.count, sizeof *recording->works);
    size_t *site_depths = arena_allocate(&stored->arena, stored->stacks.count, sizeof *site_depths);
    for (uint32_t stack = 0; stack < stored->stacks.count; stack++)
        site_depths[stack] = stack_site_depth(stored, stack);

    struct timing timing;
    timing_measure(&timing, stored);
    for (size_t i = 0; i < stored->events.count; i++) {
        const struct event *event = &stored->events.items[i];
        if (event_is_call(event))
            add_call(recording, event, timing_of_call(&timing, (uint32_t)i).blocked_ns,
                     site_depths[event->stack]);
    }
    timing_free(&timing);
}

void opened_convert(struct cuadvise_recording *recording)
{
    convert_run(recording);
    convert_threads(recording);
    convert_frames(recording);
    convert_calls(recording);
}
