// The count comes down asynchronously before the loop, whose first statement waits for its event.
#include "case.h"

enum { N = 1 << 13 };
static unsigned total;
static bool other;
static unsigned *on_device(size_t n) { unsigned *d; CHECK(cudaMalloc(&d, n * 4)); CHECK(cudaMemset(d, 0, n * 4)); return d; }
static unsigned *pinned(size_t n) { unsigned *p; CHECK(cudaMallocHost(&p, n * 4)); memset(p, 0, n * 4); return p; }
__global__ void measure(unsigned *n, unsigned wanted) { device_work(20); *n = wanted; }
__global__ void use(unsigned *scratch, unsigned n, unsigned *sum) { EACH(i, (int)n) scratch[i] = i; *sum += scratch[n - 1]; }

int main(int argc, char **argv)
{
    other = argc > 1;
    double begun = begin_case();
    unsigned *n = pinned(1), *sum = pinned(1), *d_n = on_device(1);
    cudaEvent_t counted;
    CHECK(cudaEventCreate(&counted));
    measure<<<1, 1>>>(d_n, other ? 4000 : 1000);
    CHECK(cudaMemcpyAsync(n, d_n, 4, cudaMemcpyDeviceToHost));
    CHECK(cudaEventRecord(counted));
    for (unsigned step = 0; step < 100; step++) {
        CHECK(cudaEventSynchronize(counted));
        unsigned *scratch;
        CHECK(cudaMalloc(&scratch, *n * sizeof *scratch));
        use<<<1, 1>>>(scratch, *n, sum);
        CHECK(cudaFree(scratch));
    }
    CHECK(cudaDeviceSynchronize());
    total += *sum;
    CHECK(cudaDeviceSynchronize());
    return end_case(begun, total);
}
