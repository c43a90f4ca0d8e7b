// The runtime's functions for streams, events, waits and graphs.
#include "calls.h"

cudaError_t cudaDeviceSynchronize(void)
{
    return RUNTIME_CALL(cudaDeviceSynchronize, cuCtxSynchronize());
}

cudaError_t cudaStreamCreate(cudaStream_t *stream)
{
    return RUNTIME_CALL(cudaStreamCreate, cuStreamCreate(stream, CU_STREAM_DEFAULT));
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags)
{
    return RUNTIME_CALL(cudaStreamCreateWithFlags, cuStreamCreate(stream, flags));
}

cudaError_t cudaStreamDestroy(cudaStream_t stream)
{
    return RUNTIME_CALL(cudaStreamDestroy, cuStreamDestroy(stream));
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream)
{
    return RUNTIME_CALL(cudaStreamSynchronize, AS_BUILT(cuStreamSynchronize, _ptsz)(stream));
}

cudaError_t cudaStreamQuery(cudaStream_t stream)
{
    return RUNTIME_CALL(cudaStreamQuery, AS_BUILT(cuStreamQuery, _ptsz)(stream));
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags)
{
    return RUNTIME_CALL(cudaStreamWaitEvent, AS_BUILT(cuStreamWaitEvent, _ptsz)(stream, event, flags));
}

cudaError_t cudaEventCreate(cudaEvent_t *event)
{
    return RUNTIME_CALL(cudaEventCreate, cuEventCreate(event, CU_EVENT_DEFAULT));
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags)
{
    return RUNTIME_CALL(cudaEventCreateWithFlags, cuEventCreate(event, flags));
}

cudaError_t cudaEventDestroy(cudaEvent_t event)
{
    return RUNTIME_CALL(cudaEventDestroy, cuEventDestroy(event));
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream)
{
    return RUNTIME_CALL(cudaEventRecord, AS_BUILT(cuEventRecord, _ptsz)(event, stream));
}

cudaError_t cudaEventSynchronize(cudaEvent_t event)
{
    return RUNTIME_CALL(cudaEventSynchronize, cuEventSynchronize(event));
}

cudaError_t cudaEventQuery(cudaEvent_t event)
{
    return RUNTIME_CALL(cudaEventQuery, cuEventQuery(event));
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, enum cudaStreamCaptureMode mode)
{
    return RUNTIME_CALL(cudaStreamBeginCapture, cuStreamBeginCapture(stream, (CUstreamCaptureMode)mode));
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *graph)
{
    return RUNTIME_CALL(cudaStreamEndCapture, cuStreamEndCapture(stream, graph));
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, enum cudaStreamCaptureStatus *status)
{
    return RUNTIME_CALL(cudaStreamIsCapturing, cuStreamIsCapturing(stream, (CUstreamCaptureStatus *)status));
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *instance, cudaGraph_t graph, unsigned long long flags)
{
    return RUNTIME_CALL(cudaGraphInstantiate, cuGraphInstantiateWithFlags(instance, graph, flags));
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t instance, cudaStream_t stream)
{
    return RUNTIME_CALL(cudaGraphLaunch, AS_BUILT(cuGraphLaunch, _ptsz)(instance, stream));
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t instance, cudaGraph_t graph,
                                cudaGraphExecUpdateResultInfo *outcome)
{
    return RUNTIME_CALL(cudaGraphExecUpdate, cuGraphExecUpdate(instance, graph, NULL));
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph)
{
    return RUNTIME_CALL(cudaGraphDestroy, cuGraphDestroy(graph));
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t instance)
{
    return RUNTIME_CALL(cudaGraphExecDestroy, cuGraphExecDestroy(instance));
}
