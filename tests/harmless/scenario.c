#include "scenario.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>

CUcontext context;
CUdeviceptr on_device;
unsigned *pinned;
volatile unsigned sink;

static CUfunction store;

static const char store_code[] = ".version 6.0\n"
                                 ".target sm_70\n"
                                 ".address_size 64\n"
                                 ".visible .entry store(.param .u64 address, .param .u64 value) {\n"
                                 "    .reg .u64 %a, %v;\n"
                                 "    ld.param.u64 %a, [address];\n"
                                 "    ld.param.u64 %v, [value];\n"
                                 "    st.u32 [%a], %v;\n"
                                 "    ret;\n"
                                 "}\n";

void start_device(void)
{
    CUmodule module;
    REQUIRE(cuInit(0) == CUDA_SUCCESS);
    REQUIRE(cuDevicePrimaryCtxRetain(&context, 0) == CUDA_SUCCESS);
    REQUIRE(cuCtxSetCurrent(context) == CUDA_SUCCESS);
    REQUIRE(cuModuleLoadData(&module, store_code) == CUDA_SUCCESS);
    REQUIRE(cuModuleGetFunction(&store, module, "store") == CUDA_SUCCESS);
    on_device = new_buffer();
    REQUIRE(cuMemAllocHost((void **)&pinned, BYTES) == CUDA_SUCCESS);
}

CUdeviceptr new_buffer(void)
{
    CUdeviceptr buffer;
    REQUIRE(cuMemAlloc(&buffer, BYTES) == CUDA_SUCCESS);
    return buffer;
}

void launch_store(CUdeviceptr address, size_t value)
{
    void *arguments[] = {&address, &value};
    REQUIRE(cuLaunchKernel(store, 1, 1, 1, 1, 1, 1, 0, NULL, arguments, NULL) == CUDA_SUCCESS);
}

void download(void *buffer)
{
    REQUIRE(cuMemcpyDtoH(buffer, on_device, BYTES) == CUDA_SUCCESS);
}

void guard_pinned(unsigned value)
{
    launch_store((CUdeviceptr)pinned, value);
    REQUIRE(cuCtxSynchronize() == CUDA_SUCCESS);
}

bool goes_on(unsigned round, unsigned rounds)
{
    const long long second_ns = 1000000000;
    static long long deadline_ns;
    struct timespec now;
    syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now); // the function would be recorded
    long long now_ns = now.tv_sec * second_ns + now.tv_nsec;
    deadline_ns = round == 0 ? now_ns + second_ns : deadline_ns;
    return round < rounds && (round < 100 || now_ns < deadline_ns || getenv("STANDIN"));
}

volatile char *forbidden_page(void)
{
    return mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}
