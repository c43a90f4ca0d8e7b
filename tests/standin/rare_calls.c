// Scenarios with driver functions that the stand-in only reports.
#include <cupti.h>

#include "reported_calls.h"

enum {
    LAUNCH_COMPLETION_EVENT = 12
};

static void launch_with(CUlaunchAttribute attribute)
{
    CUlaunchConfig config = {.attrs = &attribute, .numAttrs = 1};
    CALL(cuLaunchKernelEx, WORD(&config), 0, 0, 0);
}

SCENARIO(prefetches)
{
    CALL(cuMemPrefetchAsync, on_device, BYTES, 0, STREAM);
    CALL(cuMemPrefetchAsync_v2, on_device, BYTES, 0, 0, STREAM);
    REQUIRE(cuStreamSynchronize((CUstream)STREAM) == CUDA_SUCCESS); //! needless
    finish();
}

SCENARIO(batches)
{
    size_t bytes = BYTES;
    size_t first = 0;
    int attributes[6] = {IN_STREAM_ORDER};
    CALL(cuMemcpyBatchAsync, WORD(&pinned), WORD(&on_device), WORD(&bytes), 1, WORD(attributes), WORD(&first),
         1, 0, STREAM);
    REQUIRE(cuStreamSynchronize((CUstream)STREAM) == CUDA_SUCCESS); //! needed host_read
    sink = pinned[0];
    CALL(cuMemcpyBatchAsync_v2, WORD(&pinned), WORD(&on_device), WORD(&bytes), 1, WORD(attributes),
         WORD(&first), 1, STREAM);
    REQUIRE(cuStreamSynchronize((CUstream)STREAM) == CUDA_SUCCESS); //! needless
    CALL(cuMemcpyBatchAsync_v2, WORD(&pinned), WORD(&on_device), WORD(&bytes), 1, WORD(attributes),
         WORD(&first), 1, STREAM);
    REQUIRE(cuStreamSynchronize((CUstream)STREAM) == CUDA_SUCCESS); //! needed stream_order
    attributes[0] = IN_ANY_ORDER;
    CALL(cuMemcpyBatchAsync_v2, WORD(&on_device), WORD(&pinned), WORD(&bytes), 1, WORD(attributes),
         WORD(&first), 1, STREAM);
    REQUIRE(cuCtxSynchronize() == CUDA_SUCCESS);
    finish();
}

static void upload_into_new_buffer(const char *source)
{
    CUdeviceptr buffer;
    REQUIRE(cuMemAlloc(&buffer, BYTES) == CUDA_SUCCESS);
    REQUIRE(cuMemcpyHtoD(buffer, source, BYTES) == CUDA_SUCCESS);
    use(buffer);
    REQUIRE(cuMemFree(buffer) == CUDA_SUCCESS);
}

// The byte that changes is not among the sampled ones.
SCENARIO(uploads_into_new_buffers)
{
    static char constant[BYTES];
    static char alternating[BYTES];
    for (int round = 0; round < 100; round++) {
        upload_into_new_buffer(constant);
        alternating[40] = (char)(round % 2);
        upload_into_new_buffer(alternating);
    }
}

SCENARIO(dependent_launches)
{
    CUlaunchAttribute overlap = {.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION};
    launch_store(on_device, 1);
    REQUIRE(cuCtxSynchronize() == CUDA_SUCCESS); //! needless
    launch_with(overlap);
    REQUIRE(cuCtxSynchronize() == CUDA_SUCCESS); //! needed stream_order
    overlap.value.programmaticStreamSerializationAllowed = 1;
    launch_with(overlap);
    finish();
}

SCENARIO(events_of_launches)
{
    CUevent triggered = new_event(0);
    CUevent started = new_event(1);
    launch_with((CUlaunchAttribute){.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT,
                                    .value.programmaticEvent.event = triggered});
    REQUIRE(cuEventSynchronize(triggered) == CUDA_SUCCESS); //! unknown unknown_call
    REQUIRE(cuEventSynchronize(started) == CUDA_SUCCESS);   //! needless
    launch_with((CUlaunchAttribute){.id = (CUlaunchAttributeID)LAUNCH_COMPLETION_EVENT,
                                    .value.programmaticEvent.event = started});
    REQUIRE(cuEventSynchronize(started) == CUDA_SUCCESS); //! unknown unknown_call
    finish();
}

static uintptr_t node_that_records(CUevent event)
{
    static uint64_t node[32] = {CU_GRAPH_NODE_TYPE_EVENT_RECORD};
    node[2] = WORD(event);
    return WORD(node);
}

SCENARIO(events_of_graph_nodes)
{
    CALL(cuGraphAddNode, 0, 0, 0, 0, node_that_records(new_event(0)));
    CALL(cuGraphAddNode_v2, 0, 0, 0, 0, 0, node_that_records(new_event(1)));
    CALL(cuGraphNodeSetParams, 0, node_that_records(new_event(2)));
    CALL(cuGraphExecNodeSetParams, 0, 0, node_that_records(new_event(3)));
    CALL(cuGraphLaunch, 0, STREAM);
    REQUIRE(cuEventSynchronize(STANDIN_EVENT(0)) == CUDA_SUCCESS); //! unknown graph_event
    REQUIRE(cuEventSynchronize(STANDIN_EVENT(1)) == CUDA_SUCCESS); //! unknown graph_event
    REQUIRE(cuEventSynchronize(STANDIN_EVENT(2)) == CUDA_SUCCESS); //! unknown graph_event
    REQUIRE(cuEventSynchronize(STANDIN_EVENT(3)) == CUDA_SUCCESS); //! unknown graph_event
    finish();
}

SCENARIO(unknown_call_in_a_capture)
{
    CALL(cuStreamBeginCaptureToGraph, WORD(STANDIN_CAPTURING_STREAM), 0, 0, 0, 0, 0);
    CALL(cuWorkOfTheFuture, WORD(STANDIN_CAPTURING_STREAM));
    CALL(cuStreamEndCapture, WORD(STANDIN_CAPTURING_STREAM), 0);
    finish();
    CALL(cuGraphLaunch, 0, STREAM);
    REQUIRE(cuCtxSynchronize() == CUDA_SUCCESS); //! unknown host_function
    finish();
}

static void take_rights(CUmemAccess_flags rights, CUmemLocationType from)
{
    CUmemAccessDesc access = {.location.type = from, .flags = rights};
    CALL(cuMemSetAccess, on_device, BYTES, WORD(&access), 1);
}

SCENARIO(lost_rights)
{
    launch_store(on_device, 1);
    REQUIRE(cuCtxSynchronize() == CUDA_SUCCESS); //! needed release
    CALL(cuCtxDisablePeerAccess, 0);
    finish();
    launch_store(on_device, 1);
    REQUIRE(cuCtxSynchronize() == CUDA_SUCCESS); //! needed release
    CALL(cuMemPoolSetAccess, 0, 0, 0);
    finish();
    launch_store(on_device, 1);
    REQUIRE(cuCtxSynchronize() == CUDA_SUCCESS); //! needless
    take_rights(CU_MEM_ACCESS_FLAGS_PROT_READWRITE, CU_MEM_LOCATION_TYPE_DEVICE);
    launch_store(on_device, 1);
    REQUIRE(cuCtxSynchronize() == CUDA_SUCCESS); //! needed release
    take_rights(CU_MEM_ACCESS_FLAGS_PROT_NONE, CU_MEM_LOCATION_TYPE_DEVICE);
    finish();
}

SCENARIO(newer_graph_launch)
{
    finish();
    CALL(cuGraphLaunchWithArguments, 0, 0);
    REQUIRE(cuCtxSynchronize() == CUDA_SUCCESS); //! unknown unknown_call
    finish();
}

SCENARIO(pools)
{
    CUdeviceptr from_device_pool = new_buffer();
    CALL(cuMemAllocFromPoolAsync, WORD(&from_device_pool), BYTES, 0, 0);
    CALL(cuMemAllocFromPoolAsync, WORD(&pinned), BYTES, 0, 0);
    use(from_device_pool);
    REQUIRE(cuCtxSynchronize() == CUDA_SUCCESS); //! needless
    use(WORD(pinned));
    REQUIRE(cuCtxSynchronize() == CUDA_SUCCESS); //! needed other_process
    finish();
}

// The kernel that compares bytes runs on the current device, from where the other's memory may be out of
// reach.
SCENARIO(pool_of_another_device)
{
    CUdeviceptr near = new_buffer();
    CUdeviceptr far = new_buffer();
    standin_move_to_second_device(far);
    CALL(cuMemAllocAsync, WORD(&near), BYTES, 0);
    CALL(cuMemAllocAsync, WORD(&far), BYTES, STREAM);
    REQUIRE(cuCtxSynchronize() == CUDA_SUCCESS);
    for (int round = 0; round < ROUNDS; round++) {
        REQUIRE(cuMemcpyHtoD(near, pinned, BYTES) == CUDA_SUCCESS); //! needless
        REQUIRE(cuMemcpyHtoD(far, pinned, BYTES) == CUDA_SUCCESS);  //! unknown not_checked
        launch_store(near, 0);
        launch_store(far, 0);
    }
    finish();
}

SCENARIO(memory_of_others)
{
    const CUmemLocationType host_numa_node = (CUmemLocationType)3;
    CUdeviceptr buffers[] = {new_buffer(), new_buffer(), new_buffer()};
    CUDA_EXTERNAL_MEMORY_BUFFER_DESC description = {.size = BYTES};
    CALL(cuExternalMemoryGetMappedBuffer, WORD(&buffers[0]), 0, WORD(&description));
    use(buffers[0] + BYTES / 2);
    REQUIRE(cuCtxSynchronize() == CUDA_SUCCESS); //! needed other_process
    CALL(cuMemPoolImportPointer, WORD(&buffers[1]), 0, 0);
    use(buffers[1]);
    REQUIRE(cuCtxSynchronize() == CUDA_SUCCESS); //! needed other_process
    CALL(cuMemMap, buffers[2], BYTES, 0, 0, 0);
    take_rights(CU_MEM_ACCESS_FLAGS_PROT_READWRITE, host_numa_node);
    use(buffers[2]);
    REQUIRE(cuCtxSynchronize() == CUDA_SUCCESS); //! needed other_process
    finish();
}

SCENARIO(exclusive_managed_memory)
{
    CUdeviceptr managed = new_buffer();
    CALL(cuMemAllocManaged, WORD(&managed), BYTES, CU_MEM_ATTACH_GLOBAL);
    use(on_device);
    REQUIRE(cuCtxSynchronize() == CUDA_SUCCESS); //! unknown unwatched
    *(unsigned *)managed = 1;
    finish();
}

SCENARIO(green_context)
{
    CALL(cuGreenCtxCreate, 0, 0, 0, 0);
    finish();
    use(on_device);
    REQUIRE(cuCtxSynchronize() == CUDA_SUCCESS); //! unknown no_evidence
    finish();
}

SCENARIO(linked_profiler)
{
    REQUIRE(cuptiActivityDisable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) == CUPTI_SUCCESS);
    use(on_device);
    REQUIRE(cuCtxSynchronize() == CUDA_SUCCESS); //! unknown no_evidence
    finish();
}

static void launch_untimed(int count, int untimed_count)
{
    for (int i = 0; i < count; i++) {
        standin_time_kernels(i >= untimed_count);
        launch_store(on_device, 1);
    }
    standin_time_kernels(true);
}

SCENARIO(few_without_times)
{
    launch_untimed(100, 3);
    REQUIRE(cuCtxSynchronize() == CUDA_SUCCESS); //! needless
    finish();
}

SCENARIO(many_without_times)
{
    launch_untimed(100, 30);
    REQUIRE(cuCtxSynchronize() == CUDA_SUCCESS); //! unknown no_evidence
    finish();
}

SCENARIO(unfinished_at_the_exit)
{
    use(on_device);
    REQUIRE(cuCtxSynchronize() == CUDA_SUCCESS); //! needless
    finish();
    launch_untimed(2, 2);
}

SCENARIO(profiled)
{
    CUresult cuProfilerStart(void);
    REQUIRE(cuProfilerStart() == CUDA_SUCCESS);
    finish();
}
