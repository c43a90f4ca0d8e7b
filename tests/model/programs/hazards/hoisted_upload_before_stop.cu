// The first round tells a kernel to stop, before the upload that waits for it.
#include "case.h"

static unsigned *on_device(size_t n) { unsigned *d; CHECK(cudaMalloc(&d, n * 4)); CHECK(cudaMemset(d, 0, n * 4)); return d; }
static unsigned *pinned(size_t n) { unsigned *p; CHECK(cudaMallocHost(&p, n * 4)); memset(p, 0, n * 4); return p; }
static unsigned fetch(const unsigned *d) { unsigned v; CHECK(cudaMemcpy(&v, d, 4, cudaMemcpyDeviceToHost)); return v; }
__global__ void add(const unsigned *in, unsigned *sum) { *sum = *sum * 31 + in[0] + in[1] * 3 + in[2] * 7; }
enum { N = 1 << 16 };
static unsigned h[N];
__global__ void serve(volatile unsigned *stop, unsigned *late)
{
    long long end = clock64() + 1900ll * 200;
    while (!*stop && clock64() < end) {
    }
    *late += !*stop;
}
int main(int argc, char **)
{
    unsigned *table = on_device(N), *sum = on_device(1), *late = on_device(1), total = 0;
    volatile unsigned *stop = pinned(1);
    fill(h, N, 3);
    if (argc > 1)
        serve<<<1, 1>>>(stop, late);
    for (int round = 0; round < 40; round++) {
        *stop = 1;
        CHECK(cudaMemcpy(table, h, sizeof h, cudaMemcpyHostToDevice));
        add<<<1, 1>>>(table, sum);
        total += fetch(sum);
    }
    printf("%u %u\n", total, fetch(late));
}
