// The programs that bench/run times. Each prints its time after start-up, and its peak memory.
//   workloads launches THREADS COUNT     empty kernels, each thread on a stream of its own
//   workloads waits COUNT                an empty kernel and a wait
//   workloads transfers BYTES COUNT      new data goes up from pageable memory, through a kernel, and down
//   workloads pinned BYTES COUNT         the same from pinned memory
//   workloads steps CYCLES COUNT         a kernel of that length, host work beside it, and a wait
//   workloads symbols PERIOD COUNT       a small copy to a symbol, new every PERIOD rounds, and a launch
//   workloads handles COUNT              a cuBLAS handle is made, used for a small product, and destroyed
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cublas_v2.h>
#include <string>
#include <sys/resource.h>
#include <thread>
#include <vector>

static void check(cudaError_t status)
{
    if (status != cudaSuccess) {
        fprintf(stderr, "%s\n", cudaGetErrorString(status));
        exit(1);
    }
}

__global__ void empty()
{
}

__global__ void increment(unsigned *words, size_t count)
{
    size_t index = blockIdx.x * (size_t)blockDim.x + threadIdx.x;
    if (index < count)
        words[index]++;
}

__constant__ unsigned coefficients[8];

__global__ void scale(unsigned *words)
{
    words[threadIdx.x] *= coefficients[threadIdx.x % 8];
}

__global__ void spin(long cycles)
{
    for (long start = clock64(); clock64() - start < cycles;)
        continue;
}

static void launch_on_own_stream(long count)
{
    cudaStream_t stream;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    for (long i = 0; i < count; i++)
        empty<<<1, 1, 0, stream>>>();
    check(cudaStreamSynchronize(stream));
}

static void launches(long thread_count, long count)
{
    std::vector<std::thread> threads;
    for (long i = 0; i < thread_count; i++)
        threads.emplace_back(launch_on_own_stream, count / thread_count);
    for (std::thread &thread : threads)
        thread.join();
}

static void waits(long count)
{
    for (long i = 0; i < count; i++) {
        empty<<<1, 1>>>();
        check(cudaDeviceSynchronize());
    }
}

static void transfers(size_t bytes, long count, bool is_pinned)
{
    const unsigned block_threads = 256;
    size_t words = bytes / sizeof(unsigned);
    unsigned *on_device;
    unsigned *on_host = is_pinned ? nullptr : (unsigned *)malloc(bytes);
    if (is_pinned)
        check(cudaMallocHost(&on_host, bytes));
    check(cudaMalloc(&on_device, bytes));
    for (size_t i = 0; i < words; i++)
        on_host[i] = i;
    for (long round = 0; round < count; round++) {
        check(cudaMemcpy(on_device, on_host, bytes, cudaMemcpyHostToDevice));
        increment<<<(words + block_threads - 1) / block_threads, block_threads>>>(on_device, words);
        check(cudaMemcpy(on_host, on_device, bytes, cudaMemcpyDeviceToHost));
        for (size_t i = 0; i < words; i += 1024)
            on_host[i] += round;
    }
}

static void steps(long cycles, long count)
{
    const int host_work = 30000;
    volatile unsigned state = 1;
    for (long step = 0; step < count; step++) {
        spin<<<1, 1>>>(cycles);
        for (int i = 0; i < host_work; i++)
            state = state * 3 + 1;
        check(cudaDeviceSynchronize());
    }
}

static void symbols(long period, long count)
{
    const unsigned block_threads = 256;
    unsigned *on_device;
    check(cudaMalloc(&on_device, block_threads * sizeof *on_device));
    for (long round = 0; round < count; round++) {
        unsigned values[8] = {(unsigned)(round / period)};
        check(cudaMemcpyToSymbol(coefficients, values, sizeof values));
        scale<<<1, block_threads>>>(on_device);
    }
    check(cudaDeviceSynchronize());
}

static void handles(long count)
{
    const int side = 64;
    const float one = 1;
    float *matrices;
    check(cudaMalloc(&matrices, 2 * side * side * sizeof *matrices));
    for (long round = 0; round < count; round++) {
        cublasHandle_t handle;
        if (cublasCreate(&handle) != CUBLAS_STATUS_SUCCESS ||
            cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, side, side, side, &one, matrices, side, matrices,
                        side, &one, matrices + side * side, side) != CUBLAS_STATUS_SUCCESS) {
            fputs("cuBLAS failed\n", stderr);
            exit(1);
        }
        cublasDestroy(handle);
    }
    check(cudaFree(matrices));
}

int main(int count, char **arguments)
{
    std::string name = count > 2 ? arguments[1] : "";
    long first = count > 2 ? atol(arguments[2]) : 0;
    long second = count > 3 ? atol(arguments[3]) : 0;
    check(cudaFree(nullptr));
    if (name == "handles")
        handles(1); // loads the library's kernels
    auto start = std::chrono::steady_clock::now();
    if (name == "launches")
        launches(first, second);
    else if (name == "waits")
        waits(first);
    else if (name == "transfers" || name == "pinned")
        transfers(first, second, name == "pinned");
    else if (name == "steps")
        steps(first, second);
    else if (name == "symbols")
        symbols(first, second);
    else if (name == "handles")
        handles(first);
    else
        return 2;
    std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
    rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("result %f %ld\n", took.count(), usage.ru_maxrss);
}
