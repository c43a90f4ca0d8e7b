// With an option a host function in a second stream stops the timer, after the wait for the first.
#include "case.h"

enum { N = 1 << 13 };
static unsigned total;
static bool other;
static unsigned h[N];
__global__ void solve(unsigned *a, unsigned step) { device_work(20); a[0] = a[0] * 31 + step + 1; }
static unsigned *device(size_t n) { unsigned *p; CHECK(cudaMalloc(&p, n * 4)); CHECK(cudaMemset(p, 0, n * 4)); return p; }
static cudaStream_t new_stream() { cudaStream_t s; CHECK(cudaStreamCreateWithFlags(&s, cudaStreamNonBlocking)); return s; }
static double last_done;
static void stamp(void *) { last_done = now(); }

int main(int argc, char **argv)
{
    other = argc > 1;
    double begun = begin_case();
    unsigned *d = device(1);
    CHECK(cudaDeviceSynchronize());
    cudaStream_t lane = new_stream(), side = new_stream();
    for (unsigned step = 0; step < 100; step++) {
        solve<<<1, 1, 0, lane>>>(d, step);
        CHECK(cudaStreamSynchronize(lane));
        if (other) {
            CHECK(cudaLaunchHostFunc(side, stamp, nullptr));
            CHECK(cudaStreamSynchronize(side));
        }
        total += host_work(step, 20);
    }
    CHECK(cudaStreamSynchronize(lane));
    CHECK(cudaMemcpy(h, d, 4, cudaMemcpyDeviceToHost));
    total += h[0];
    return end_case(begun, total);
}
