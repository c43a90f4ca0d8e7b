#include "analyzer/questions/invocations.h"

#include <fnmatch.h>

#include "analyzer/model/places.h"
#include "support/map.h"
#include "support/text.h"

#define OUTSIDE UINT32_MAX

// An event or a span with a stack. There may be one for every event, so it is small.
struct mark {
    uint32_t index;
    bool is_span;
    bool starts_call;
};

// Where a stack passes through the function.
struct passage {
    uint32_t depth;  // or OUTSIDE
    uint64_t caller; // stands for the frames beyond it
};

struct search {
    const struct recording *recording;
    struct passage *passages; // for each stack
    ARRAY(struct mark) marks; // by thread, and then by time
    size_t level;             // how far inside the function its steps first differ
};

static bool is_named(const char *pattern, const char *name)
{
    return same_string(pattern, name) || fnmatch(pattern, name, 0) == 0;
}

static void find_ranges(const struct recording *recording, const char *name, struct invocations *found)
{
    uint64_t *last_ends_ns = allocate(recording->threads.count, sizeof *last_ends_ns);
    array_each (span, &recording->spans) {
        if (span->kind != SPAN_RANGE || span->start_ns < last_ends_ns[span->thread] ||
            !is_named(name, recording->names.items[span->name]))
            continue;
        array_push(&found->list, (struct invocation){span->thread, span->start_ns, span_end_ns(span)});
        last_ends_ns[span->thread] = span_end_ns(span);
    }
    free(last_ends_ns);
}

static bool *find_functions_frames(const struct recording *recording, const char *name)
{
    struct arena arena = {0};
    bool *is_its = allocate(recording->frames.count, sizeof *is_its);
    const char *in_namespace = arena_format(&arena, "*::%s", name);
    for (size_t i = 0; i < recording->frames.count; i++) {
        const char *full = recording->names.items[recording->frames.items[i].function];
        const char *plain = short_function_name(&arena, full);
        is_its[i] = full[0] != '\0' &&
                    (is_named(name, full) || is_named(name, plain) || is_named(in_namespace, plain));
    }
    arena_free(&arena);
    return is_its;
}

// A recursive function's outermost call counts.
static struct passage find_passage(const struct recording *recording, uint32_t stack, const bool *is_its)
{
    uint64_t caller = 0;
    for (uint32_t depth = (uint32_t)stack_depth(recording, stack); depth-- > 0;) {
        const struct frame *frame = stack_frame_at(recording, stack, depth);
        if (is_its[frame - recording->frames.items])
            return (struct passage){depth, caller};
        caller = hash_pair(caller, frame_place_key(frame));
    }
    return (struct passage){OUTSIDE, 0};
}

static int compare_starts(const void *left, const void *right)
{
    return COMPARE(((const struct invocation *)left)->start_ns, ((const struct invocation *)right)->start_ns);
}

static struct invocation extent_of(const struct recording *recording, const struct mark *mark)
{
    if (mark->is_span) {
        const struct span *span = &recording->spans.items[mark->index];
        return (struct invocation){span->thread, span->start_ns, span_end_ns(span)};
    }
    const struct event *event = &recording->events.items[mark->index];
    return (struct invocation){event->thread, event->start_ns, event_end_ns(event)};
}

static uint32_t stack_of(const struct search *search, const struct mark *mark)
{
    const struct recording *recording = search->recording;
    return mark->is_span ? recording->spans.items[mark->index].stack
                         : recording->events.items[mark->index].stack;
}

static uint32_t driver_name_of(const struct search *search, const struct mark *mark)
{
    return mark->is_span ? 0 : search->recording->events.items[mark->index].driver_name;
}

static int compare_marks(const void *left_pointer, const void *right_pointer, void *recording)
{
    struct invocation left = extent_of(recording, left_pointer);
    struct invocation right = extent_of(recording, right_pointer);
    return left.thread != right.thread ? COMPARE(left.thread, right.thread) : compare_starts(&left, &right);
}

static void collect_marks(struct search *search)
{
    const struct recording *recording = search->recording;
    for (uint32_t i = 0; i < recording->events.count; i++) {
        if (recording->events.items[i].stack != 0)
            array_push(&search->marks, (struct mark){i});
    }
    for (uint32_t i = 0; i < recording->spans.count; i++) {
        if (recording->spans.items[i].stack != 0)
            array_push(&search->marks, (struct mark){i, .is_span = true});
    }
    if (search->marks.count > 1)
        qsort_r(search->marks.items, search->marks.count, sizeof *search->marks.items, compare_marks,
                (void *)recording);
}

// Keeps the marks inside the function. Returns whether one line was seen to call it twice.
static bool keep_runs(struct search *search)
{
    struct map callers = {0};
    uint32_t previous_thread = UINT32_MAX;
    const struct passage *before = &search->passages[0];
    bool has_repeat = false;
    size_t kept = 0;
    for (size_t i = 0; i < search->marks.count; i++) {
        struct mark mark = search->marks.items[i];
        const struct passage *passage = &search->passages[stack_of(search, &mark)];
        uint32_t thread = extent_of(search->recording, &mark).thread;
        mark.starts_call =
            thread != previous_thread || before->depth == OUTSIDE || before->caller != passage->caller;
        previous_thread = thread;
        before = passage;
        if (passage->depth == OUTSIDE)
            continue;
        search->marks.items[kept++] = mark;
        uint64_t key = hash_pair(passage->caller, thread);
        has_repeat = has_repeat || (mark.starts_call && map_get(&callers, key));
        map_put(&callers, key, 1);
    }
    search->marks.count = kept;
    map_free(&callers);
    return has_repeat;
}

// The line at the search's level, or else the address. 0 if the stack does not go that far.
static uint64_t position_of(const struct search *search, const struct mark *mark)
{
    size_t depth = search->passages[stack_of(search, mark)].depth;
    if (depth < search->level)
        return 0;
    const struct frame *frame =
        stack_frame_at(search->recording, stack_of(search, mark), depth - search->level);
    return frame->line > 0 ? frame->line : frame->offset + 1;
}

// False if all marks come from one place.
static bool find_level(struct search *search)
{
    const struct mark *first = search->marks.items;
    size_t depth = search->passages[stack_of(search, first)].depth;
    size_t site = stack_site_depth(search->recording, stack_of(search, first));
    size_t innermost = site <= depth ? site : stack_first_shown(search->recording, stack_of(search, first));
    for (search->level = 0; search->level + innermost <= depth; search->level++) {
        array_each (mark, &search->marks) {
            if (position_of(search, mark) != position_of(search, first))
                return true;
        }
    }
    return false;
}

// Only a jump back from where the function ends can be its next call. Others are its own loops.
static bool *find_jumps_from_the_end(const struct search *search)
{
    const struct mark *marks = search->marks.items;
    bool *is_jump = allocate(search->marks.count, sizeof *is_jump);
    uint64_t end = 0;
    for (size_t i = search->marks.count; i-- > 0;) {
        if (i + 1 == search->marks.count || marks[i + 1].starts_call)
            end = position_of(search, &marks[i]);
        uint64_t from = marks[i].starts_call ? 0 : position_of(search, &marks[i - 1]);
        is_jump[i] = from >= end && position_of(search, &marks[i]) < from;
    }
    return is_jump;
}

// Returns whether it found more calls.
static bool split_where_lines_start_over(struct search *search)
{
    struct mark *marks = search->marks.items;
    bool *is_jump = find_jumps_from_the_end(search);
    uint64_t beginning = UINT64_MAX;
    for (size_t i = 1; i < search->marks.count; i++) {
        if (is_jump[i] || marks[i].starts_call)
            beginning = LESSER(beginning, position_of(search, &marks[i]));
    }
    bool has_split = false;
    for (size_t i = 1; i < search->marks.count; i++) {
        if (is_jump[i] && position_of(search, &marks[i]) == beginning) {
            marks[i].starts_call = true;
            has_split = true;
        }
    }
    free(is_jump);
    return has_split;
}

// One line may make several driver calls the first time, and ends with the same one each time.
static bool split_after_each_call(struct search *search)
{
    struct mark *marks = search->marks.items;
    bool has_split = false;
    for (size_t i = 1; i < search->marks.count; i++) {
        if (!marks[i].starts_call &&
            driver_name_of(search, &marks[i - 1]) == driver_name_of(search, array_last(&search->marks))) {
            marks[i].starts_call = true;
            has_split = true;
        }
    }
    return has_split;
}

static void join_marks(const struct search *search, struct invocations *found)
{
    array_each (mark, &search->marks) {
        struct invocation extent = extent_of(search->recording, mark);
        struct invocation *last = found->list.count > 0 ? array_last(&found->list) : NULL;
        bool is_inside_last = last && last->thread == extent.thread && extent.start_ns < last->end_ns;
        if (!last || (mark->starts_call && !is_inside_last))
            array_push(&found->list, extent);
        else
            last->end_ns = GREATER(last->end_ns, extent.end_ns);
    }
    array_sort(&found->list, compare_starts);
}

static void find_calls(const struct recording *recording, const char *name, struct invocations *found)
{
    struct search search = {recording, allocate(recording->stacks.count, sizeof *search.passages)};
    bool *is_its = find_functions_frames(recording, name);
    for (uint32_t stack = 0; stack < recording->stacks.count; stack++)
        search.passages[stack] = find_passage(recording, stack, is_its);
    free(is_its);
    collect_marks(&search);
    found->basis = BASIS_STACKS;
    if (!keep_runs(&search) && search.marks.count > 0 &&
        (find_level(&search) ? split_where_lines_start_over(&search) : split_after_each_call(&search)))
        found->basis = BASIS_PATTERN;
    join_marks(&search, found);
    array_free(&search.marks);
    free(search.passages);
}

struct invocations invocations_find(const struct recording *recording, const char *name)
{
    struct invocations found = {.basis = BASIS_RANGE};
    find_ranges(recording, name, &found);
    if (found.list.count == 0)
        find_calls(recording, name, &found);
    return found;
}
