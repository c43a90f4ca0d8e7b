// Loops on the stand-in driver, long enough for the collector to take its shortcuts.
#include <pthread.h>

#include "../standin/reported_calls.h"

enum {
    LONG_LOOP = 20000,
    SHORT_NS = 100,
    MILLISECOND_NS = 1000000,
};

static struct standin_kernel steady = {"steady", .duration_ns = SHORT_NS};

static void launch(struct standin_kernel *kernel, unsigned blocks, uintptr_t stream)
{
    REQUIRE(cuLaunchKernel((CUfunction)kernel, blocks, 1, 1, 1, 1, 1, 0, (CUstream)stream, NULL, NULL) ==
            CUDA_SUCCESS);
}

static void *launch_many(void *unused)
{
    for (int i = 0; i < LONG_LOOP; i++)
        launch(&steady, 1, STREAM);
    return unused;
}

SCENARIO(steady_loop)
{
    launch_many(NULL);
    REQUIRE(cuCtxSynchronize() == CUDA_SUCCESS);
}

SCENARIO(steady_threads)
{
    pthread_t threads[4];
    for (size_t i = 0; i < 4; i++)
        REQUIRE(pthread_create(&threads[i], NULL, launch_many, NULL) == 0);
    for (size_t i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    REQUIRE(cuCtxSynchronize() == CUDA_SUCCESS);
}

struct odd_launch {
    struct standin_kernel *kernel;
    unsigned blocks;
    uintptr_t stream;
    uint64_t duration_ns;
};

// Runs into a pause, and makes the odd launch from the same line. Returns whether that ended the pause.
static bool ends_pause(struct odd_launch odd)
{
    for (volatile int i = 0; i < 100 * LONG_LOOP; i++) {
        volatile bool is_odd = i > LONG_LOOP / 4 && !standin_is_timing();
        volatile struct odd_launch next = is_odd ? odd : (struct odd_launch){&steady, 1, STREAM, SHORT_NS};
        next.kernel->duration_ns = next.duration_ns;
        launch(next.kernel, next.blocks, next.stream);
        if (is_odd)
            return standin_is_timing();
    }
    REQUIRE(false);
    return false;
}

SCENARIO(changes)
{
    static struct standin_kernel other = {"other"};
    REQUIRE(ends_pause((struct odd_launch){&other, 1, STREAM, SHORT_NS}));
    REQUIRE(ends_pause((struct odd_launch){&steady, 2, STREAM, SHORT_NS}));
    REQUIRE(ends_pause((struct odd_launch){&steady, 1, OTHER_STREAM, SHORT_NS}));
    ends_pause((struct odd_launch){&steady, 1, STREAM, SHORT_NS});
    CALL(cuGraphLaunch, 0, STREAM);
    REQUIRE(standin_is_timing());
}

SCENARIO(surprise)
{
    ends_pause((struct odd_launch){&steady, 1, STREAM, 200 * MILLISECOND_NS});
    REQUIRE(cuCtxSynchronize() == CUDA_SUCCESS);
}

SCENARIO(unsteady_loops)
{
    static struct standin_kernel varying = {"varying"};
    for (int i = 0; i < LONG_LOOP; i++) {
        varying.duration_ns = i % 100 == 99 ? 100 * SHORT_NS : SHORT_NS;
        launch(&varying, 1, STREAM);
    }
    for (int i = 0; i < LONG_LOOP; i++)
        launch(&steady, 1, i % 2 ? STREAM : OTHER_STREAM);
    REQUIRE(cuCtxSynchronize() == CUDA_SUCCESS);
}

// Each call path uploads a number of bytes of its own.
__attribute__((noinline)) static void upload(size_t bytes)
{
    static const char zeros[64];
    REQUIRE(cuMemcpyHtoD(on_device, zeros, bytes) == CUDA_SUCCESS);
}

// Whoever calls it, `upload` is given the same place on the stack.
__attribute__((noinline)) static void upload_at(const char *place, size_t bytes)
{
    volatile char filler[(const char *)__builtin_frame_address(0) - place];
    filler[0] = 0;
    upload(bytes + (size_t)filler[0]);
    sink++;
}

// The unused room keeps the return address of the first call during the second.
__attribute__((noinline)) static void upload_from_two_depths(const char *place, size_t room_bytes)
{
    upload_at(place, 4);
    volatile char room[room_bytes];
    room[0] = 0;
    if (room_bytes > 512)
        upload_at(place, 5 + (size_t)room[0]);
    sink++;
}

SCENARIO(call_paths)
{
    const char *place = (const char *)__builtin_frame_address(0) - 4096;
    unsigned random = 1;
    for (int i = 0; i < 2000; i++) {
        random = random * 1664525 + 1013904223;
        if (random >> 31)
            upload(1);
        if (random >> 30 & 1)
            upload(2);
        if (random >> 29 & 1)
            upload_at(place, 3);
        for (unsigned again = random >> 25 & 3; again > 0; again--)
            upload_from_two_depths(place, 512 + 16 * (random >> 27 & 1));
    }
}

static CUdeviceptr find_variable(const char *name)
{
    CUdeviceptr address;
    REQUIRE(cuModuleGetGlobal(&address, NULL, NULL, name) == CUDA_SUCCESS);
    return address;
}

// Returns whether the device was asked.
static bool set_variable(CUdeviceptr address, unsigned value)
{
    size_t hashes = standin_hash_count();
    REQUIRE(cuMemcpyHtoD(address, &value, sizeof value) == CUDA_SUCCESS);
    return standin_hash_count() != hashes;
}

// shortcuts_test.c lists which of the uploads change nothing.
SCENARIO(symbols)
{
    standin_load_module(VARIABLES_CUBIN);
    CUdeviceptr fixed = find_variable("fixed");
    CUdeviceptr passed = find_variable("passed");
    CUdeviceptr writable = find_variable("writable");
    set_variable(fixed, 1);
    launch_store(on_device, 0);
    REQUIRE(!set_variable(fixed, 1));
    set_variable(fixed, 2);
    REQUIRE(!set_variable(fixed, 2));

    REQUIRE(cuMemcpyHtoD(fixed + 1, "x", 1) == CUDA_SUCCESS);
    set_variable(fixed, 2);
    standin_store(fixed, 3);
    CALL(cuGraphLaunch, 0, STREAM);
    set_variable(fixed, 2);

    set_variable(passed, 1);
    launch_store(passed, 2);
    set_variable(passed, 1);
    set_variable(writable, 1);
    standin_store(writable, 2);
    set_variable(writable, 1);

    set_variable(fixed, 2);
    CALL(cuModuleUnload, 0);
    standin_store(fixed, 3);
    set_variable(fixed, 2);
}
