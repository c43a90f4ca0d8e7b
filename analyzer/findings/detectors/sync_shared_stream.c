// The path that was held up longest has the finding for all threads. The other waits only join its group.
#include "analyzer/findings/detectors/detectors.h"

#include "analyzer/findings/shared_stream.h"

static const char *advise(struct analysis *analysis, const struct thread_hazards *hazards)
{
    const char *advice =
        "give each thread its own stream: name cudaStreamPerThread in its calls, or build with "
        "nvcc's --default-stream per-thread";
    if (hazards->sharing == SHARING_NONE)
        return advice;
    return arena_format(&analysis->arena, "%s. First see that no thread relies on another's work, as %s",
                        advice, hazards->reason);
}

static bool detect(struct analysis *analysis, const struct call_path *path, struct finding *finding)
{
    if (!analysis->shared_stream)
        analysis->shared_stream = shared_stream_find(analysis);
    const struct shared_stream *shared = analysis->shared_stream;
    if (!shared->lead || shared->fates[path - analysis->paths.list.items] != PATH_MOVES)
        return false;
    if (path == shared->lead)
        shared_stream_add_changes(analysis, shared->fates, &finding->changes);
    else if (event_awaited_work(analysis->recording, analysis_event(analysis, path->events[0])) ==
             AWAITS_NOTHING)
        return false;
    finding->affected_calls = path->count;
    finding->evidence = arena_format(&analysis->arena,
                                     "threads share the default stream, in which %zu of %zu kernels, copies "
                                     "and memsets were queued behind another thread's",
                                     shared->queued_count, shared->work_count);
    finding->advice = advise(analysis, &shared->hazards);
    finding->grouping_stack = shared->lead->stack;
    finding->is_rough = true;
    return true;
}

const struct detector sync_shared_stream = {"sync.shared_stream", "threads that wait for each other's work",
                                            detect};
