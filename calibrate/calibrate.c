// Measures the costs of costs.h on the first visible GPU, and prints a line for each: name, space,
// picoseconds.
#include <dlfcn.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cuda.h>

#include "calibrate/calibrate_clock.h"
#include "calibrate/calibrate_fault.h"
#include "calibrate/calibrate_tracing.h"
#include "collector/hash_kernel/hash_kernel.h"
#include "costs.h"

enum {
    LARGE_BYTES = 16 << 20,
    SMALL_BYTES = 4096,
    BATCH = 200,
    LONG_BATCH = 400,
    ALLOCATION_BATCH = 20,
    TRIALS = 9,
    TRACING_ROUNDS = 5,
};

// clang-format off
#define DRIVER_FUNCTIONS(X) \
    X(cuInit) \
    X(cuDevicePrimaryCtxRetain) \
    X(cuCtxSetCurrent) \
    X(cuStreamCreate) \
    X(cuStreamSynchronize) \
    X(cuMemAlloc_v2) \
    X(cuMemFree_v2) \
    X(cuMemsetD8Async) \
    X(cuMemAllocHost_v2) \
    X(cuMemFreeHost) \
    X(cuMemAllocManaged) \
    X(cuMemAllocAsync) \
    X(cuMemFreeAsync) \
    X(cuMemcpyHtoDAsync_v2) \
    X(cuMemcpyDtoHAsync_v2) \
    X(cuMemcpyDtoH_v2) \
    X(cuModuleLoadData) \
    X(cuModuleGetFunction) \
    X(cuLaunchKernel) \
    X(cuStreamBeginCapture_v2) \
    X(cuStreamEndCapture) \
    X(cuGraphInstantiateWithFlags) \
    X(cuGraphLaunch)
// clang-format on

#define DECLARE_POINTER(name) __typeof__(name) *name;

static struct {
    DRIVER_FUNCTIONS(DECLARE_POINTER)
} cuda;

static CUstream stream;
static CUfunction kernel;
static CUdeviceptr on_device;
static CUdeviceptr managed;
static CUgraphExec graph;
static void *pinned;
static bool failed;

static void check(CUresult status)
{
    failed = failed || status != CUDA_SUCCESS;
}

static int compare_times(const void *left, const void *right)
{
    return (*(const uint64_t *)left > *(const uint64_t *)right) -
           (*(const uint64_t *)left < *(const uint64_t *)right);
}

struct trial {
    const char *cost;
    void (*prepare)(void);
    void (*run)(void);
    uint64_t units;
    int repeats;
    bool includes_gpu_time;
};

// The median of a few trials, in picoseconds. Negative if this GPU cannot show the cost.
static long long measure(const struct trial *trial)
{
    uint64_t times_ns[TRIALS];
    failed = false;
    for (int i = 0; i < TRIALS && !failed; i++) {
        if (trial->prepare)
            trial->prepare();
        uint64_t start_ns = now_ns();
        for (int repeat = 0; repeat < trial->repeats && !failed; repeat++)
            trial->run();
        uint64_t issued_ns = now_ns();
        check(cuda.cuStreamSynchronize(stream));
        times_ns[i] = (trial->includes_gpu_time ? now_ns() : issued_ns) - start_ns;
    }
    if (failed)
        return -1;
    qsort(times_ns, TRIALS, sizeof times_ns[0], compare_times);
    return (long long)(1000 * times_ns[TRIALS / 2] / trial->units / (uint64_t)trial->repeats);
}

static void print_cost(const char *name, long long picoseconds)
{
    if (picoseconds >= 0)
        printf("%s %lld\n", name, picoseconds);
}

static void upload_large(void)
{
    check(cuda.cuMemcpyHtoDAsync_v2(on_device, pinned, LARGE_BYTES, stream));
}

static void download_large(void)
{
    check(cuda.cuMemcpyDtoHAsync_v2(pinned, on_device, LARGE_BYTES, stream));
}

static void download_small(void)
{
    check(cuda.cuMemcpyDtoHAsync_v2(pinned, on_device, SMALL_BYTES, stream));
}

static void download_and_wait(void)
{
    check(cuda.cuMemcpyDtoH_v2(pinned, on_device, sizeof(int)));
}

static void fill_small(void)
{
    check(cuda.cuMemsetD8Async(on_device, 0, SMALL_BYTES, stream));
}

// Large enough for the driver to map it, and not to cut it from a block that it has.
static void allocate_and_free(void)
{
    CUdeviceptr address = 0;
    check(cuda.cuMemAlloc_v2(&address, LARGE_BYTES / 4));
    check(cuda.cuMemFree_v2(address));
}

static void pin(size_t bytes)
{
    void *buffer = NULL;
    check(cuda.cuMemAllocHost_v2(&buffer, bytes));
    check(cuda.cuMemFreeHost(buffer));
}

static void pin_small(void)
{
    pin(SMALL_BYTES);
}

static void pin_large(void)
{
    pin(LARGE_BYTES);
}

static void read_on_device(CUdeviceptr address, uint64_t bytes)
{
    uint64_t key = 0;
    unsigned slot = 0;
    void *arguments[] = {&address, &bytes, &key, &slot, &on_device};
    check(cuda.cuLaunchKernel(kernel, bytes > 0 ? HASH_MAX_BLOCKS : 1, 1, 1, HASH_BLOCK_THREADS, 1, 1, 0,
                              stream, arguments, NULL));
}

static void launch_short(void)
{
    read_on_device(on_device, 0);
}

static void launch_and_wait(void)
{
    launch_short();
    check(cuda.cuStreamSynchronize(stream));
}

static void capture_graph(void)
{
    CUgraph captured = NULL;
    if (graph)
        return;
    check(cuda.cuStreamBeginCapture_v2(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    for (int i = 0; i < BATCH; i++)
        launch_short();
    check(cuda.cuStreamEndCapture(stream, &captured));
    check(cuda.cuGraphInstantiateWithFlags(&graph, captured, 0));
}

static void launch_graph(void)
{
    check(cuda.cuGraphLaunch(graph, stream));
}

// An allocation that stays keeps the pool from giving its memory back.
static void fill_pool(void)
{
    CUdeviceptr kept;
    check(cuda.cuMemAllocAsync(&kept, SMALL_BYTES, stream));
}

static void use_pool(void)
{
    CUdeviceptr address = 0;
    check(cuda.cuMemAllocAsync(&address, SMALL_BYTES, stream));
    check(cuda.cuMemFreeAsync(address, stream));
}

// The buffer holds one value throughout, so the comparison runs to the end.
static void compare_halves(void)
{
    failed = failed || memcmp(pinned, (char *)pinned + LARGE_BYTES / 2, LARGE_BYTES / 2) != 0;
}

static void write_managed_on_host(void)
{
    if (!managed)
        check(cuda.cuMemAllocManaged(&managed, LARGE_BYTES, CU_MEM_ATTACH_GLOBAL));
    if (!failed)
        memset((void *)managed, 1, LARGE_BYTES);
}

static void read_managed_on_device(void)
{
    read_on_device(managed, LARGE_BYTES);
}

static bool start(void *driver)
{
#define LOOK_UP(name)                                                        \
    cuda.name = driver ? (__typeof__(cuda.name))dlsym(driver, #name) : NULL; \
    failed = failed || !cuda.name;
    DRIVER_FUNCTIONS(LOOK_UP)
    CUcontext context;
    CUmodule module;
    return !failed && !cuda.cuInit(0) && !cuda.cuDevicePrimaryCtxRetain(&context, 0) &&
           !cuda.cuCtxSetCurrent(context) && !cuda.cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING) &&
           !cuda.cuMemAlloc_v2(&on_device, LARGE_BYTES) &&
           !cuda.cuModuleLoadData(&module, hash_kernel_image) &&
           !cuda.cuModuleGetFunction(&kernel, module, HASH_KERNEL_NAME);
}

static void allocate_pinned(void)
{
    if (!pinned)
        check(cuda.cuMemAllocHost_v2(&pinned, LARGE_BYTES));
}

static void clear_pinned(void)
{
    allocate_pinned();
    if (!failed)
        memset(pinned, 0, LARGE_BYTES);
}

static long long measure_pool_start(void)
{
    uint64_t start_ns = now_ns();
    failed = false;
    use_pool();
    check(cuda.cuStreamSynchronize(stream));
    return failed ? -1 : (long long)(1000 * (now_ns() - start_ns));
}

// The host's speed drifts by more than tracing adds, for a tenth of a second at a time. So the trials take
// turns, and the quickest round of each counts.
static void measure_quickest(const struct trial *trials, size_t count, long long *picoseconds)
{
    for (int round = 0; round < TRACING_ROUNDS; round++) {
        for (size_t i = 0; i < count; i++) {
            long long measured = measure(&trials[i]);
            if (round == 0 || measured < picoseconds[i])
                picoseconds[i] = measured;
        }
    }
}

static void measure_tracing(void)
{
    static const struct trial trials[] = {
        {COST_TRACED_LAUNCH, NULL, launch_short, 1, LONG_BATCH, false},
        {COST_TRACED_WAIT_TRIP, NULL, launch_and_wait, 1, LONG_BATCH, false},
        {COST_TRACED_COPY, allocate_pinned, download_and_wait, 1, LONG_BATCH, false},
        {COST_TRACED_MEMSET, NULL, fill_small, 1, LONG_BATCH, false},
        {COST_TRACED_ALLOCATION, NULL, allocate_and_free, 1, ALLOCATION_BATCH, false},
    };
    enum {
        COUNT = sizeof trials / sizeof trials[0]
    };
    long long plain[COUNT];
    long long traced[COUNT];
    measure_quickest(trials, COUNT, plain);
    if (!calibrate_tracing_start())
        return;
    measure_quickest(trials, COUNT, traced);
    for (size_t i = 0; i < COUNT; i++) {
        if (plain[i] >= 0 && traced[i] >= 0)
            print_cost(trials[i].cost, traced[i] > plain[i] ? traced[i] - plain[i] : 0);
    }
}

int main(void)
{
    static const struct trial trials[] = {
        {COST_PIN_CALLS, NULL, pin_small, 1, 1, false},
        {COST_PIN_BYTE, NULL, pin_large, LARGE_BYTES, 1, false},
        {COST_PINNED_UPLOAD_BYTE, allocate_pinned, upload_large, LARGE_BYTES, 2, true},
        {COST_PINNED_DOWNLOAD_BYTE, allocate_pinned, download_large, LARGE_BYTES, 2, true},
        {COST_COPY_CALL, allocate_pinned, download_small, 1, BATCH, false},
        {COST_COPY_TRIP, allocate_pinned, download_and_wait, 1, BATCH, false},
        {COST_COMPARE_BYTE, clear_pinned, compare_halves, LARGE_BYTES / 2, 1, false},
        {COST_GRAPH_NODE, capture_graph, launch_graph, BATCH, 1, true},
        {COST_POOL_GROWTH, NULL, use_pool, 1, 1, true},
        {COST_POOL_CALLS, fill_pool, use_pool, 1, BATCH, false},
        {COST_MANAGED_BYTE, write_managed_on_host, read_managed_on_device, LARGE_BYTES, 1, true},
    };
    void *driver = dlopen("libcuda.so.1", RTLD_NOW);
    if (!start(driver))
        return EXIT_FAILURE;
    print_cost(COST_POOL_START, measure_pool_start());
    for (size_t i = 0; i < sizeof trials / sizeof trials[0]; i++)
        print_cost(trials[i].cost, measure(&trials[i]));
    print_cost(COST_GUARD_FAULT, calibrate_fault_picoseconds());
    measure_tracing();
    return EXIT_SUCCESS;
}
