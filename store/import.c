#include "store/import.h"

#include <string.h>

#include "store/estimates.h"
#include "store/import_kernels.h"
#include "store/import_nccl.h"
#include "store/import_objects.h"
#include "store/import_stacks.h"
#include "store/limits.h"
#include "store/line_runs.h"
#include "store/spool_reader.h"
#include "support/path.h"
#include "support/prefault.h"
#include "support/progress.h"
#include "support/text.h"
#include "waiting_calls.h"

// The mapped spool counts as the process's memory, and is larger than the recording.
enum {
    RECORDS_BETWEEN_DROPS = 1 << 17
};

struct pending_event {
    uint64_t order_ns;
    struct spool_place place;
};

// A call that gave the GPU work.
struct issue {
    uint32_t correlation;
    uint32_t event;
};

struct process_importer {
    struct spool *spool;
    struct arena definitions; // copies of the records that `stacks` refers to
    size_t records_read;
    struct recording *recording;
    struct interner *interner;
    uint64_t origin_ns;
    uint32_t flags;
    uint64_t lost_records;
    struct kernel_importer *kernels;
    struct stack_importer stacks;
    struct object_importer objects;
    struct map names;           // by their key in the spool
    struct map content_answers; // by correlation
    struct map network_stacks;
    struct map per_thread_names; // the keys of entry points for per-thread default streams
    struct map per_thread_stacks;
    struct map threads; // by their ID in the system, counted from 1
    ARRAY(struct pending_event) events;
    size_t touch_count; // of those, in the spool
    ARRAY(struct issue) issues;
    ARRAY(struct event_shape) shapes;
    size_t last_issue; // the one that the last work belonged to
    ARRAY(struct spool_place) works;
    ARRAY(struct spool_place) spans;
    string_array guard_notes; // in `definitions`
};

static void note_read(struct process_importer *importer, const char *activity, uint64_t done, uint64_t total)
{
    if (++importer->records_read % RECORDS_BETWEEN_DROPS != 0)
        return;
    spool_drop_pages(importer->spool);
    progress_report(activity, done, total);
}

static const char *keep_text(struct recording *recording, const char *text, size_t longest_bytes)
{
    return arena_substring(&recording->arena, text, strnlen(text, longest_bytes));
}

static void add_message(struct recording *recording, const char *text)
{
    if (recording->messages.count == MOST_MESSAGES)
        return;
    array_each (message, &recording->messages) {
        if (same_string(*message, text))
            return;
    }
    if (text[0] != '\0')
        array_push(&recording->messages, keep_text(recording, text, LONGEST_NAME_BYTES));
}

static void add_device(struct recording *recording, const struct spool_device *source)
{
    array_each (device, &recording->devices) {
        if (device->ordinal == source->ordinal || recording->devices.count == MOST_DEVICES)
            return;
    }
    struct device device = {
        .name = keep_text(recording, source->name, LONGEST_NAME_BYTES),
        .ordinal = source->ordinal,
        .multiprocessors = source->multiprocessors,
        .threads_per_multiprocessor = source->threads_per_multiprocessor,
        .blocks_per_multiprocessor = source->blocks_per_multiprocessor,
        .registers_per_multiprocessor = source->registers_per_multiprocessor,
        .shared_bytes_per_multiprocessor = source->shared_bytes_per_multiprocessor,
        .reserved_shared_bytes = source->reserved_shared_bytes,
        .compute_capability = source->compute_capability,
        .copy_engines = source->copy_engines,
    };
    array_push(&recording->devices, device);
}

// For the process that is being read, which gets its row last.
static void add_rank(struct recording *recording, const struct spool_rank *rank)
{
    array_push(&recording->ranks,
               (struct rank){(uint32_t)recording->processes.count, rank->number, rank->job_size});
}

// CUPTI adds a version and the default stream's mode to a function's name: cudaMemcpy_ptds_v7000.
static void add_name(struct process_importer *importer, const struct spool_name *name)
{
    const char *text = name->text;
    bool is_kernel = name->key > UINT16_MAX;
    if (!is_kernel && function_uses_per_thread_stream(text)) {
        importer->flags |= PROCESS_PER_THREAD_STREAMS;
        map_put(&importer->per_thread_names, name->key, 1);
    }
    if (!is_kernel && !starts_with(text, "MPI") && strchr(text + 2 * (strlen(text) > 2), '_'))
        text = arena_substring(&importer->recording->arena, text, 2 + strcspn(text + 2, "_"));
    uint32_t id = intern_demangled(importer->interner, text);
    map_put(&importer->names, name->key, id);
    if (is_kernel)
        kernel_importer_add_name(importer->kernels, name, id);
}

// A thread gets its row with its first event or span. One that calls CUDA while it ends has a second file.
static uint32_t thread_number(struct process_importer *importer, uint32_t tid)
{
    struct recording *recording = importer->recording;
    uint32_t number = map_get(&importer->threads, tid);
    if (number == 0) {
        array_push(&recording->threads, (struct thread){(uint32_t)recording->processes.count, tid});
        number = (uint32_t)recording->threads.count;
        map_put(&importer->threads, tid, number);
    }
    return number - 1;
}

static uint32_t thread_of_file(struct process_importer *importer, struct spool_place place)
{
    return thread_number(importer, importer->spool->files.items[place.file].thread->tid);
}

// An address is an allocation's only once the call has returned: until then another thread may still free it.
static uint64_t order_time(const struct spool_event *event)
{
    bool creates = event->operation == OP_ALLOCATE || event->operation == OP_STREAM_CREATE ||
                   event->operation == OP_EVENT_CREATE;
    return creates ? event->end_ns : event->start_ns;
}

// Threads are numbered in the order of their files.
static void queue_event(struct process_importer *importer, const struct spool_event *record,
                        struct spool_place place)
{
    thread_of_file(importer, place);
    importer->touch_count += spool_touch_count(record);
    array_push(&importer->events, (struct pending_event){order_time(record), place});
}

// That memory was not watched is worth telling only of a process that gives the GPU work, not of a launcher.
static void add_note(struct process_importer *importer, const struct spool_note *note)
{
    importer->flags |= (uint32_t)note->flags;
    if (note->flags & (PROCESS_NO_GUARDS | PROCESS_NO_PAGEABLE_GUARDS))
        array_push(&importer->guard_notes, arena_string(&importer->definitions, note->text));
    else
        add_message(importer->recording, note->text);
}

static void read_record(struct process_importer *importer, const struct spool_header *record,
                        struct spool_place place)
{
    const struct spool_content *content = (const struct spool_content *)record;
    switch (record->type) {
    case SPOOL_EVENT:
        queue_event(importer, (const struct spool_event *)record, place);
        break;
    case SPOOL_SPAN:
        array_push(&importer->spans, place);
        break;
    case SPOOL_KERNEL_CODE:
        kernel_importer_add_code(importer->kernels, (const struct spool_kernel_code *)record);
        break;
    case SPOOL_WORK:
        array_push(&importer->works, place);
        break;
    case SPOOL_STACK:
    case SPOOL_SCRIPT_FRAME:
    case SPOOL_MODULE:
        stack_importer_define(&importer->stacks, arena_copy(&importer->definitions, record, record->size));
        break;
    case SPOOL_NAME:
        add_name(importer, (const struct spool_name *)record);
        break;
    case SPOOL_CONTENT:
        map_put(&importer->content_answers, content->correlation,
                content->flags & (EVENT_CONTENT_SAME | EVENT_CONTENT_CHANGED | EVENT_SOURCE_SAME));
        break;
    case SPOOL_RANK:
        add_rank(importer->recording, (const struct spool_rank *)record);
        break;
    case SPOOL_DEVICE:
        add_device(importer->recording, (const struct spool_device *)record);
        break;
    case SPOOL_NOTE:
        add_note(importer, (const struct spool_note *)record);
        break;
    default:
        break;
    }
}

static void read_file(struct process_importer *importer, const struct spool_file *file)
{
    struct recording *recording = importer->recording;
    struct spool_place place = {.file = (uint64_t)(file - importer->spool->files.items)};
    bool damaged = false;
    for (const struct spool_header *record; (record = spool_read(importer->spool, place, &damaged));) {
        read_record(importer, record, place);
        place.offset += record->size;
        note_read(importer, "reading a thread's records", place.offset, file->bytes);
    }
    importer->lost_records += file->thread->lost_records;
    if (damaged || file->thread->lost_records > 0) {
        importer->flags |= PROCESS_HAS_GAPS;
        add_message(recording, damaged ? "part of the spool was damaged, and is left out"
                                       : "some records were lost, as when the disk is full or a signal "
                                         "handler touches a watched buffer: check both, and record again");
    }
}

static int compare_events(const void *left_pointer, const void *right_pointer)
{
    const struct pending_event *left = left_pointer;
    const struct pending_event *right = right_pointer;
    return COMPARE(left->order_ns, right->order_ns);
}

static uint64_t since_origin(const struct process_importer *importer, uint64_t time_ns)
{
    return time_ns > importer->origin_ns ? LESSER(time_ns - importer->origin_ns, TIME_LIMIT_NS - 1) : 0;
}

static bool is_by_network_library(struct process_importer *importer, const struct spool_event *source)
{
    if (source->operation != OP_INSPECT)
        return false;
    uint32_t answer = map_get(&importer->network_stacks, source->stack_key);
    if (answer == 0) {
        answer = 1 + stack_importer_is_in_network_library(&importer->stacks, source->stack_key);
        map_put(&importer->network_stacks, source->stack_key, answer);
    }
    return answer == 2;
}

static void note_if_per_thread(struct process_importer *importer, const struct spool_event *source)
{
    bool is_per_thread = map_get(&importer->per_thread_names, source->runtime_name) ||
                         map_get(&importer->per_thread_names, source->driver_name);
    if (!is_per_thread || map_get(&importer->per_thread_stacks, source->stack_key))
        return;
    map_put(&importer->per_thread_stacks, source->stack_key, 1);
    stack_importer_note_per_thread_call(&importer->stacks, source->stack_key);
}

static bool issues_work(enum operation operation)
{
    return operation == OP_LAUNCH || operation == OP_COPY || operation == OP_MEMSET ||
           operation == OP_GRAPH_LAUNCH;
}

// An arrival and a need with one key become one row.
static void add_ties(struct recording *recording, const struct spool_event *source)
{
    uint32_t event = (uint32_t)recording->events.count;
    for (size_t i = 0; i < spool_touch_count(source); i++) {
        struct tie tie = {source->touches[i].address % TIE_KEY_LIMIT, event,
                          source->touches[i].flags % TIE_ROLE_LIMIT};
        if (i > 0 && array_last(&recording->ties)->key == tie.key)
            array_last(&recording->ties)->roles |= tie.roles;
        else
            array_push(&recording->ties, tie);
    }
}

static void add_event(struct process_importer *importer, struct spool_place place)
{
    const struct spool_event *source = spool_fetch(importer->spool, place, SPOOL_EVENT);
    if (!source)
        return;
    struct event event = {
        .start_ns = since_origin(importer, source->start_ns),
        .duration_ns = since_origin(importer, source->end_ns) - since_origin(importer, source->start_ns),
        .overhead_ns = source->overhead_ns,
        .thread = thread_of_file(importer, place),
        .stack = stack_importer_resolve(&importer->stacks, source->stack_key),
        .name = map_get(&importer->names, source->runtime_name ? source->runtime_name : source->driver_name),
        .driver_name = map_get(&importer->names, source->driver_name),
        .operation = (uint8_t)source->operation,
        .flags = source->flags,
    };
    if (event.operation == OP_COPY)
        event.flags |= map_get(&importer->content_answers, source->correlation);
    if (event.operation == OP_EXIT)
        importer->flags &= ~(uint32_t)PROCESS_CUT_SHORT;
    if (importer->flags & PROCESS_PER_THREAD_STREAMS)
        note_if_per_thread(importer, source);
    if (operation_is_mpi(event.operation))
        add_ties(importer->recording, source);
    else
        object_importer_convert(&importer->objects, source, &event, is_by_network_library(importer, source));
    array_push(&importer->recording->events, event);
    array_push(&importer->shapes, (struct event_shape){source->shape, source->met_pause != 0});
    if (issues_work(event.operation))
        array_push(&importer->issues,
                   (struct issue){source->correlation, (uint32_t)importer->recording->events.count - 1});
}

static int compare_issues(const void *left_pointer, const void *right_pointer)
{
    const struct issue *left = left_pointer;
    const struct issue *right = right_pointer;
    return left->correlation != right->correlation ? COMPARE(left->correlation, right->correlation)
                                                   : COMPARE(left->event, right->event);
}

// The last event with this correlation, or NO_EVENT. Most work belongs to the call after the last one's.
static uint32_t issuing_event(struct process_importer *importer, uint32_t correlation)
{
    const struct issue *issues = importer->issues.items;
    size_t low = 0;
    size_t high = importer->issues.count;
    size_t guess = importer->last_issue;
    if (guess + 2 < high && issues[guess].correlation <= correlation &&
        issues[guess + 2].correlation > correlation) {
        low = guess;
        high = guess + 2;
    }
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (issues[middle].correlation <= correlation)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == 0 || issues[low - 1].correlation != correlation)
        return NO_EVENT;
    importer->last_issue = low - 1;
    return issues[low - 1].event;
}

static int compare_works(const void *left_pointer, const void *right_pointer)
{
    const struct work *left = left_pointer;
    const struct work *right = right_pointer;
    return left->event != right->event ? COMPARE(left->event, right->event)
                                       : COMPARE(left->start_ns, right->start_ns);
}

static void add_work(struct process_importer *importer, struct spool_place place)
{
    const struct spool_work *source = spool_fetch(importer->spool, place, SPOOL_WORK);
    if (!source)
        return;
    struct work work = {
        .start_ns = since_origin(importer, source->start_ns),
        .duration_ns = since_origin(importer, source->end_ns) - since_origin(importer, source->start_ns),
        .size = LESSER(source->size, SIZE_LIMIT_BYTES - 1),
        .event = issuing_event(importer, source->correlation),
        .name = map_get(&importer->names, source->name_key),
        .shared_bytes = source->shared_bytes,
        .block_threads = (uint16_t)source->block_threads,
        .registers = (uint16_t)source->registers,
        .kind = (uint16_t)source->kind,
        .device = (uint16_t)source->device,
    };
    if (work.event != NO_EVENT && source->end_ns == 0)
        importer->recording->events.items[work.event].flags |= EVENT_UNTIMED;
    else if (work.event != NO_EVENT)
        array_push(&importer->recording->works, work);
}

static void add_span(struct process_importer *importer, struct spool_place place)
{
    const struct spool_span *source = spool_fetch(importer->spool, place, SPOOL_SPAN);
    if (!source)
        return;
    struct span span = {
        .start_ns = since_origin(importer, source->start_ns),
        .duration_ns = since_origin(importer, source->end_ns) - since_origin(importer, source->start_ns),
        .kind = source->kind,
        .thread = thread_number(importer, source->tid),
        .name = intern_name(importer->interner, source->name),
        .stack = stack_importer_resolve(&importer->stacks, source->stack_key),
    };
    array_push(&importer->recording->spans, span);
}

// Of two that start together, the one that holds the other comes first.
static int compare_spans(const void *left_pointer, const void *right_pointer)
{
    const struct span *left = left_pointer;
    const struct span *right = right_pointer;
    return left->start_ns != right->start_ns ? COMPARE(left->start_ns, right->start_ns)
                                             : COMPARE(right->duration_ns, left->duration_ns);
}

static void add_events(struct process_importer *importer)
{
    struct recording *recording = importer->recording;
    array_sort(&importer->events, compare_events);
    array_each (event, &importer->events)
        spool_announce(importer->spool, event->place);
    struct prefault of_events;
    struct prefault of_touches;
    prefault_room(&of_events, &recording->events, importer->events.count);
    prefault_room(&of_touches, &recording->touches, importer->touch_count);
    for (size_t i = 0; i < importer->events.count; i++) {
        add_event(importer, importer->events.items[i].place);
        note_read(importer, "importing calls", i, importer->events.count);
    }
    prefault_finish(&of_touches);
    prefault_finish(&of_events);
    array_free(&importer->events);
}

// As when a profiler that is linked into the program takes CUPTI's buffers over.
static bool lacks_all_work(const struct process_importer *importer)
{
    for (size_t i = 0; importer->works.count == 0 && i < importer->issues.count; i++) {
        const struct event *event = &importer->recording->events.items[importer->issues.items[i].event];
        if (event->operation == OP_LAUNCH && !(event->flags & (EVENT_FAILED | EVENT_CAPTURED)))
            return true;
    }
    return false;
}

// Work that was still running at the exit has no times either, and no saving depends on those. So only the
// calls before the last wait count.
static bool lacks_many_times(const struct process_importer *importer, size_t first_event)
{
    const size_t bearable_one_in = 10;
    const struct recording *recording = importer->recording;
    size_t untimed = 0;
    size_t awaited_untimed = 0;
    for (size_t i = first_event; i < recording->events.count; i++) {
        const struct event *event = &recording->events.items[i];
        untimed += (event->flags & EVENT_UNTIMED) != 0;
        if (work_explicitly_awaited_by(event->operation) != AWAITS_NOTHING || event->flags & EVENT_BLOCKING)
            awaited_untimed = untimed;
    }
    return awaited_untimed * bearable_one_in > importer->issues.count;
}

static void add_works(struct process_importer *importer, size_t first_event)
{
    struct recording *recording = importer->recording;
    size_t first_work = recording->works.count;
    if (lacks_all_work(importer))
        importer->flags |= PROCESS_HAS_GAPS;
    array_sort(&importer->issues, compare_issues);
    array_each (place, &importer->works)
        spool_announce(importer->spool, *place);
    struct prefault prefault;
    prefault_room(&prefault, &recording->works, importer->works.count);
    for (size_t i = 0; i < importer->works.count; i++) {
        add_work(importer, importer->works.items[i]);
        note_read(importer, "importing GPU work", i, importer->works.count);
    }
    prefault_finish(&prefault);
    if (lacks_many_times(importer, first_event))
        importer->flags |= PROCESS_HAS_GAPS;
    array_free(&importer->works);
    array_free(&importer->issues);
    if (recording->works.count > first_work)
        stable_sort(&recording->works.items[first_work], recording->works.count - first_work,
                    sizeof(struct work), compare_works);
    estimates_add(recording, first_event, first_work, importer->shapes.items);
    array_free(&importer->shapes);
}

static void add_spans(struct process_importer *importer)
{
    array_each (place, &importer->spans)
        spool_announce(importer->spool, *place);
    array_each (place, &importer->spans)
        add_span(importer, *place);
    array_free(&importer->spans);
}

static void import_process(struct process_importer *importer, const struct spool_file *files, size_t count)
{
    struct recording *recording = importer->recording;
    for (size_t i = 0; i < count; i++)
        read_file(importer, &files[i]);
    stack_importer_list_sources(&importer->stacks);
    size_t first_event = recording->events.count;
    size_t first_work = recording->works.count;
    size_t first_tie = recording->ties.count;
    add_events(importer);
    for (size_t i = 0; importer->issues.count > 0 && i < importer->guard_notes.count; i++)
        add_message(recording, importer->guard_notes.items[i]);
    add_works(importer, first_event);
    add_spans(importer);
    const char *executable = importer->stacks.executable;
    array_push(&recording->processes,
               (struct process){executable, files->thread->pid, importer->flags, importer->lost_records});
    import_nccl_ties(recording, first_work, first_tie);

    stack_importer_free(&importer->stacks);
    object_importer_finish(&importer->objects);
    map_free(&importer->names);
    map_free(&importer->content_answers);
    map_free(&importer->network_stacks);
    map_free(&importer->per_thread_names);
    map_free(&importer->per_thread_stacks);
    array_free(&importer->guard_notes);
    arena_free(&importer->definitions);
    map_free(&importer->threads);
}

static size_t files_of_process(const struct spool *spool, size_t first)
{
    const struct spool_thread *thread = spool->files.items[first].thread;
    size_t end = first;
    while (end < spool->files.count && spool->files.items[end].thread->process_key == thread->process_key &&
           spool->files.items[end].thread->pid == thread->pid)
        end++;
    return end - first;
}

// The kernel marks the path of one that was deleted, as a linker does before it writes the new one.
static const char *executable_of(struct recording *recording, const struct spool_file *file)
{
    const char *mark = " (deleted)";
    const char *path = keep_text(recording, file->thread->executable, LONGEST_PATH_BYTES);
    bool is_marked = ends_with(path, mark) && !path_is_file(path);
    return is_marked ? keep_text(recording, path, strlen(path) - strlen(mark)) : path;
}

static void import_processes(struct spool *spool, struct recording *recording)
{
    struct interner interner = {.recording = recording};
    struct symbols *symbols = symbols_create(&interner);
    struct kernel_importer kernels = {.interner = &interner};
    for (size_t first = 0; first < spool->files.count; first += files_of_process(spool, first)) {
        const struct spool_file *files = &spool->files.items[first];
        struct process_importer importer = {
            .spool = spool,
            .recording = recording,
            .interner = &interner,
            .origin_ns = spool->files.items[0].thread->process_key,
            .flags = PROCESS_CUT_SHORT,
            .kernels = &kernels,
            .stacks = {.interner = &interner,
                       .symbols = symbols,
                       .executable = executable_of(recording, files)},
            .objects = {.recording = recording, .first_allocation = recording->allocations.count},
        };
        import_process(&importer, files, files_of_process(spool, first));
    }
    kernel_importer_finish(&kernels);
    array_each (problem, symbols_problems(symbols))
        add_message(recording, *problem);
    symbols_free(symbols);
    interner_free(&interner);
}

bool spool_import(const char *folder, struct recording *recording, struct error *error)
{
    struct spool spool;
    spool_open(&spool, folder, error);
    progress_begin();
    if (!spool.has_failed)
        import_processes(&spool, recording);
    spool_release(&spool);
    line_runs_tidy(recording);
    array_sort(&recording->spans, compare_spans);
    progress_end();
    return !spool.has_failed && recording_index(recording, error);
}
