// An asynchronous upload from ordinary memory does not wait, so a kernel's line comes after the host's.
#include "case.h"

static unsigned *on_device(size_t n) { unsigned *d; CHECK(cudaMalloc(&d, n * 4)); CHECK(cudaMemset(d, 0, n * 4)); return d; }
static unsigned fetch(const unsigned *d) { unsigned v; CHECK(cudaMemcpy(&v, d, 4, cudaMemcpyDeviceToHost)); return v; }
__global__ void add(const unsigned *in, unsigned *sum) { *sum = *sum * 31 + in[0] + in[1] * 3 + in[2] * 7; }
__global__ void report(const unsigned *a) { printf("device: %u\n", a[0]); }
enum { N = 1 << 18 };
int main(int argc, char **)
{
    unsigned *d = on_device(N), *sum = on_device(1);
    unsigned *h = (unsigned *)malloc(N * 4);
    fill(h, N, 0);
    for (unsigned batch = 0; batch < 40; batch++) {
        if (argc > 1)
            report<<<1, 1>>>(sum);
        CHECK(cudaMemcpyAsync(d, h, N * 4, cudaMemcpyHostToDevice, 0));
        add<<<1, 1>>>(d, sum);
        fill(h, N, batch + 1);
        printf("batch %u is queued\n", batch);
        unsigned result = fetch(sum);
        printf("%u\n", result);
    }
    free(h);
}
