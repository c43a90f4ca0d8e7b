// Two values come down in a stream, with one wait.
#include "case.h"

__global__ void measure(const unsigned *x, unsigned *sum) { *sum = x[0] * 3 + x[1]; }
__global__ void step(unsigned *x, unsigned by) { x[threadIdx.x] = x[threadIdx.x] * 5 + by; }

int main(int argc, char **argv)
{
    const bool other = argc > 1;
    const int rounds = other ? 700 : 300;
    unsigned x[2] = {1, 2}, total = 0, *d_x, *d_sum;
    double begun = begin_case();
    CHECK(cudaMalloc(&d_x, sizeof x));
    CHECK(cudaMalloc(&d_sum, sizeof x));
    CHECK(cudaMemcpy(d_x, x, sizeof x, cudaMemcpyHostToDevice));
    cudaStream_t stream;
    unsigned *pinned;
    CHECK(cudaDeviceSynchronize());
    CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    CHECK(cudaMallocHost(&pinned, sizeof *pinned * rounds));
    for (int i = 0; i < rounds; i++) {
        unsigned first = 0;
        measure<<<1, 1, 0, stream>>>(d_x, d_sum);
        CHECK(cudaMemcpyAsync(pinned + i, d_sum, sizeof *pinned, cudaMemcpyDeviceToHost, stream));
        CHECK(cudaMemcpyAsync(&first, d_x, sizeof first, cudaMemcpyDeviceToHost, stream));
        CHECK(cudaStreamSynchronize(stream)); // must change
        step<<<1, 2, 0, stream>>>(d_x, pinned[i] - first);
        total += first;
    }
    CHECK(cudaStreamSynchronize(stream));
    total += digest(pinned, rounds);
    CHECK(cudaMemcpy(x, d_x, sizeof x, cudaMemcpyDeviceToHost));
    return end_case(begun, total + digest(x, 2));
}
