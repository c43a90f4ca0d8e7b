// The count of items that are read comes from a second download, which is deferred too.
#include "case.h"

enum { N = 1 << 17 };
static unsigned h[N], total;
static bool other;
__global__ void solve(unsigned *a, unsigned step) { device_work(20); a[0] = a[0] * 31 + step + 1; }
__global__ void evolve(unsigned *a, unsigned step) { EACH(i, 400) a[i] = a[i] * 31 + step + i; }
static unsigned *on_device(size_t n) { unsigned *d; CHECK(cudaMalloc(&d, n * 4)); CHECK(cudaMemset(d, 0, n * 4)); return d; }
static unsigned fetch(const unsigned *d) { unsigned v; CHECK(cudaMemcpy(&v, d, 4, cudaMemcpyDeviceToHost)); return v; }
static struct Stats { unsigned best, count, bins[N / 4]; } stats;
__global__ void tally(Stats *s, unsigned step, bool grows) { s->count = grows ? step + 1 : 0; s->best = step; }

int main(int argc, char **argv)
{
    other = argc > 1;
    double begun = begin_case();
    unsigned *d = on_device(N), *d_log = on_device(1);
    Stats *d_stats = (Stats *)on_device(sizeof stats / 4);
    for (unsigned step = 0; step < 100; step++) {
        evolve<<<1, 1>>>(d, step);
        tally<<<1, 1>>>(d_stats, step, other);
        CHECK(cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost));
        CHECK(cudaMemcpy(&stats, d_stats, sizeof stats, cudaMemcpyDeviceToHost));
        if (step % 4 == 3) {
            for (unsigned i = 0; i <= stats.count; i++)
                solve<<<1, 1>>>(d_log, h[i]);
        }
    }
    return end_case(begun, fetch(d_log));
}
