// The rules of the model, each as a check of what the host sees. They hold under the late schedule.
#include <assert.h>

static unsigned *seen; // pinned, so that the host sees whether a kernel has run
static unsigned *on_device;
static cudaStream_t blocking, apart;

__device__ unsigned visits = 10;

__global__ void store(unsigned *cell, unsigned value)
{
    *cell = value;
}

__global__ void pass_on(unsigned *to, const unsigned *from)
{
    *to = *from;
}

__global__ void visit(unsigned *count)
{
    *count = ++visits;
}

__global__ void fail()
{
    __trap();
}

// Whether the call waits for a kernel that was given to the stream before it.
template <class Call> static bool waits_for(cudaStream_t stream, Call call)
{
    *seen = 0;
    store<<<1, 1, 0, stream>>>(seen, 1);
    assert(call() == cudaSuccess);
    bool has_run = *seen == 1;
    assert(cudaDeviceSynchronize() == cudaSuccess && *seen == 1);
    return has_run;
}

#define WAITS_FOR(stream, call) waits_for(stream, [&] { return call; })

static void check_streams()
{
    assert(WAITS_FOR(blocking, cudaStreamSynchronize(0)));
    assert(WAITS_FOR(cudaStreamPerThread, cudaStreamSynchronize(0)));
    assert(!WAITS_FOR(apart, cudaStreamSynchronize(0)));
    assert(!WAITS_FOR(0, cudaStreamSynchronize(blocking)));
    assert(!WAITS_FOR(blocking, cudaStreamSynchronize(cudaStreamPerThread)));
    assert(WAITS_FOR(0, (cudaMemsetAsync(on_device, 0, 4, blocking), cudaStreamSynchronize(blocking))));
    assert(!WAITS_FOR(0, (cudaMemsetAsync(on_device, 0, 4, apart), cudaStreamSynchronize(apart))));
}

static void check_events()
{
    cudaEvent_t event;
    cudaEventCreate(&event);
    cudaEventRecord(event, apart);
    assert(!WAITS_FOR(apart, cudaEventSynchronize(event)));
    assert(WAITS_FOR(apart, (cudaEventRecord(event, apart), cudaEventSynchronize(event))));
    assert(WAITS_FOR(
        apart, (cudaEventRecord(event, apart), cudaStreamWaitEvent(0, event), cudaStreamSynchronize(0))));
    store<<<1, 1, 0, apart>>>(seen, 2);
    cudaEventRecord(event, apart);
    assert(cudaEventQuery(event) == cudaErrorNotReady);
    while (cudaEventQuery(event) == cudaErrorNotReady)
        continue;
    assert(*seen == 2);
    cudaEventDestroy(event);
    assert(cudaEventSynchronize(event) != cudaSuccess && cudaGetLastError() != cudaSuccess);
}

static void check_copies()
{
    unsigned pageable = 7;
    assert(WAITS_FOR(0, cudaMemcpy(on_device, &pageable, 4, cudaMemcpyHostToDevice)));
    assert(WAITS_FOR(0, cudaMemcpy(seen + 1, on_device, 4, cudaMemcpyDefault)));
    assert(WAITS_FOR(0, cudaMemcpyAsync(&pageable, on_device, 4, cudaMemcpyDeviceToHost)));
    assert(!WAITS_FOR(0, cudaMemcpy(&pageable, on_device, 0, cudaMemcpyDeviceToHost)));
    assert(!WAITS_FOR(0, cudaMemcpy(on_device + 1, on_device, 4, cudaMemcpyDefault)));
    assert(!WAITS_FOR(0, cudaMemcpyAsync(seen + 1, on_device, 4, cudaMemcpyDeviceToHost)));
    assert(!WAITS_FOR(0, cudaMemcpyAsync(on_device, &pageable, 4, cudaMemcpyHostToDevice)));
    assert(!WAITS_FOR(0, cudaMemset(on_device, 0, 4)));
}

static void check_staging()
{
    unsigned pageable = 7;
    cudaMemcpy(on_device, &pageable, 4, cudaMemcpyHostToDevice);
    pageable = 8;
    pass_on<<<1, 1, 0, apart>>>(seen, on_device);
    cudaStreamSynchronize(apart);
    assert(*seen == 0);
    cudaMemcpy(&pageable, on_device, 4, cudaMemcpyDeviceToHost);
    assert(pageable == 7);
}

static void check_memory()
{
    unsigned *plain, *pooled, *too_much;
    size_t free_bytes, all_bytes;
    cudaMalloc(&plain, 4);
    cudaMallocAsync(&pooled, 4, 0);
    assert(WAITS_FOR(apart, cudaFree(plain)));
    assert(!WAITS_FOR(0, cudaFree(pooled)));
    assert(!WAITS_FOR(0, cudaFree(NULL)));
    assert(cudaMemset(plain, 0, 4) == cudaErrorInvalidValue);
    cudaMemGetInfo(&free_bytes, &all_bytes);
    assert(cudaMalloc(&too_much, free_bytes + 1) == cudaErrorMemoryAllocation);
    assert(cudaGetLastError() == cudaErrorMemoryAllocation && cudaGetLastError() == cudaSuccess);
}

static void check_registration()
{
    char *buffer = (char *)malloc(16);
    assert(cudaHostRegister(buffer, 8, 0) == cudaSuccess);
    assert(cudaMemcpy(on_device, buffer, 16, cudaMemcpyHostToDevice) == cudaErrorInvalidValue);
    assert(cudaMemcpy(on_device, buffer, 8, cudaMemcpyHostToDevice) == cudaSuccess);
    free(buffer);
    assert(cudaMemcpy(on_device, buffer, 8, cudaMemcpyHostToDevice) == cudaErrorInvalidValue);
    assert(cudaHostUnregister(buffer) == cudaSuccess && cudaGetLastError() == cudaErrorInvalidValue);
}

static void check_errors_and_reset()
{
    visit<<<1, 2048>>>(seen);
    assert(cudaGetLastError() == cudaErrorInvalidConfiguration);
    visit<<<1, 1>>>(seen);
    fail<<<1, 1>>>();
    assert(cudaGetLastError() == cudaSuccess);
    assert(cudaDeviceSynchronize() == cudaErrorLaunchFailure);
    assert(cudaGetLastError() == cudaErrorLaunchFailure && cudaGetLastError() == cudaErrorLaunchFailure);
    assert(*seen == 11);
    assert(cudaDeviceReset() == cudaSuccess && cudaMallocHost(&seen, 16) == cudaSuccess);
    visit<<<1, 1>>>(seen);
    assert(cudaDeviceSynchronize() == cudaSuccess && *seen == 11);
}

// Nothing orders the two kernels, so what the second reads tells the schedules apart.
static unsigned race()
{
    seen[1] = 0;
    store<<<1, 1, 0, blocking>>>(seen + 1, 1);
    pass_on<<<1, 1, 0, apart>>>(seen, seen + 1);
    unsigned before_wait = seen[1];
    cudaDeviceSynchronize();
    return 10 * before_wait + *seen;
}

int main(int count, char **)
{
    cudaMallocHost(&seen, 16);
    cudaMalloc(&on_device, 16);
    cudaStreamCreate(&blocking);
    cudaStreamCreateWithFlags(&apart, cudaStreamNonBlocking);
    printf("%02u", race());
    if (count > 1)
        return 0;
    check_streams();
    check_events();
    check_copies();
    check_staging();
    check_memory();
    check_registration();
    check_errors_and_reset();
}
