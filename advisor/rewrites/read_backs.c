#include "advisor/rewrites/read_backs.h"

#include "advisor/rewrites/library_routines.h"
#include "analyzer/model/calls.h"

enum {
    MOST_BYTES = 256, // as in helpers/kept_graphs.txt
    MOST_SOURCES = 16,
};

// A wait prints what kernels have written, and makes a stream say that it is ready. Pinning the page and
// loading the kernel that writes to it may wait for a kernel that polls.
bool program_can_watch_for_bytes(const struct rewrite_context *context)
{
    array_each (work, &context->usage->works) {
        if (work->effects & EFFECT_DEVICE_OUTPUT && !work->is_unseen)
            return false;
    }
    return !context->usage->polling && !program_find_call(context->flow->program, "cu*StreamQuery*");
}

bool is_read_back(const struct rewrite_context *context, const struct node *call)
{
    const struct analysis *analysis = context->analysis;
    if (!node_calls(call, CALL_COPY) && !routine_gives_number(call))
        return false;
    array_each (path, &analysis->paths.list) {
        if (path->operation == OP_COPY && call_made_path(analysis, call, path) &&
            copy_direction(analysis->recording, analysis_event(analysis, path->events[0])) ==
                DIRECTION_DOWNLOAD)
            return true;
    }
    return false;
}

static uint32_t hash_of_source(const struct recording *recording, const struct event *copy)
{
    for (size_t i = 0; i < copy->touch_count; i++) {
        const struct touch *touch = event_touch(recording, copy, i);
        if (!touch_is_on_host(recording, touch))
            return (uint32_t)hash_pair(touch_address(recording, touch), touch->bytes);
    }
    return 0;
}

bool path_downloads_few_bytes(const struct analysis *analysis, const struct call_path *path)
{
    const struct recording *recording = analysis->recording;
    id_set sources = {0};
    bool is_small = path->operation == OP_COPY;
    for (size_t i = 0; is_small && i < path->count; i++) {
        const struct event *copy = analysis_event(analysis, path->events[i]);
        id_set_add(&sources, hash_of_source(recording, copy));
        is_small = copy_direction(recording, copy) == DIRECTION_DOWNLOAD &&
                   event_bytes(recording, copy) <= MOST_BYTES && sources.count <= MOST_SOURCES &&
                   analysis_timing(analysis, path->events[i]).waits;
    }
    array_free(&sources);
    return is_small;
}

// A header may have launches that only nvcc gets to see.
bool download_can_be_watched(const struct rewrite_context *context, const struct node *copy)
{
    const struct function *function = copy->function;
    array_each (call, &context->flow->program->calls) {
        bool is_near = function->is_included ? (*call)->function == function
                                             : (*call)->function->source == function->source;
        if (is_near && (*call)->flags & NODE_IS_LAUNCH)
            return true;
    }
    return matches_any(function->source->path, "*.cu *.cuh");
}
