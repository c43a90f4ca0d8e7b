// The driver's functions for streams, events, waits and graphs.
#include "../core/streams.h"
#include "../core/clock.h"
#include "../core/device.h"
#include "../core/graphs.h"
#include "tracing.h"

static CUresult create_slowly(CUstream *stream, unsigned flags)
{
    clock_spend(ALLOCATE_NS);
    return stream_create(stream, flags);
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags)
{
    return DRIVER_CALL(cuStreamCreate, create_slowly(stream, flags), stream, flags);
}

CUresult cuStreamDestroy_v2(CUstream stream)
{
    return DRIVER_CALL(cuStreamDestroy_v2, stream_destroy(stream), stream);
}

CUresult cuStreamGetFlags(CUstream stream, unsigned *flags)
{
    return DRIVER_CALL(cuStreamGetFlags, stream_get_flags(or_default(stream), flags), stream, flags);
}

CUresult cuCtxSynchronize(void)
{
    struct traced_call call;
    driver_enter(&call, TRACED_FUNCTION(cuCtxSynchronize), NULL);
    return driver_leave(&call, streams_wait_for_all());
}

CUresult cuStreamSynchronize(CUstream stream)
{
    return DRIVER_CALL(cuStreamSynchronize, stream_wait(or_default(stream)), stream);
}

CUresult cuStreamQuery(CUstream stream)
{
    return DRIVER_CALL(cuStreamQuery, stream_query(or_default(stream)), stream);
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags)
{
    return DRIVER_CALL(cuStreamWaitEvent, event_join(event, or_default(stream)), stream, event, flags);
}

CUresult cuEventCreate(CUevent *event, unsigned flags)
{
    return DRIVER_CALL(cuEventCreate, event_create(event), event, flags);
}

CUresult cuEventDestroy_v2(CUevent event)
{
    return DRIVER_CALL(cuEventDestroy_v2, event_destroy(event), event);
}

CUresult cuEventRecord(CUevent event, CUstream stream)
{
    return DRIVER_CALL(cuEventRecord, event_record(event, or_default(stream)), event, stream);
}

CUresult cuEventSynchronize(CUevent event)
{
    return DRIVER_CALL(cuEventSynchronize, event_wait(event), event);
}

CUresult cuEventQuery(CUevent event)
{
    return DRIVER_CALL(cuEventQuery, event_query(event), event);
}

CUresult cuStreamBeginCapture_v2(CUstream stream, CUstreamCaptureMode mode)
{
    return DRIVER_CALL(cuStreamBeginCapture_v2, capture_begin(or_default(stream)), stream, mode);
}

CUresult cuStreamEndCapture(CUstream stream, CUgraph *graph)
{
    return DRIVER_CALL(cuStreamEndCapture, capture_end(or_default(stream), graph), stream, graph);
}

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus *status)
{
    device_lock();
    *status =
        capture_is_open(or_default(stream)) ? CU_STREAM_CAPTURE_STATUS_ACTIVE : CU_STREAM_CAPTURE_STATUS_NONE;
    device_unlock();
    return CUDA_SUCCESS;
}

CUresult cuGraphCreate(CUgraph *graph, unsigned flags)
{
    *graph = graph_new();
    return CUDA_SUCCESS;
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec *instance, CUgraph graph, unsigned long long flags)
{
    *instance = (CUgraphExec)graph_copy(graph);
    return DRIVER_CALL(cuGraphInstantiateWithFlags, CUDA_SUCCESS, instance, graph, flags);
}

CUresult cuGraphExecUpdate_v2(CUgraphExec instance, CUgraph graph, CUgraphExecUpdateResultInfo *outcome)
{
    return DRIVER_CALL(cuGraphExecUpdate_v2, graph_update((CUgraph)instance, graph), instance, graph,
                       outcome);
}

CUresult cuGraphDestroy(CUgraph graph)
{
    graph_destroy(graph);
    return CUDA_SUCCESS;
}

CUresult cuGraphExecDestroy(CUgraphExec instance)
{
    return instance ? cuGraphDestroy((CUgraph)instance) : CUDA_ERROR_INVALID_VALUE;
}

static CUresult launch_graph(CUgraph graph, CUstream stream)
{
    CUresult status = CUDA_SUCCESS;
    for (const struct work *node = graph->first; node && status == CUDA_SUCCESS; node = node->next)
        status = stream_add(stream, work_copy(node));
    return status;
}

CUresult cuGraphLaunch(CUgraphExec instance, CUstream stream)
{
    return DRIVER_CALL(cuGraphLaunch, launch_graph((CUgraph)instance, or_default(stream)), instance, stream);
}

PER_THREAD_NAME(cuStreamSynchronize, _ptsz);
PER_THREAD_NAME(cuStreamQuery, _ptsz);
PER_THREAD_NAME(cuStreamWaitEvent, _ptsz);
PER_THREAD_NAME(cuEventRecord, _ptsz);
PER_THREAD_NAME(cuGraphLaunch, _ptsz);
