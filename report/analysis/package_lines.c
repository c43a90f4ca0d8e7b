#include "report/analysis/package_lines.h"

#include "analyzer/findings/loop_plans.h"
#include "analyzer/model/places.h"
#include "report/common/terminal.h"
#include "support/units.h"

enum {
    MOST_LINES_SHOWN = 5
};

struct package_line {
    const struct frame *frame;
    size_t calls;
};

typedef ARRAY(struct package_line) package_line_list;

const char *describe_package_line(struct arena *arena, const struct recording *recording,
                                  const struct frame *frame)
{
    return arena_format(arena, "%s in %s", frame_place(arena, recording, frame),
                        recording->names.items[frame->function]);
}

static void add_calls(package_line_list *lines, const struct frame *frame, size_t calls)
{
    array_each (line, lines) {
        if (frame_place_key(line->frame) == frame_place_key(frame)) {
            line->calls += calls;
            return;
        }
    }
    array_push(lines, (struct package_line){frame, calls});
}

static int compare_calls(const void *left_pointer, const void *right_pointer)
{
    const struct package_line *left = left_pointer;
    const struct package_line *right = right_pointer;
    return left->calls != right->calls ? COMPARE(right->calls, left->calls)
                                       : COMPARE(left->frame, right->frame);
}

static void count_launches_by_path(const struct analysis *analysis, const struct recorded_loop *loop,
                                   size_t *calls)
{
    array_each (event, &loop->events)
        calls[analysis_path_number(analysis, *event)] +=
            analysis_event(analysis, *event)->operation == OP_LAUNCH;
}

static void count_calls_by_path(const struct analysis *analysis, const finding_list *findings, size_t *calls)
{
    if (findings->items[0]->loop) {
        count_launches_by_path(analysis, &findings->items[0]->loop->loop, calls);
        return;
    }
    for (size_t i = 0; i < findings->count; i++)
        calls[findings->items[i]->path - analysis->paths.list.items] = findings->items[i]->affected_calls;
}

static package_line_list list_lines(const struct analysis *analysis, const finding_list *findings)
{
    package_line_list lines = {0};
    size_t *calls = allocate(analysis->paths.list.count, sizeof *calls);
    count_calls_by_path(analysis, findings, calls);
    for (size_t i = 0; i < analysis->paths.list.count; i++) {
        uint32_t stack = analysis->paths.list.items[i].stack;
        const struct frame *frame = calls[i] > 0 ? stack_package_frame(analysis->recording, stack) : NULL;
        if (frame)
            add_calls(&lines, frame, calls[i]);
    }
    free(calls);
    array_sort(&lines, compare_calls);
    return lines;
}

void print_package_lines(FILE *out, struct analysis *analysis, const finding_list *findings)
{
    if (!stack_is_pythons(analysis->recording, findings->items[0]->path->stack))
        return;
    package_line_list lines = list_lines(analysis, findings);
    size_t shown = LESSER(lines.count, MOST_LINES_SHOWN);
    for (size_t i = 0; i < shown; i++)
        print_line(out, "  %-8s %s, %zu call%s", i == 0 ? "made at:" : "",
                   describe_package_line(&analysis->arena, analysis->recording, lines.items[i].frame),
                   lines.items[i].calls, PLURAL(lines.items[i].calls));
    if (lines.count > shown)
        print_line(out, "  %-8s and %zu more line%s", "", lines.count - shown, PLURAL(lines.count - shown));
    array_free(&lines);
}
