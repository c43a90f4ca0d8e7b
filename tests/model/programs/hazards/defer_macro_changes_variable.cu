// A macro of several statements ends by changing the stream that is waited for.
#include "case.h"
static unsigned *p, *q, total, noise = 1;
static bool other;
__global__ void solve(unsigned *a, unsigned step) { device_work(400); a[0] = a[0] * 31 + step + 1; }
#define WORK_AND_FLIP() noise = host_work(noise, 200); if (other) s = t

int main(int argc, char **argv)
{
    other = argc > 1;
    double begun = begin_case();
    CHECK(cudaMallocHost(&p, 4096));
    memset(p, 0, 4096);
    cudaStream_t s, t;
    CHECK(cudaStreamCreateWithFlags(&s, cudaStreamNonBlocking));
    CHECK(cudaStreamCreateWithFlags(&t, cudaStreamNonBlocking));
    CHECK(cudaMallocHost(&q, 4096));
    memset(q, 0, 4096);
    for (unsigned step = 0; step < 40; step++) {
        solve<<<1, 1, 0, s>>>(p, step);
        CHECK(cudaStreamSynchronize(s));
        WORK_AND_FLIP();
        total += p[0];
    }
    CHECK(cudaDeviceSynchronize());
    return end_case(begun, total + noise + p[0]);
}
