#include "analyzer/questions/first_call.h"

#include "analyzer/model/calls.h"
#include "analyzer/model/places.h"
#include "support/map.h"
#include "support/path.h"
#include "support/progress.h"
#include "support/units.h"

enum {
    LEAST_RECURRENCE_NS = 50000,
    LEAST_RECURRENCE_PERCENT = 3, // of a later call
};

struct inquiry {
    struct analysis *analysis;
    struct first_call *answer;
    id_array endings; // the events that destroy a context or unload a module
    struct map rows;  // of the recurrences, counted from 1
};

static uint32_t process_of(const struct recording *recording, uint32_t thread)
{
    return recording->threads.items[thread].process;
}

static bool is_ending(const struct event *event)
{
    return event_took_effect(event) &&
           (event->operation == OP_CONTEXT_DESTROY || event->operation == OP_MODULE_UNLOAD);
}

// The innermost span of this kind around an event, or NULL.
static const struct span *span_around(const struct recording *recording, const struct event *event,
                                      enum span_kind kind)
{
    size_t low = 0;
    size_t high = recording->spans.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (recording->spans.items[middle].start_ns <= event->start_ns)
            low = middle + 1;
        else
            high = middle;
    }
    const size_t most_looked_at = 4096;
    for (size_t i = low; i-- > low - LESSER(low, most_looked_at);) {
        const struct span *span = &recording->spans.items[i];
        if (span->kind == kind && span->thread == event->thread && span_end_ns(span) >= event_end_ns(event))
            return span;
    }
    return NULL;
}

static size_t count_endings_before(const struct inquiry *inquiry, uint32_t process, uint64_t start_ns)
{
    size_t low = 0;
    size_t high = inquiry->endings.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        const struct event *event = analysis_event(inquiry->analysis, inquiry->endings.items[middle]);
        uint32_t its_process = process_of(inquiry->analysis->recording, event->thread);
        if (its_process != process ? its_process < process : event->start_ns < start_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// The end of a context outweighs that of a module, which it includes.
static const struct event *ending_between(const struct inquiry *inquiry, uint32_t process, uint64_t start_ns,
                                          uint64_t end_ns)
{
    const struct recording *recording = inquiry->analysis->recording;
    const struct event *found = NULL;
    for (size_t i = count_endings_before(inquiry, process, start_ns); i < inquiry->endings.count; i++) {
        const struct event *event = &recording->events.items[inquiry->endings.items[i]];
        if (event->start_ns >= end_ns || process_of(recording, event->thread) != process)
            break;
        if (event->operation == OP_CONTEXT_DESTROY)
            return event;
        found = found ? found : event;
    }
    return found;
}

static void add_recurrence(struct inquiry *inquiry, struct recurrence cause, int64_t time_ns)
{
    struct first_call *answer = inquiry->answer;
    uint64_t key = hash_pair(cause.kind, analysis_site_key(inquiry->analysis, cause.stack));
    if (answer->recurrences.count == 0 || map_get(&inquiry->rows, key) == 0) {
        array_push(&answer->recurrences, cause);
        map_put(&inquiry->rows, key, (uint32_t)answer->recurrences.count);
    }
    struct recurrence *known = &answer->recurrences.items[map_get(&inquiry->rows, key) - 1];
    known->least_bytes = LESSER(known->least_bytes, cause.least_bytes);
    known->most_bytes = GREATER(known->most_bytes, cause.most_bytes);
    known->each_ns += time_ns;
}

static void blame_set_up(struct inquiry *inquiry, const struct invocation *previous,
                         const struct invocation *invocation, const struct time_split *split)
{
    const struct recording *recording = inquiry->analysis->recording;
    if (split->costliest_set_up == NO_EVENT)
        return;
    const struct event *ending = ending_between(inquiry, process_of(recording, invocation->thread),
                                                previous->start_ns, invocation->end_ns);
    const struct span *unload = ending ? span_around(recording, ending, SPAN_UNLOAD) : NULL;
    const struct event *blamed = ending ? ending : &recording->events.items[split->costliest_set_up];
    struct recurrence cause = {RECURS_BY_NEW_SET_UP, blamed->stack, blamed->name,
                               blamed->operation == OP_CONTEXT_DESTROY};
    if (unload)
        cause = (struct recurrence){RECURS_BY_UNLOADED_LIBRARY, unload->stack, unload->name,
                                    cause.destroys_context};
    else if (ending)
        cause.kind = cause.destroys_context ? RECURS_BY_DESTROYED_CONTEXT : RECURS_BY_UNLOADED_MODULE;
    add_recurrence(inquiry, cause, split->parts_ns[PART_CONTEXT] + split->parts_ns[PART_CODE]);
}

// A free counts for the line that allocated.
static void blame_allocations(struct inquiry *inquiry, const struct time_split *split)
{
    const struct analysis *analysis = inquiry->analysis;
    array_each (index, &split->allocation_calls) {
        const struct event *call = analysis_event(analysis, *index);
        uint32_t made_by = analysis->lifetimes[call->object].allocated;
        const struct event *maker = made_by != NO_EVENT ? analysis_event(analysis, made_by) : call;
        uint64_t bytes = analysis->recording->allocations.items[call->object].bytes;
        add_recurrence(
            inquiry,
            (struct recurrence){RECURS_BY_ALLOCATION, maker->stack, maker->name, false, bytes, bytes},
            analysis_timing(analysis, *index).own_ns);
    }
}

static void add_up(struct inquiry *inquiry, const struct invocations *invocations)
{
    const struct recording *recording = inquiry->analysis->recording;
    struct first_call *answer = inquiry->answer;
    struct time_split *splits = time_splits_make(inquiry->analysis, invocations);
    size_t *last_numbers = allocate(recording->processes.count, sizeof *last_numbers);
    for (size_t i = 0; i < invocations->list.count; i++) {
        const struct invocation *invocation = &invocations->list.items[i];
        size_t *last = &last_numbers[process_of(recording, invocation->thread)];
        for (int part = 0; part < PART_COUNT; part++)
            (*last == 0 ? answer->first_ns : answer->later_ns)[part] += splits[i].parts_ns[part];
        if (*last != 0) {
            blame_set_up(inquiry, &invocations->list.items[*last - 1], invocation, &splits[i]);
            blame_allocations(inquiry, &splits[i]);
        }
        answer->first_count += *last == 0;
        *last = i + 1;
    }
    answer->later_count = invocations->list.count - answer->first_count;
    free(last_numbers);
    time_splits_free(splits, invocations->list.count);
}

static void take_averages(struct first_call *answer)
{
    for (int part = 0; part < PART_COUNT; part++) {
        answer->first_ns[part] /= (int64_t)GREATER(answer->first_count, 1);
        answer->later_ns[part] /= (int64_t)GREATER(answer->later_count, 1);
        answer->first_total_ns += answer->first_ns[part];
        answer->later_total_ns += answer->later_ns[part];
        if (part <= PART_CODE)
            answer->one_time_ns += GREATER(answer->first_ns[part] - answer->later_ns[part], 0);
    }
    array_each (recurrence, &answer->recurrences)
        recurrence->each_ns /= (int64_t)GREATER(answer->later_count, 1);
}

static void put_in_words(struct analysis *analysis, struct recurrence *recurrence)
{
    struct arena *arena = &analysis->arena;
    const char *name = analysis->recording->names.items[recurrence->name];
    switch (recurrence->kind) {
    case RECURS_BY_UNLOADED_LIBRARY:
        recurrence->cause = arena_format(arena, "unloading %s %s", path_name(name),
                                         recurrence->destroys_context
                                             ? "destroys the context, and the next call makes it again"
                                             : "unloads its kernels, and the next call loads them again");
        recurrence->advice = "keep the library loaded: open it once, or with RTLD_NODELETE";
        break;
    case RECURS_BY_DESTROYED_CONTEXT:
        recurrence->cause =
            arena_format(arena, "%s destroys the context, and the next call makes it again", name);
        recurrence->advice = "keep the context until the program ends";
        break;
    case RECURS_BY_UNLOADED_MODULE:
        recurrence->cause =
            arena_format(arena, "%s unloads a module, and the next call loads one again", name);
        recurrence->advice = "load the module once, and keep it";
        break;
    case RECURS_BY_NEW_SET_UP:
        recurrence->cause =
            arena_format(arena, "%s sets up or loads something that earlier calls had not", name);
        recurrence->advice = "make contexts, streams and modules once, and use them again";
        break;
    case RECURS_BY_ALLOCATION:
        recurrence->cause =
            recurrence->least_bytes == recurrence->most_bytes
                ? arena_format(arena, "%s allocates %s again", name, SIZE(recurrence->most_bytes))
                : arena_format(arena, "%s allocates again, from %s to %s", name,
                               SIZE(recurrence->least_bytes), SIZE(recurrence->most_bytes));
        recurrence->advice = "keep the buffer between calls, and replace it only when a larger one is needed";
    }
}

static int compare_recurrences(const void *left, const void *right)
{
    return COMPARE(((const struct recurrence *)right)->each_ns, ((const struct recurrence *)left)->each_ns);
}

bool first_call_find(struct first_call *answer, struct analysis *analysis, const char *name)
{
    const struct recording *recording = analysis->recording;
    progress_begin();
    struct invocations invocations = invocations_find(recording, name);
    struct inquiry inquiry = {analysis, answer};
    *answer = (struct first_call){.name = name, .basis = invocations.basis};
    for (uint32_t i = 0; i < recording->events.count; i++) {
        if (is_ending(&recording->events.items[i]))
            array_push(&inquiry.endings, i);
    }
    add_up(&inquiry, &invocations);
    take_averages(answer);
    array_sort(&answer->recurrences, compare_recurrences);
    int64_t least_ns = GREATER(answer->later_total_ns / 100 * LEAST_RECURRENCE_PERCENT, LEAST_RECURRENCE_NS);
    while (answer->recurrences.count > 0 && array_last(&answer->recurrences)->each_ns < least_ns)
        answer->recurrences.count--;
    array_each (recurrence, &answer->recurrences)
        put_in_words(analysis, recurrence);
    array_free(&invocations.list);
    array_free(&inquiry.endings);
    map_free(&inquiry.rows);
    progress_end();
    return answer->first_count > 0;
}

void first_call_free(struct first_call *answer)
{
    array_free(&answer->recurrences);
}

// The innermost of the user's functions that both stacks pass through. If that is the outermost, the one that
// it calls on the way to `making`.
static const char *shared_function(struct analysis *analysis, uint32_t ending, uint32_t making)
{
    const struct recording *recording = analysis->recording;
    size_t ending_depth = stack_depth(recording, ending);
    size_t depth = stack_depth(recording, making);
    size_t site = stack_site_depth(recording, making);
    const char *found = NULL;
    bool is_shared = true;
    while (depth-- > site) {
        const struct frame *frame = stack_frame_at(recording, making, depth);
        is_shared = is_shared && ending_depth > 0 &&
                    stack_frame_at(recording, ending, --ending_depth)->function == frame->function;
        const char *name = short_function_name(&analysis->arena, recording->names.items[frame->function]);
        if (name[0] != '\0' && !matches_any(name, "main _start __libc_* start_thread *clone*") &&
            (is_shared || !found))
            found = name;
    }
    return found;
}

const char *first_call_suspect(struct analysis *analysis)
{
    const struct recording *recording = analysis->recording;
    const struct event *ending = NULL;
    for (uint32_t i = 0; i < recording->events.count; i++) {
        const struct event *event = &recording->events.items[i];
        if (ending && (event->operation == OP_CONTEXT_CREATE || event->operation == OP_MODULE_LOAD)) {
            const struct span *range = span_around(recording, event, SPAN_RANGE);
            return range ? recording->names.items[range->name]
                         : shared_function(analysis, ending->stack, event->stack);
        }
        ending = is_ending(event) ? event : ending;
        ending = event_ends_process(recording, i) ? NULL : ending;
    }
    return NULL;
}

const char *recurrence_kind_name(enum recurrence_kind kind)
{
    static const char *const names[] = {"library_unloaded", "context_destroyed", "module_unloaded",
                                        "new_set_up", "allocation"};
    return names[kind];
}
