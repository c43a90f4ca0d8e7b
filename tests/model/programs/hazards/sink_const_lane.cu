// The lane is a constant pointer, and null when the work is done on the host.
#include "case.h"

enum { N = 1 << 13 };
static unsigned total;
static bool other;
__global__ void solve(unsigned *a, unsigned step) { device_work(20); a[0] = a[0] * 31 + step + 1; }
static unsigned *pinned(size_t n) { unsigned *p; CHECK(cudaMallocHost(&p, n * 4)); memset(p, 0, n * 4); return p; }
struct Lane { cudaStream_t stream; };
static void run(const Lane *const lane, cudaStream_t stream, unsigned *p)
{
    for (unsigned step = 0; step < 100; step++) {
        if (lane) {
            solve<<<1, 1, 0, stream>>>(p, step);
            CHECK(cudaStreamSynchronize(lane->stream));
        } else {
            total += host_work(step, 5);
        }
    }
}

int main(int argc, char **argv)
{
    other = argc > 1;
    double begun = begin_case();
    Lane lane;
    CHECK(cudaStreamCreate(&lane.stream));
    unsigned *p = pinned(4);
    run(other ? nullptr : &lane, lane.stream, p);
    return end_case(begun, total + p[0]);
}
