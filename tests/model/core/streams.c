#include "streams.h"

#include <stdlib.h>

#include "graphs.h"
#include "scheduler.h"
#include "settings.h"

struct CUstream_st {
    bool exists;
    bool is_blocking;
    bool is_spoiled; // its capture
    struct frontier work;
    CUgraph capture;
};

// A destroyed one stays, so that its use can be refused.
struct CUevent_st {
    bool exists;
    struct frontier work;
};

static struct CUstream_st streams[MOST_STREAMS] = {{.exists = true, .is_blocking = true}};
static struct CUstream_st *const legacy = &streams[0];
static _Thread_local CUstream threads_own;
static unsigned open_captures;

// A stream that takes a destroyed one's queue goes on counting there.
CUresult stream_create(CUstream *handle, unsigned flags)
{
    for (unsigned i = 0; i < MOST_STREAMS; i++) {
        if (streams[i].exists || !scheduler_is_idle(i))
            continue;
        streams[i].exists = true;
        streams[i].is_blocking = !(flags & CU_STREAM_NON_BLOCKING);
        *handle = &streams[i];
        return CUDA_SUCCESS;
    }
    give_up("too many streams have work");
}

// NULL for a stream that does not exist.
static CUstream find(CUstream handle)
{
    if (handle == NULL || handle == CU_STREAM_LEGACY)
        return legacy;
    if (handle == CU_STREAM_PER_THREAD && !threads_own)
        stream_create(&threads_own, CU_STREAM_DEFAULT);
    if (handle == CU_STREAM_PER_THREAD)
        return threads_own;
    return handle > streams && handle < streams + MOST_STREAMS && handle->exists ? handle : NULL;
}

CUresult stream_destroy(CUstream handle)
{
    if (!handle || find(handle) != handle)
        return CUDA_ERROR_INVALID_HANDLE;
    handle->exists = false;
    return CUDA_SUCCESS;
}

CUresult stream_get_flags(CUstream handle, unsigned *flags)
{
    CUstream stream = find(handle);
    if (!stream)
        return CUDA_ERROR_INVALID_HANDLE;
    *flags = stream->is_blocking ? CU_STREAM_DEFAULT : CU_STREAM_NON_BLOCKING;
    return CUDA_SUCCESS;
}

// What a wait for the stream covers. Only new work in a blocking stream comes after the legacy stream's.
static struct frontier work_of(CUstream stream)
{
    struct frontier frontier = stream->work;
    for (unsigned i = 0; stream == legacy && i < MOST_STREAMS; i++) {
        if (streams[i].is_blocking && !scheduler_is_idle(i))
            frontier_join(&frontier, &streams[i].work);
    }
    return frontier;
}

CUresult stream_add(CUstream handle, struct work *work)
{
    CUstream stream = find(handle);
    if (!stream) {
        free(work);
        return CUDA_ERROR_INVALID_HANDLE;
    }
    if (stream->capture) {
        graph_add_node(stream->capture, work);
        return stream->is_spoiled ? CUDA_ERROR_STREAM_CAPTURE_INVALIDATED : CUDA_SUCCESS;
    }
    struct frontier earlier = work_of(stream);
    frontier_join(&work->after, &earlier);
    if (stream->is_blocking)
        frontier_join(&work->after, &legacy->work);
    stream->work = scheduler_add((unsigned)(stream - streams), work);
    return CUDA_SUCCESS;
}

static CUresult ask_about(CUstream handle, CUresult (*ask)(const struct frontier *frontier))
{
    CUstream stream = find(handle);
    if (!stream)
        return CUDA_ERROR_INVALID_HANDLE;
    struct frontier frontier = work_of(stream);
    return stream->capture ? CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED : ask(&frontier);
}

CUresult stream_wait(CUstream handle)
{
    return ask_about(handle, scheduler_wait);
}

CUresult stream_query(CUstream handle)
{
    return ask_about(handle, scheduler_query);
}

struct frontier streams_all_work(void)
{
    struct frontier frontier = {0};
    for (unsigned i = 0; i < MOST_STREAMS; i++) {
        if (!scheduler_is_idle(i))
            frontier_join(&frontier, &streams[i].work);
    }
    return frontier;
}

CUresult streams_wait_for_all(void)
{
    struct frontier frontier = streams_all_work();
    return open_captures > 0 ? CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED : scheduler_wait(&frontier);
}

void streams_destroy_all(void)
{
    for (CUstream stream = legacy + 1; stream < streams + MOST_STREAMS; stream++)
        stream->exists = false;
    threads_own = NULL;
}

CUresult event_create(CUevent *event)
{
    *event = calloc(1, sizeof **event);
    if (!*event)
        return CUDA_ERROR_OUT_OF_MEMORY;
    (*event)->exists = true;
    return CUDA_SUCCESS;
}

static bool event_exists(CUevent event)
{
    return event && event->exists;
}

CUresult event_destroy(CUevent event)
{
    if (!event_exists(event))
        return CUDA_ERROR_INVALID_HANDLE;
    event->exists = false;
    return CUDA_SUCCESS;
}

CUresult event_record(CUevent event, CUstream handle)
{
    if (!event_exists(event) || !find(handle))
        return CUDA_ERROR_INVALID_HANDLE;
    if (capture_is_open(handle))
        give_up("an event is recorded during a capture");
    CUresult status = stream_add(handle, work_new(WORK_MARKER, NULL, 0));
    event->work = find(handle)->work;
    return status;
}

CUresult event_join(CUevent event, CUstream handle)
{
    if (!event_exists(event))
        return CUDA_ERROR_INVALID_HANDLE;
    struct work *marker = work_new(WORK_MARKER, NULL, 0);
    marker->after = event->work;
    return stream_add(handle, marker);
}

CUresult event_wait(CUevent event)
{
    return event_exists(event) ? scheduler_wait(&event->work) : CUDA_ERROR_INVALID_HANDLE;
}

CUresult event_query(CUevent event)
{
    return event_exists(event) ? scheduler_query(&event->work) : CUDA_ERROR_INVALID_HANDLE;
}

CUresult capture_begin(CUstream handle)
{
    CUstream stream = find(handle);
    if (!stream || stream == legacy || stream->capture)
        return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
    stream->capture = graph_new();
    stream->is_spoiled = false;
    open_captures++;
    return CUDA_SUCCESS;
}

CUresult capture_end(CUstream handle, CUgraph *graph)
{
    if (!capture_is_open(handle))
        return CUDA_ERROR_ILLEGAL_STATE;
    *graph = find(handle)->capture;
    find(handle)->capture = NULL;
    open_captures--;
    if (!find(handle)->is_spoiled)
        return CUDA_SUCCESS;
    graph_destroy(*graph);
    *graph = NULL;
    return CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
}

bool capture_is_open(CUstream handle)
{
    return find(handle) && find(handle)->capture;
}

void capture_spoil(CUstream handle)
{
    if (capture_is_open(handle))
        find(handle)->is_spoiled = true;
}
