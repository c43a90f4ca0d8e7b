#include "store/merge.h"

#include "store/interner.h"
#include "store/line_runs.h"
#include "support/path.h"

// What a part's numbers become in the whole: by a table, or by an offset.
struct renumbering {
    const struct recording *part;
    uint32_t *names;
    uint32_t *files;
    uint32_t *stacks;
    uint32_t process;
    uint32_t thread;
    uint32_t context;
    uint32_t stream;
    uint32_t allocation;
    uint32_t cuda_event;
    uint32_t event;
    uint32_t device;
    uint64_t time_ns;
};

struct merger {
    struct recording *whole;
    struct interner interner;
    struct map kernel_names;
    uint32_t context_count;
    uint32_t cuda_event_count;
    uint32_t device_count;
};

// 0 stands for "none" in both.
static uint32_t shifted(uint32_t number, uint32_t offset)
{
    return number == 0 ? 0 : number + offset;
}

// A file's lines are known only if every part that has the file knows them.
static uint32_t joined_file_flags(uint32_t one, uint32_t other)
{
    return ((one | other) & ~(uint32_t)FILE_HAS_LINES) | (one & other);
}

static bool add_file(struct merger *merger, struct source_file file, uint32_t *number, struct error *error)
{
    struct recording *whole = merger->whole;
    *number = map_get(&merger->interner.files, hash_string(file.path));
    if (*number == 0) {
        *number = (uint32_t)whole->files.count;
        map_put(&merger->interner.files, hash_string(file.path), *number);
        array_push(&whole->files, (struct source_file){arena_string(&whole->arena, file.path),
                                                       arena_string(&whole->arena, file.hash), file.flags});
    }
    whole->files.items[*number].flags = joined_file_flags(whole->files.items[*number].flags, file.flags);
    return same_string(whole->files.items[*number].hash, file.hash) ||
           fail(error, "the recordings were made from different versions of %s: record them all from one",
                file.path);
}

static void add_line_runs(struct recording *whole, const struct renumbering *to)
{
    array_each (run, &to->part->line_runs)
        array_push(&whole->line_runs,
                   (struct line_run){to->files[run->file], run->first_line, run->last_line});
}

static void add_stacks(struct merger *merger, struct renumbering *to)
{
    id_array frames = {0};
    for (uint32_t stack = 1; stack < to->part->stacks.count; stack++) {
        frames.count = 0;
        for (size_t depth = 0; depth < stack_depth(to->part, stack); depth++) {
            struct frame frame = *stack_frame_at(to->part, stack, depth);
            frame.function = to->names[frame.function];
            frame.module = to->names[frame.module];
            frame.source = to->names[frame.source];
            frame.file = to->files[frame.file];
            array_push(&frames, intern_frame(&merger->interner, frame));
        }
        to->stacks[stack] = intern_stack(&merger->interner, &frames);
    }
    array_free(&frames);
}

static void add_message(struct recording *whole, const char *text)
{
    array_each (known, &whole->messages) {
        if (same_string(*known, text))
            return;
    }
    array_push(&whole->messages, arena_string(&whole->arena, text));
}

// Ranks may run different programs, but more often a pattern has caught a recording too many.
static void note_other_program(struct recording *whole, const struct recording *part)
{
    if (whole->processes.count == 0 || part->processes.count == 0)
        return;
    const char *program = path_name(part->processes.items[0].executable);
    array_each (process, &whole->processes) {
        if (same_string(path_name(process->executable), program))
            return;
    }
    add_message(whole,
                arena_format(&whole->arena,
                             "the recordings are of different programs, %s and %s, and are read as one run",
                             path_name(whole->processes.items[0].executable), program));
}

static void add_descriptions(struct merger *merger, const struct renumbering *to)
{
    struct recording *whole = merger->whole;
    note_other_program(whole, to->part);
    array_each (message, &to->part->messages)
        add_message(whole, *message);
    array_each (process, &to->part->processes) {
        array_push(&whole->processes, *process);
        array_last(&whole->processes)->executable = arena_string(&whole->arena, process->executable);
    }
    array_each (rank, &to->part->ranks)
        array_push(&whole->ranks,
                   (struct rank){rank->process + to->process, rank->number, rank->job_size, to->process});
    array_each (thread, &to->part->threads)
        array_push(&whole->threads, (struct thread){thread->process + to->process, thread->tid});
    array_each (device, &to->part->devices) {
        array_push(&whole->devices, *device);
        array_last(&whole->devices)->name = arena_string(&whole->arena, device->name);
        array_last(&whole->devices)->ordinal += to->device;
        merger->device_count = GREATER(merger->device_count, array_last(&whole->devices)->ordinal + 1);
    }
    for (size_t i = 1; i < to->part->streams.count; i++) {
        const struct stream *stream = &to->part->streams.items[i];
        array_push(&whole->streams, (struct stream){shifted(stream->context, to->context), stream->kind});
    }
    for (size_t i = 1; i < to->part->allocations.count; i++)
        array_push(&whole->allocations, to->part->allocations.items[i]);
    array_each (kernel, &to->part->kernels) {
        if (map_get(&merger->kernel_names, to->names[kernel->name]) == 0)
            array_push(&whole->kernels, (struct kernel){to->names[kernel->name], to->names[kernel->symbol],
                                                        kernel->matrix_instructions, kernel->state});
        map_put(&merger->kernel_names, to->names[kernel->name], 1);
    }
}

static struct event renumbered_event(const struct renumbering *to, struct event event)
{
    event.start_ns += to->time_ns;
    event.thread += to->thread;
    event.stack = to->stacks[event.stack];
    event.name = to->names[event.name];
    event.driver_name = to->names[event.driver_name];
    event.context = shifted(event.context, to->context);
    event.stream = shifted(event.stream, to->stream);
    event.object =
        shifted(event.object, operation_names_allocation(event.operation) ? to->allocation : to->cuda_event);
    event.other = shifted(event.other, to->cuda_event);
    return event;
}

static void add_history(struct recording *whole, const struct renumbering *to)
{
    array_each (event, &to->part->events)
        array_push(&whole->events, renumbered_event(to, *event));
    array_each (source, &to->part->touches) {
        struct touch touch = *source;
        touch.event += to->event;
        touch.allocation = shifted(touch.allocation, to->allocation);
        array_push(&whole->touches, touch);
    }
    array_each (tie, &to->part->ties)
        array_push(&whole->ties, (struct tie){tie->key, tie->event + to->event, tie->roles});
    array_each (source, &to->part->works) {
        struct work work = *source;
        work.start_ns += to->time_ns;
        work.event += to->event;
        work.name = to->names[work.name];
        work.device += to->device;
        array_push(&whole->works, work);
    }
    array_each (span, &to->part->spans)
        array_push(&whole->spans,
                   (struct span){span->start_ns + to->time_ns, span->duration_ns, span->kind,
                                 span->thread + to->thread, to->names[span->name], to->stacks[span->stack]});
}

static bool add_part(struct merger *merger, const struct recording *part, uint64_t delay_ns,
                     struct error *error)
{
    struct recording *whole = merger->whole;
    struct renumbering to = {
        .part = part,
        .names = allocate(part->names.count, sizeof *to.names),
        .files = allocate(part->files.count, sizeof *to.files),
        .stacks = allocate(part->stacks.count, sizeof *to.stacks),
        .process = (uint32_t)whole->processes.count,
        .thread = (uint32_t)whole->threads.count,
        .context = merger->context_count,
        .stream = (uint32_t)whole->streams.count - 1,
        .allocation = (uint32_t)whole->allocations.count - 1,
        .cuda_event = merger->cuda_event_count,
        .event = (uint32_t)whole->events.count,
        .device = merger->device_count,
        .time_ns = delay_ns,
    };
    bool agrees = true;
    if (whole->runs.items[0].exit_status == 0)
        whole->runs.items[0].exit_status = part->runs.items[0].exit_status;
    for (size_t i = 1; i < part->names.count; i++)
        to.names[i] = intern_name(&merger->interner, part->names.items[i]);
    for (size_t i = 1; agrees && i < part->files.count; i++)
        agrees = add_file(merger, part->files.items[i], &to.files[i], error);
    if (agrees) {
        add_line_runs(whole, &to);
        add_stacks(merger, &to);
        add_descriptions(merger, &to);
        add_history(whole, &to);
    }
    merger->context_count += part->context_count - 1;
    merger->cuda_event_count += part->cuda_event_count - 1;
    free(to.names);
    free(to.files);
    free(to.stacks);
    return agrees;
}

static uint64_t start_up_ns(const struct recording *recording)
{
    array_each (event, &recording->events) {
        if (event->operation == OP_CONTEXT_CREATE)
            return event_end_ns(event);
    }
    return 0;
}

// The run and its machine's costs are the first part's.
static void take_run(struct recording *whole, const struct recording *first)
{
    struct run *run = whole->runs.items;
    *run = first->runs.items[0];
    run->command = arena_string(&whole->arena, run->command);
    run->folder = arena_string(&whole->arena, run->folder);
    run->host = arena_string(&whole->arena, run->host);
    array_each (cost, &first->costs)
        array_push(&whole->costs, (struct cost){arena_string(&whole->arena, cost->name), cost->picoseconds});
}

static int compare_spans(const void *left, const void *right)
{
    return COMPARE(((const struct span *)left)->start_ns, ((const struct span *)right)->start_ns);
}

bool recordings_merge(struct recording *whole, struct recording *parts, size_t count, struct error *error)
{
    struct merger merger = {whole, {.recording = whole}};
    uint64_t longest_ns = 0;
    recording_init(whole);
    take_run(whole, parts);
    for (size_t i = 0; i < count; i++)
        longest_ns = GREATER(longest_ns, start_up_ns(&parts[i]));
    bool merged = true;
    for (size_t i = 0; i < count; i++) {
        merged = merged && add_part(&merger, &parts[i], longest_ns - start_up_ns(&parts[i]), error);
        recording_free(&parts[i]);
    }
    interner_free(&merger.interner);
    map_free(&merger.kernel_names);
    line_runs_tidy(whole);
    array_sort(&whole->spans, compare_spans);
    return merged && recording_index(whole, error);
}
