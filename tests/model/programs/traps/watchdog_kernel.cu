// Given an argument, a monitor kernel runs in a non-blocking stream until the host stops it (or for a second).
#include "case.h"

enum { N = 1 << 13 };
static unsigned weights[N], state[N];

__global__ void apply(const unsigned *weights, unsigned *state, int n)
{
    EACH(i, n) state[i] = state[i] * 31 + weights[i];
}

__global__ void monitor(const volatile unsigned *stop, unsigned *timed_out)
{
    long long end = clock64() + 1900000000ll;
    while (!*stop && clock64() < end) {
    }
    *timed_out = !*stop;
}

int main(int argc, char **)
{
    unsigned *d_weights, *d_state, *flags;
    cudaStream_t side;
    cudaFuncAttributes loaded;
    fill(weights, N, 9);
    double begun = begin_case();
    CHECK(cudaMalloc(&d_weights, sizeof weights));
    CHECK(cudaMalloc(&d_state, sizeof state));
    CHECK(cudaMemset(d_state, 0, sizeof state));
    CHECK(cudaMallocHost(&flags, 2 * sizeof *flags));
    CHECK(cudaStreamCreateWithFlags(&side, cudaStreamNonBlocking));
    CHECK(cudaFuncGetAttributes(&loaded, apply)); // so that loading it later does not wait
    flags[0] = flags[1] = 0;
    if (argc > 1)
        monitor<<<1, 1, 0, side>>>(&flags[0], &flags[1]);
    for (unsigned step = 0; step < 200; step++) {
        CHECK(cudaMemcpy(d_weights, weights, sizeof weights, cudaMemcpyHostToDevice));
        apply<<<BLOCKS, THREADS>>>(d_weights, d_state, N);
        if (step == 100)
            weights[0] += 1;
    }
    *(volatile unsigned *)flags = 1;
    CHECK(cudaDeviceSynchronize());
    CHECK(cudaMemcpy(state, d_state, sizeof state, cudaMemcpyDeviceToHost));
    return end_case(begun, digest(state, N) + flags[1]);
}
