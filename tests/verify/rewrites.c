// Waste in plain C, through the runtime and through the driver API. on_gpu.sh patches it, and verifies the
// result.
#include <cuda.h>
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    ROUNDS = 200,
    BYTES = 4 << 20,
};

static unsigned checksum;

static void check(int status)
{
    if (status != 0)
        exit(1);
}

static void through_driver(unsigned round)
{
    CUdeviceptr words;
    unsigned value;
    check(cuMemAlloc(&words, BYTES));
    check(cuMemsetD32(words, round, BYTES / sizeof value));
    check(cuMemcpyDtoH(&value, words, sizeof value));
    check(cuMemFree(words));
    checksum = checksum * 31 + value;
}

static void through_runtime(unsigned round)
{
    void *words;
    unsigned *staging;
    unsigned *frame = calloc(BYTES, 1);
    frame[0] = round;
    check(cudaMalloc(&words, BYTES));
    check(cudaMallocHost((void **)&staging, sizeof *staging));
    check(cudaMemcpy(words, frame, BYTES, cudaMemcpyHostToDevice));
    check(cudaMemcpy(staging, words, sizeof *staging, cudaMemcpyDeviceToHost));
    checksum = checksum * 31 + *staging;
    check(cudaFreeHost(staging));
    check(cudaFree(words));
    free(frame);
}

int main(void)
{
    check(cudaFree(NULL));
    for (unsigned round = 0; round < ROUNDS; round++) {
        through_driver(round);
        through_runtime(round);
    }
    printf("checksum %08x\n", checksum);
    return 0;
}
