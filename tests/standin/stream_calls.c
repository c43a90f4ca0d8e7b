// Scenarios with the functions that release resources, that order streams without their events, and that
// copy in newer ways.
#include "reported_calls.h"

#define WAIT_FOR(stream) REQUIRE(cuStreamSynchronize((CUstream)(stream)) == CUDA_SUCCESS)
#define WAIT_FOR_ALL() REQUIRE(cuCtxSynchronize() == CUDA_SUCCESS)

SCENARIO(releases)
{
    use(on_device);
    WAIT_FOR_ALL(); //! needless
    CALL(cuTexRefSetFilterMode, 0, 0);
    CALL(cuImportExternalMemory, 0, 0);
    use(on_device);
    WAIT_FOR_ALL(); //! needed release
    CALL(cuTexObjectDestroy, 1);
    use(on_device);
    WAIT_FOR_ALL(); //! needless
    use(on_device);
    WAIT_FOR_ALL(); //! needed release
    CALL(cuSurfObjectDestroy, 1);
    use(on_device);
    WAIT_FOR_ALL(); //! needed release
    CALL(cuMemPoolTrimTo, 0, 0);
    finish();
}

SCENARIO(host_function)
{
    CALL(cuLaunchHostFunc_v2, STREAM, 0, 0, 0);
    WAIT_FOR(STREAM); //! unknown host_function
    use(on_device);
    WAIT_FOR_ALL(); //! needless
    finish();
}

SCENARIO(recapture)
{
    void *arguments[] = {NULL};
    static struct standin_kernel idle = {"idle"};
    CALL(cuStreamBeginRecaptureToGraph, WORD(STANDIN_CAPTURING_STREAM), 0, 0, 0, 0);
    cuLaunchKernel((CUfunction)&idle, 1, 1, 1, 1, 1, 1, 0, STANDIN_CAPTURING_STREAM, arguments, NULL);
    CALL(cuStreamEndCapture, WORD(STANDIN_CAPTURING_STREAM), 0);
    use(on_device);
    WAIT_FOR_ALL(); //! needless
    finish();
}

SCENARIO(signals)
{
    CUdeviceptr flag = new_buffer();
    use(on_device);
    WAIT_FOR_ALL(); //! unknown signal
    CALL(cuStreamWriteValue32_v2, STREAM, flag, 1, 0);
    WAIT_FOR(STREAM); //! needless
    CALL(cuSignalExternalSemaphoresAsync, 0, 0, 0, STREAM);
    CALL(cuStreamWriteValue32_v2, STREAM, WORD(pinned), 1, 0);
    WAIT_FOR(STREAM); //! unknown unwatched
    finish();
}

// After a write, the host itself could let the stream go on to work that needs what it waited for.
SCENARIO(holds)
{
    CUdeviceptr flag = new_buffer();
    CALL(cuStreamWaitValue32_v2, STREAM, flag, 1, 0);
    use(on_device);
    WAIT_FOR(0);      //! unknown signal
    WAIT_FOR(STREAM); //! unknown signal
    use(on_device);
    WAIT_FOR(0); //! needless
    use(on_device);
    WAIT_FOR(0);
    CALL(cuWaitExternalSemaphoresAsync, 0, 0, 0, OTHER_STREAM);
    WAIT_FOR(OTHER_STREAM); //! unknown signal
    finish();
}

SCENARIO(a_hold_reads_its_value)
{
    CUdeviceptr flag = new_buffer();
    REQUIRE(cuMemcpyHtoD(flag, pinned, sizeof *pinned) == CUDA_SUCCESS); //! needed content_changed
    CALL(cuStreamWaitValue32_v2, 0, flag, 0, 0);
    finish();
}

SCENARIO(batches_of_values)
{
    CUdeviceptr flag = new_buffer();
    CUstreamBatchMemOpParams steps[] = {
        {.writeValue = {CU_STREAM_MEM_OP_WRITE_VALUE_32, flag}},
        {.waitValue = {CU_STREAM_MEM_OP_WAIT_VALUE_64, flag}},
    };
    CALL(cuStreamBatchMemOp_v2, STREAM, 1, WORD(steps), 0);
    WAIT_FOR(STREAM); //! needless
    CALL(cuStreamBatchMemOp_v2, STREAM, 2, WORD(steps), 0);
    WAIT_FOR(STREAM); //! unknown signal
    finish();
}

SCENARIO(stored_address)
{
    CUdeviceptr table = new_buffer();
    CALL(cuStreamWriteValue64_v2, 0, table, WORD(pinned), 0);
    use(table);
    WAIT_FOR_ALL(); //! needed host_read
    sink = pinned[0];
    finish();
}

SCENARIO(events_of_contexts)
{
    CUevent event = new_event(0);
    REQUIRE(cuEventRecord(event, NULL) == CUDA_SUCCESS);
    use(on_device);
    WAIT_FOR_ALL(); //! needless
    use(on_device);
    CALL(cuCtxRecordEvent, WORD(context), WORD(event));
    REQUIRE(cuEventSynchronize(event) == CUDA_SUCCESS); //! unknown unknown_call
    CALL(cuCtxWaitEvent, WORD(context), WORD(event));
    WAIT_FOR(STREAM); //! unknown signal
    WAIT_FOR(STREAM); //! needless
    finish();
}

SCENARIO(attributed_copies)
{
    int attributes[6] = {IN_STREAM_ORDER};
    CALL(cuMemcpyWithAttributesAsync, WORD(pinned), on_device, BYTES, WORD(attributes), STREAM);
    WAIT_FOR(STREAM); //! needed host_read
    sink = pinned[WORDS - 1];
    CALL(cuMemcpyWithAttributesAsync, WORD(pinned), on_device, BYTES, WORD(attributes), STREAM);
    WAIT_FOR(STREAM); //! needless
    CALL(cuMemcpyWithAttributesAsync, WORD(pinned), on_device, BYTES, WORD(attributes), STREAM);
    WAIT_FOR(STREAM); //! needed stream_order
    attributes[0] = IN_ANY_ORDER;
    CALL(cuMemcpyWithAttributesAsync, on_device, WORD(pinned), BYTES, WORD(attributes), STREAM);
    WAIT_FOR_ALL();
    finish();
}

// Two layers of 4 rows of 1 KiB. At the destination a row takes 64 KiB, and a layer half of the buffer.
SCENARIO(copies_in_3d)
{
    enum {
        POINTER = 1,
        ARRAY = 2,
        ROW_BYTES = 64 << 10,
        LAYER_ROWS = BYTES / 2 / ROW_BYTES,
    };
    uint64_t copy[] = {
        POINTER,   on_device,  0, 0,    0, POINTER, WORD(pinned),
        ROW_BYTES, LAYER_ROWS, 0, 1024, 4, 2,       IN_STREAM_ORDER,
    };
    const size_t in_last_row = (BYTES / 2 + 3 * ROW_BYTES) / sizeof *pinned;
    CALL(cuMemcpy3DBatchAsync, 1, WORD(copy), 0, 0, STREAM);
    WAIT_FOR(STREAM); //! needed host_read
    sink = pinned[in_last_row];
    CALL(cuMemcpy3DBatchAsync_v2, 1, WORD(copy), 0, STREAM);
    WAIT_FOR(STREAM); //! needless
    sink = pinned[WORDS - 1];
    CALL(cuMemcpy3DWithAttributesAsync, WORD(copy), 0, STREAM);
    WAIT_FOR(STREAM); //! needed host_read
    sink = pinned[in_last_row];
    copy[0] = ARRAY;
    CALL(cuMemcpy3DWithAttributesAsync, WORD(copy), 0, STREAM);
    WAIT_FOR(STREAM); //! unknown unknown_call
    finish();
}

SCENARIO(batches_of_ranges)
{
    size_t bytes = BYTES;
    CALL(cuMemPrefetchBatchAsync, WORD(&on_device), WORD(&bytes), 1, 0, 0, 0, 0, STREAM);
    WAIT_FOR(STREAM); //! needless
    use(on_device);
    WAIT_FOR(0); //! needed stream_order
    CALL(cuMemDiscardBatchAsync, WORD(&on_device), WORD(&bytes), 1, 0, STREAM);
    WAIT_FOR(STREAM); //! needed stream_order
    finish();
}
