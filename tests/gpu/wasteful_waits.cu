// Each kind of wasteful wait, with each kind of stream.
#include <thread>

#include "common.h"

SCENARIO on_the_device()
{
    unsigned *value = device_words(1);
    REPEAT (round, ROUNDS) {
        slow_store<<<1, 1>>>(value, round, 1000);
        CHECK(cudaDeviceSynchronize()); //! sync.unnecessary
        CHECK(cudaGetLastError());
        think(1000);
    }
    use_and_free(value);
}

SCENARIO on_an_event()
{
    unsigned *value = device_words(1);
    cudaStream_t stream = new_stream(cudaStreamNonBlocking);
    cudaEvent_t done;
    CHECK(cudaEventCreate(&done));
    REPEAT (round, ROUNDS) {
        slow_store<<<1, 1, 0, stream>>>(value, round, 1000);
        CHECK(cudaEventRecord(done, stream));
        CHECK(cudaEventSynchronize(done)); //! sync.unnecessary
        think(1000);
    }
    use_and_free(value);
}

SCENARIO where_an_event_orders_the_streams()
{
    unsigned *part = device_words(1);
    unsigned *total = device_words(1);
    cudaStream_t streams[] = {new_stream(cudaStreamNonBlocking), new_stream(cudaStreamNonBlocking)};
    cudaEvent_t handed_over;
    CHECK(cudaEventCreateWithFlags(&handed_over, cudaEventDisableTiming));
    REPEAT (round, ROUNDS) {
        slow_add<<<1, 1, 0, streams[round % 2]>>>(total, part, 1000);
        CHECK(cudaEventRecord(handed_over, streams[round % 2]));
        CHECK(cudaStreamWaitEvent(streams[1 - round % 2], handed_over));
        CHECK(cudaStreamSynchronize(streams[round % 2])); //! sync.unnecessary
        think(1000);
    }
    use_and_free(total);
    use_and_free(part);
}

SCENARIO where_the_legacy_stream_orders_them()
{
    unsigned *value = device_words(1);
    cudaStream_t blocking = new_stream(cudaStreamDefault);
    REPEAT (round, ROUNDS) {
        slow_store<<<1, 1, 0, blocking>>>(value, round, 1000);
        CHECK(cudaStreamSynchronize(blocking)); //! sync.unnecessary
        think(1000);
        slow_store<<<1, 1>>>(value, round, 1);
    }
    use_and_free(value);
}

SCENARIO on_a_threads_own_stream(unsigned *value)
{
    REPEAT (round, ROUNDS) {
        slow_store<<<1, 1, 0, cudaStreamPerThread>>>(value, round, 1000);
        CHECK(cudaStreamSynchronize(cudaStreamPerThread)); //! sync.unnecessary
        think(1000);
    }
    CHECK(cudaStreamSynchronize(cudaStreamPerThread));
}

SCENARIO after_a_graph()
{
    unsigned *value = device_words(1);
    cudaStream_t stream = new_stream(cudaStreamDefault);
    cudaGraph_t graph;
    cudaGraphExec_t runnable;
    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    slow_store<<<1, 1, 0, stream>>>(value, 1, 500);
    slow_add<<<1, 1, 0, stream>>>(value, value, 500);
    CHECK(cudaStreamEndCapture(stream, &graph));
    CHECK(cudaGraphInstantiate(&runnable, graph));
    REPEAT (round, ROUNDS) {
        CHECK(cudaGraphLaunch(runnable, stream));
        CHECK(cudaStreamSynchronize(stream)); //! sync.unnecessary
        think(1000);
    }
    use_and_free(value);
}

SCENARIO with_stream_ordered_memory()
{
    unsigned *total = device_words(1);
    cudaStream_t stream = new_stream(cudaStreamNonBlocking);
    REPEAT (round, ROUNDS) {
        unsigned *part;
        CHECK(cudaMallocAsync(&part, sizeof *part, stream));
        slow_store<<<1, 1, 0, stream>>>(part, round, 1000);
        slow_add<<<1, 1, 0, stream>>>(total, part, 1);
        CHECK(cudaStreamSynchronize(stream)); //! sync.unnecessary
        CHECK(cudaFreeAsync(part, stream));
        think(1000);
    }
    use_and_free(total);
}

SCENARIO too_early()
{
    unsigned *value = pinned_words(1);
    REPEAT (round, ROUNDS) {
        slow_store<<<1, 1>>>(value, round, 1000);
        CHECK(cudaDeviceSynchronize()); //! sync.early
        think(1000);
        use(*value);
    }
    CHECK(cudaFreeHost(value));
}

SCENARIO too_wide()
{
    unsigned *background = device_words(1);
    unsigned *answer = pinned_words(1);
    cudaStream_t slow = new_stream(cudaStreamNonBlocking);
    cudaStream_t quick = new_stream(cudaStreamNonBlocking);
    REPEAT (round, ROUNDS) {
        slow_store<<<1, 1, 0, slow>>>(background, round, 1000);
        slow_store<<<1, 1, 0, quick>>>(answer, round, 1);
        CHECK(cudaDeviceSynchronize()); //! sync.wide
        use(*answer);
        think(1000);
    }
    use_and_free(background);
    CHECK(cudaFreeHost(answer));
}

SCENARIO hidden_in_a_free()
{
    unsigned *value = device_words(1);
    unsigned *old[ROUNDS];
    REPEAT (round, ROUNDS)
        old[round] = device_words(1);
    REPEAT (round, ROUNDS) {
        slow_store<<<1, 1>>>(value, round, 1000);
        CHECK(cudaFree(old[round])); //! sync.hidden
        think(1000);
    }
    use_and_free(value);
}

SCENARIO hidden_in_a_pageable_copy()
{
    const size_t words = 1 << 14;
    unsigned *value = device_words(words);
    unsigned *log = (unsigned *)aligned_alloc(4 * words, 4 * words * ROUNDS);
    cudaStream_t stream = new_stream(cudaStreamNonBlocking);
    REPEAT (round, ROUNDS) {
        slow_store<<<1, 1, 0, stream>>>(value, round, 1000);
        CHECK(cudaMemcpyAsync(log + round * words, value, 4 * words, cudaMemcpyDeviceToHost,
                              stream)); //! sync.hidden
        think(1000);
    }
    CHECK(cudaStreamSynchronize(stream));
    REPEAT (round, ROUNDS)
        use(log[round * words]);
    free(log);
    use_and_free(value);
}

SCENARIO for_one_number_at_each_step()
{
    unsigned *value = device_words(1);
    REPEAT (round, 4 * ROUNDS) {
        unsigned progress;
        slow_store<<<1, 1>>>(value, round + 1, 500);
        CHECK(cudaMemcpy(&progress, value, sizeof progress, cudaMemcpyDeviceToHost)); //! sync.readback
        use(progress);
        think(500);
    }
    use_and_free(value);
}

int main()
{
    on_the_device();
    on_an_event();
    where_an_event_orders_the_streams();
    where_the_legacy_stream_orders_them();
    unsigned *value = device_words(1);
    std::thread(on_a_threads_own_stream, value).join();
    use_and_free(value);
    after_a_graph();
    with_stream_ordered_memory();
    too_early();
    too_wide();
    hidden_in_a_free();
    hidden_in_a_pageable_copy();
    for_one_number_at_each_step();
    return finish();
}
