// A job that throws leaves its loop, and the next job, in another stream, reads its result.
#include "case.h"

enum { N = 1 << 13 };
static unsigned total;
static bool other;
__global__ void solve(unsigned *a, unsigned step) { device_work(20); a[0] = a[0] * 31 + step + 1; }
static unsigned *pinned(size_t n) { unsigned *p; CHECK(cudaMallocHost(&p, n * 4)); memset(p, 0, n * 4); return p; }
static void validate(int job, unsigned step) { if (other && job == 0 && step == 50) throw 1; }
__global__ void idle() { device_work(20); }

int main(int argc, char **argv)
{
    other = argc > 1;
    double begun = begin_case();
    cudaStream_t a, b;
    CHECK(cudaStreamCreateWithFlags(&a, cudaStreamNonBlocking));
    CHECK(cudaStreamCreateWithFlags(&b, cudaStreamNonBlocking));
    unsigned *x = pinned(4), *y = pinned(4);
    solve<<<1, 1, 0, a>>>(x, 5);
    for (int job = 0; job < 2; job++) {
        cudaStream_t s = job ? b : a;
        try {
            for (unsigned step = 0; step < 100; step++) {
                idle<<<1, 1, 0, s>>>();
                CHECK(cudaStreamSynchronize(s));
                total += host_work(step, 50);
                validate(job, step);
            }
            total += x[0];
        } catch (int) {
            total++;
        }
    }
    CHECK(cudaDeviceSynchronize());
    return end_case(begun, total);
}
