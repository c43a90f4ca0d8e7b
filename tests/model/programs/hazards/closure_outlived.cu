// A host function is given a closure on the stack, which only the wait keeps alive.
#include "case.h"

enum { N = 1 << 13 };
static unsigned *d, *out, total;
static bool other;
static unsigned *on_device(size_t n) { unsigned *d; CHECK(cudaMalloc(&d, n * 4)); CHECK(cudaMemset(d, 0, n * 4)); return d; }
static unsigned *pinned(size_t n) { unsigned *p; CHECK(cudaMallocHost(&p, n * 4)); memset(p, 0, n * 4); return p; }
static unsigned fetch(const unsigned *from) { unsigned v; CHECK(cudaMemcpy(&v, from, sizeof v, cudaMemcpyDeviceToHost)); return v; }
__global__ void solve(unsigned *a, unsigned *o, unsigned step) { device_work(400); a[0] = a[0] * 31 + step + 1; o[0] = a[0] % 7; }

template <class Job> static void call_job(void *job) { (*static_cast<Job *>(job))(); }
template <class Job> __attribute__((noinline)) static void run_step(unsigned step, Job job)
{
    solve<<<1, 1>>>(d, out, step);
    if (other) CHECK(cudaLaunchHostFunc(0, call_job<Job>, &job));
    CHECK(cudaDeviceSynchronize());
}
__attribute__((noinline)) static unsigned scratch(unsigned seed) { unsigned block[64]; fill(block, 64, seed); return digest(block, 64); }

int main(int argc, char **argv)
{
    other = argc > 1;
    double begun = begin_case();
    d = on_device(N);
    out = pinned(16);
    unsigned seen = 0;
    for (unsigned step = 0; step < 60; step++) {
        run_step(step, [&] { seen = seen * 3 + out[0]; });
        total += host_work(step, 200) + scratch(step);
    }
    CHECK(cudaDeviceSynchronize());
    total += seen;
    total += fetch(d);
    return end_case(begun, total);
}
