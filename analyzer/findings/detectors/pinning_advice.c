#include "analyzer/findings/detectors/pinning_advice.h"

#include "analyzer/findings/detectors/detectors.h"
#include "support/text.h"

#define CUDAS_LIBRARIES "thrust::* cub::* cublas* cusparse* cusolver* cufft* curand* cudnn* nccl* npp* libcu*"
// Those of their functions that copy from or to the caller's buffer.
#define LIBRARY_COPIES "thrust::*copy* thrust::*vector*::* cublas[GS]etVector* cublas[GS]etMatrix*"

// A library's smaller copies are its results and parameters.
enum {
    LEAST_CALLERS_BYTES = 16 << 10
};

bool copy_can_be_pinned(struct analysis *analysis, uint32_t copy)
{
    const char *library = library_call_of(analysis, copy);
    return !library ||
           (event_bytes(analysis->recording, analysis_event(analysis, copy)) >= LEAST_CALLERS_BYTES &&
            (matches_any(library, LIBRARY_COPIES) || !matches_any(library, CUDAS_LIBRARIES)));
}

static const char *name_buffers(struct analysis *analysis, const change_list *copies)
{
    const struct recording *recording = analysis->recording;
    id_array events = {0};
    uint64_t largest = 0;
    array_each (change, copies) {
        if (event_process(recording, change->event) != event_process(recording, copies->items[0].event))
            break;
        array_push(&events, change->event);
        largest = GREATER(largest, copy_host_side(recording, analysis_event(analysis, change->event))->bytes);
    }
    uint64_t total = host_buffer_bytes(recording, &events);
    array_free(&events);
    return total > largest
               ? arena_format(&analysis->arena, "the host's buffers (up to %s each)", SIZE(largest))
               : arena_format(&analysis->arena, "the host's buffer (%s)", SIZE(largest));
}

// The driver has always taken a pageable upload's bytes when the call returns, so nothing shows a reuse.
static const char *name_wait(struct analysis *analysis, const change_list *copies)
{
    const struct event *first = analysis_event(analysis, copies->items[0].event);
    if (first->flags & EVENT_BLOCKING)
        return "";
    if (copy_direction(analysis->recording, first) == DIRECTION_UPLOAD)
        return ". The copy then reads the buffer after the call has returned: call cudaStreamSynchronize on "
               "its "
               "stream before the host changes or frees the buffer";
    array_each (change, copies) {
        if (analysis_wait(analysis, change->event)->state == VERDICT_NEEDED)
            return arena_format(
                &analysis->arena,
                ". The copy then no longer blocks: add a cudaStreamSynchronize on its stream after "
                "it, as %s",
                explain_wait(analysis, change->event));
    }
    return ". The copy then no longer blocks: call cudaStreamSynchronize on its stream before the host uses "
           "the "
           "buffer, unless a wait lies between them already";
}

const char *advise_pinning(struct analysis *analysis, const change_list *copies)
{
    const char *library = library_call_of(analysis, copies->items[0].event);
    const char *buffers = name_buffers(analysis, copies);
    if (!library)
        return arena_format(&analysis->arena, "allocate %s once, with cudaMallocHost%s", buffers,
                            name_wait(analysis, copies));
    return arena_format(&analysis->arena, "if you give %s %s, keep that in pinned memory%s", library, buffers,
                        matches_any(library, "*Async*") ? name_wait(analysis, copies) : "");
}
