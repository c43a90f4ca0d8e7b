#include "report/trace/trace_marks.h"

#include <limits.h>
#include <string.h>

struct marked_calls {
    const struct finding *finding;
    unsigned char *bits; // for each call of its path
    struct marked_calls *next;
};

// The path's count if the event is none of its calls.
static size_t position_in_path(const struct call_path *path, uint32_t event)
{
    const id_array events = {(uint32_t *)path->events, path->count};
    size_t position = count_ids_below(&events, event);
    return position < path->count && path->events[position] == event ? position : path->count;
}

static bool is_marked(const struct marked_calls *calls, size_t position)
{
    return calls->bits[position / CHAR_BIT] >> position % CHAR_BIT & 1;
}

static unsigned char *mark_calls(struct arena *arena, const struct finding *finding)
{
    size_t bytes = finding->path->count / CHAR_BIT + 1;
    unsigned char *bits = arena_allocate(arena, bytes, 1);
    bool changes_a_call = false;
    array_each (change, &finding->changes) {
        size_t position = position_in_path(finding->path, change->event);
        if (position == finding->path->count)
            continue;
        bits[position / CHAR_BIT] |= 1U << position % CHAR_BIT;
        changes_a_call = true;
    }
    if (!changes_a_call)
        memset(bits, UCHAR_MAX, bytes);
    return bits;
}

static struct marked_calls **list_of(const struct trace_marks *marks, const struct call_path *path)
{
    return &marks->of_path[path - marks->analysis->paths.list.items];
}

void trace_marks_init(struct trace_marks *marks, const struct analysis *analysis)
{
    *marks = (struct trace_marks){.analysis = analysis};
    marks->of_path = arena_allocate(&marks->arena, analysis->paths.list.count, sizeof *marks->of_path);
    for (size_t i = analysis->findings.count; i-- > 0;) {
        const struct finding *finding = &analysis->findings.items[i];
        struct marked_calls **list = list_of(marks, finding->path);
        struct marked_calls *calls = arena_allocate(&marks->arena, 1, sizeof *calls);
        *calls = (struct marked_calls){finding, mark_calls(&marks->arena, finding), *list};
        *list = calls;
    }
}

void trace_marks_free(struct trace_marks *marks)
{
    arena_free(&marks->arena);
}

void trace_marks_append(const struct trace_marks *marks, uint32_t event, struct text *name)
{
    const struct call_path *path = analysis_path_of(marks->analysis, event);
    for (const struct marked_calls *calls = *list_of(marks, path); calls; calls = calls->next) {
        if (is_marked(calls, position_in_path(path, event)))
            text_format(name, " [%s %s]", calls->finding->detector->kind, calls->finding->id);
    }
}

uint32_t trace_marks_first_call(const struct trace_marks *marks, const struct finding *finding)
{
    const struct marked_calls *calls = *list_of(marks, finding->path);
    while (calls->finding != finding)
        calls = calls->next;
    size_t position = 0;
    while (!is_marked(calls, position))
        position++;
    return finding->path->events[position];
}
