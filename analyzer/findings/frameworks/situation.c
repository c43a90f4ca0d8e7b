#include "analyzer/findings/frameworks/situation.h"

#include "analyzer/findings/loop_plans.h"
#include "analyzer/model/calls.h"
#include "analyzer/model/places.h"
#include "support/text.h"

enum {
    LARGEST_SMALL_COPY_BYTES = 4096,
    LOOK_BACK_EVENTS = 256,
};

// A path's first call is often unlike the others.
static uint32_t typical_call(const struct analysis *analysis, const struct finding *finding)
{
    for (size_t i = finding->changes.count / 2; i < finding->changes.count; i++) {
        if (analysis_path_of(analysis, finding->changes.items[i].event) == finding->path)
            return finding->changes.items[i].event;
    }
    return finding->path->events[finding->path->count / 2];
}

// The latest such call up to this one, since its thread came to the line. NULL if there is none.
static const struct event *latest_of_line(const struct analysis *analysis, uint32_t index,
                                          enum operation operation)
{
    const struct event *last = analysis_event(analysis, index);
    for (uint32_t back = 0; back <= LESSER(index, LOOK_BACK_EVENTS); back++) {
        const struct event *event = analysis_event(analysis, index - back);
        if (event->thread != last->thread || !event_is_call(event))
            continue;
        if (analysis_site_key(analysis, event->stack) != analysis_site_key(analysis, last->stack))
            return NULL;
        if (event->operation == operation)
            return event;
    }
    return NULL;
}

static const char *describe_copy(const struct recording *recording, const struct event *copy)
{
    if (!copy)
        return "none";
    bool is_small = event_bytes(recording, copy) <= LARGEST_SMALL_COPY_BYTES;
    switch (copy_direction(recording, copy)) {
    case DIRECTION_UPLOAD:
        return is_small ? "small-upload" : "upload";
    case DIRECTION_DOWNLOAD:
        return is_small ? "small-download" : "download";
    default:
        return "other";
    }
}

static const char *kernel_name(const struct recording *recording, const struct event *launch)
{
    if (!launch || launch->work_count == 0)
        return "";
    return recording->names.items[recording->works.items[launch->first_work].name];
}

struct situation situation_of(const struct analysis *analysis, const struct finding *finding)
{
    const struct recording *recording = analysis->recording;
    uint32_t call = typical_call(analysis, finding);
    return (struct situation){
        .analysis = analysis,
        .finding = finding,
        .copy = describe_copy(recording, latest_of_line(analysis, call, OP_COPY)),
        .kernel = kernel_name(recording, latest_of_line(analysis, call, OP_LAUNCH)),
    };
}

// The user's own functions may have any name, so they do not count.
static bool stack_has_frame(const struct recording *recording, uint32_t stack, const char *patterns)
{
    for (size_t depth = 0; depth < stack_depth(recording, stack); depth++) {
        const struct frame *frame = stack_frame_at(recording, stack, depth);
        const char *path = frame_path_in_packages(recording, frame);
        if (stack_frame_is_users(recording, stack, depth))
            return false;
        if (matches_any(recording->names.items[frame->function], patterns) ||
            (path && matches_any(path, patterns)))
            return true;
    }
    return false;
}

// All findings of a loop have one fix, so any of its launches speaks for them.
static bool has_frame(const struct situation *situation, const char *patterns)
{
    const struct analysis *analysis = situation->analysis;
    const struct loop_plan *plan = situation->finding->loop;
    if (!plan)
        return stack_has_frame(analysis->recording, situation->finding->path->stack, patterns);
    array_each (number, &plan->loop.launch_paths) {
        if (stack_has_frame(analysis->recording, analysis->paths.list.items[*number].stack, patterns))
            return true;
    }
    return false;
}

bool situation_fits(const struct situation *situation, const struct advice_row *row)
{
    return matches_any(situation->finding->detector->kind, row->kinds) &&
           (!row->copies || matches_any(situation->copy, row->copies)) &&
           (!row->kernels || matches_any(situation->kernel, row->kernels)) &&
           (!row->frames || has_frame(situation, row->frames));
}
