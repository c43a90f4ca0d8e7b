// Each reason for which a wait is needed. Every wait here is followed by host work, so it looks worth
// removing.
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <thread>

#include "common.h"

struct view {
    int count;
    unsigned *words;
};

static __constant__ unsigned *target_symbol;

static __global__ void store_in_view(view target, unsigned value)
{
    linger(500);
    target.words[0] = value;
}

static __global__ void store_through_table(unsigned *const *table, unsigned value)
{
    linger(500);
    *table[0] = value;
}

static __global__ void store_through_symbol(unsigned value)
{
    linger(500);
    *target_symbol = value;
}

static __global__ void keep_address(unsigned **table, unsigned *target)
{
    table[0] = target;
}

static __global__ void announce(unsigned round)
{
    linger(500);
    printf("device %u\n", round);
}

SCENARIO host_reads_a_download()
{
    unsigned *value = device_words(1);
    unsigned *copy = pinned_words(1);
    REPEAT (round, ROUNDS) {
        slow_store<<<1, 1>>>(value, round, 500);
        CHECK(cudaMemcpyAsync(copy, value, sizeof *copy, cudaMemcpyDeviceToHost));
        CHECK(cudaStreamSynchronize(0)); //! needed host_read
        use(*copy);
        think(500);
    }
    use_and_free(value);
    CHECK(cudaFreeHost(copy));
}

SCENARIO host_overwrites_an_upload()
{
    unsigned *total = device_words(2);
    unsigned *source = pinned_words(1);
    REPEAT (round, ROUNDS) {
        slow_add<<<1, 1>>>(total, total + 1, 500);
        CHECK(cudaMemcpyAsync(total + 1, source, sizeof *source, cudaMemcpyHostToDevice));
        CHECK(cudaStreamSynchronize(0)); //! needed host_write
        *source = round + 1;
        think(500);
    }
    use_and_free(total);
    CHECK(cudaFreeHost(source));
}

SCENARIO host_frees_an_upload()
{
    const size_t words = 1 << 20;
    unsigned *values = device_words(words);
    REPEAT (round, ROUNDS) {
        unsigned *source =
            (unsigned *)mmap(NULL, 4 * words, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        source[0] = round;
        CHECK(cudaMemcpyAsync(values, source, 4 * words, cudaMemcpyHostToDevice));
        slow_add<<<1, 1>>>(values + 1, values, 500);
        CHECK(cudaStreamSynchronize(0)); //! needed host_free
        munmap(source, 4 * words);
        think(500);
    }
    use_and_free(values);
}

SCENARIO host_reads_managed_memory()
{
    unsigned *value;
    CHECK(cudaMallocManaged(&value, 1 << 16));
    REPEAT (round, ROUNDS) {
        slow_store<<<1, 1>>>(value, round, 500);
        CHECK(cudaDeviceSynchronize()); //! needed host_read
        use(*value);
        think(500);
    }
    CHECK(cudaFree(value));
}

SCENARIO host_reads_registered_memory()
{
    const size_t bytes = 1 << 18;
    unsigned *value = (unsigned *)aligned_alloc(1 << 16, bytes);
    unsigned *on_device;
    CHECK(cudaHostRegister(value, bytes, cudaHostRegisterMapped));
    CHECK(cudaHostGetDevicePointer(&on_device, value, 0));
    REPEAT (round, ROUNDS) {
        slow_store<<<1, 1>>>(on_device, round, 500);
        CHECK(cudaDeviceSynchronize()); //! needed host_read
        use(*value);
        think(500);
    }
    CHECK(cudaHostUnregister(value));
    free(value);
}

SCENARIO a_system_call_reads()
{
    unsigned *value = pinned_words(1);
    int ends[2];
    use(pipe(ends));
    REPEAT (round, ROUNDS) {
        unsigned echo = 0;
        slow_store<<<1, 1>>>(value, round, 500);
        CHECK(cudaDeviceSynchronize()); //! needed host_read
        if (write(ends[1], value, sizeof *value) != sizeof *value ||
            read(ends[0], &echo, sizeof echo) != sizeof echo)
            exit(1);
        use(echo);
        think(500);
    }
    CHECK(cudaFreeHost(value));
}

SCENARIO another_thread_reads()
{
    unsigned *value = pinned_words(1);
    REPEAT (round, ROUNDS) {
        slow_store<<<1, 1>>>(value, round, 500);
        CHECK(cudaDeviceSynchronize()); //! needed host_read
        std::thread([value] { use(*value); }).join();
        CHECK(cudaDeviceSynchronize());
    }
    CHECK(cudaFreeHost(value));
}

SCENARIO pointers_that_are_not_arguments()
{
    unsigned *targets[] = {pinned_words(1), pinned_words(1), pinned_words(1), pinned_words(1),
                           pinned_words(1)};
    unsigned **uploaded = (unsigned **)device_words(2);
    unsigned **kept = (unsigned **)device_words(2);
    unsigned **mapped = (unsigned **)pinned_words(2);
    CHECK(cudaMemcpy(uploaded, &targets[1], sizeof *uploaded, cudaMemcpyHostToDevice));
    CHECK(cudaMemcpyToSymbol(target_symbol, &targets[2], sizeof *targets));
    keep_address<<<1, 1>>>(kept, targets[3]);
    mapped[0] = targets[4];
    CHECK(cudaDeviceSynchronize());
    REPEAT (round, ROUNDS) {
        store_in_view<<<1, 1>>>(view{1, targets[0]}, round);
        CHECK(cudaDeviceSynchronize()); //! needed host_read
        use(*targets[0]);
        store_through_table<<<1, 1>>>(uploaded, round);
        CHECK(cudaDeviceSynchronize()); //! needed host_read
        use(*targets[1]);
        store_through_symbol<<<1, 1>>>(round);
        CHECK(cudaDeviceSynchronize()); //! needed host_read
        use(*targets[2]);
        store_through_table<<<1, 1>>>(kept, round);
        CHECK(cudaDeviceSynchronize()); //! needed host_read
        use(*targets[3]);
        store_through_table<<<1, 1>>>(mapped, round);
        CHECK(cudaDeviceSynchronize()); //! needed host_read
        use(*targets[4]);
    }
    for (unsigned *target : targets)
        CHECK(cudaFreeHost(target));
    CHECK(cudaFreeHost(mapped));
    CHECK(cudaFree(kept));
    CHECK(cudaFree(uploaded));
}

SCENARIO two_streams()
{
    unsigned *part = device_words(1);
    unsigned *total = device_words(1);
    cudaStream_t apart = new_stream(cudaStreamNonBlocking);
    REPEAT (round, ROUNDS) {
        slow_store<<<1, 1, 0, apart>>>(part, round, 500);
        CHECK(cudaStreamSynchronize(apart)); //! needed stream_order
        slow_add<<<1, 1>>>(total, part, 500);
        CHECK(cudaStreamSynchronize(0));
    }
    use_and_free(total);
    use_and_free(part);
}

SCENARIO a_free_in_another_stream()
{
    unsigned *total = device_words(1);
    cudaStream_t user = new_stream(cudaStreamNonBlocking);
    cudaStream_t owner = new_stream(cudaStreamNonBlocking);
    REPEAT (round, ROUNDS) {
        unsigned *part;
        CHECK(cudaMallocAsync(&part, sizeof *part, user));
        slow_store<<<1, 1, 0, user>>>(part, round, 500);
        slow_add<<<1, 1, 0, user>>>(total, part, 1);
        CHECK(cudaStreamSynchronize(user)); //! needed stream_order
        CHECK(cudaFreeAsync(part, owner));
        think(500);
    }
    use_and_free(total);
}

SCENARIO a_clock_read()
{
    unsigned *value = device_words(1);
    REPEAT (round, ROUNDS) {
        timespec now;
        slow_store<<<1, 1>>>(value, round, 500);
        CHECK(cudaDeviceSynchronize()); //! needed clock
        clock_gettime(CLOCK_MONOTONIC, &now);
        think(500);
    }
    use_and_free(value);
}

SCENARIO an_events_time()
{
    unsigned *value = device_words(1);
    cudaStream_t apart = new_stream(cudaStreamNonBlocking);
    cudaEvent_t start, stop;
    CHECK(cudaEventCreate(&start));
    CHECK(cudaEventCreate(&stop));
    REPEAT (round, ROUNDS) {
        float milliseconds;
        CHECK(cudaEventRecord(start));
        slow_store<<<1, 1, 0, apart>>>(value, round, 500);
        CHECK(cudaStreamSynchronize(apart)); //! needed event_time
        CHECK(cudaEventRecord(stop));
        CHECK(cudaEventSynchronize(stop)); //! needed event_time
        CHECK(cudaEventElapsedTime(&milliseconds, start, stop));
        use(milliseconds > 0.2f);
        think(500);
    }
    use_and_free(value);
}

SCENARIO a_query()
{
    unsigned *value = device_words(1);
    REPEAT (round, ROUNDS) {
        slow_store<<<1, 1>>>(value, round, 500);
        CHECK(cudaDeviceSynchronize()); //! needed query
        use(cudaStreamQuery(0));
        think(500);
    }
    use_and_free(value);
}

SCENARIO device_output()
{
    REPEAT (round, ROUNDS) {
        announce<<<1, 1>>>(round);
        CHECK(cudaDeviceSynchronize()); //! needed device_output
        printf("host %u\n", round);
        think(500);
    }
    CHECK(cudaDeviceSynchronize());
}

static void count_call(void *counter)
{
    ++*(unsigned *)counter;
}

SCENARIO a_host_function()
{
    unsigned *value = device_words(1);
    unsigned calls = 0;
    REPEAT (round, ROUNDS) {
        slow_store<<<1, 1>>>(value, round, 500);
        CHECK(cudaLaunchHostFunc(0, count_call, &calls));
        CHECK(cudaStreamSynchronize(0)); //! unknown host_function
        use(calls);
        think(500);
    }
    use_and_free(value);
}

SCENARIO a_download_to_the_stack()
{
    unsigned *value = device_words(1);
    REPEAT (round, ROUNDS) {
        unsigned copy;
        slow_store<<<1, 1>>>(value, round, 500);
        CHECK(cudaMemcpyAsync(&copy, value, sizeof copy, cudaMemcpyDeviceToHost));
        CHECK(cudaStreamSynchronize(0)); //! unknown unwatched
        use(copy);
        think(500);
    }
    use_and_free(value);
}

SCENARIO another_process_may_read()
{
    unsigned *value = device_words(1);
    cudaIpcMemHandle_t handle;
    CHECK(cudaIpcGetMemHandle(&handle, value));
    REPEAT (round, ROUNDS) {
        slow_store<<<1, 1>>>(value, round, 500);
        CHECK(cudaDeviceSynchronize()); //! needed other_process
        think(500);
    }
    use_and_free(value);
}

SCENARIO a_graph_writes()
{
    unsigned *value = pinned_words(1);
    cudaStream_t stream = new_stream(cudaStreamDefault);
    cudaGraph_t graph;
    cudaGraphExec_t runnable;
    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    slow_store<<<1, 1, 0, stream>>>(value, 7, 500);
    CHECK(cudaStreamEndCapture(stream, &graph));
    CHECK(cudaGraphInstantiate(&runnable, graph));
    REPEAT (round, ROUNDS) {
        CHECK(cudaGraphLaunch(runnable, stream));
        CHECK(cudaStreamSynchronize(stream)); //! needed host_read
        use(*value);
        think(500);
    }
    CHECK(cudaFreeHost(value));
}

SCENARIO the_last_chance_for_an_error()
{
    slow_store<<<1, 1>>>(device_words(1), 1, 5000);
    CHECK(cudaDeviceSynchronize()); //! needed error
    think(5000);
}

int main()
{
    host_reads_a_download();
    host_overwrites_an_upload();
    host_frees_an_upload();
    host_reads_managed_memory();
    host_reads_registered_memory();
    a_system_call_reads();
    another_thread_reads();
    pointers_that_are_not_arguments();
    two_streams();
    a_free_in_another_stream();
    a_clock_read();
    an_events_time();
    a_query();
    device_output();
    a_host_function();
    a_download_to_the_stack();
    another_process_may_read();
    a_graph_writes();
    the_last_chance_for_an_error();
    return finish();
}
