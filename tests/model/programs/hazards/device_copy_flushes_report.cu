// A copy within the device does not wait, so a kernel's line comes after the host's.
#include "case.h"

static unsigned *on_device(size_t n) { unsigned *d; CHECK(cudaMalloc(&d, n * 4)); CHECK(cudaMemset(d, 0, n * 4)); return d; }
static unsigned fetch(const unsigned *d) { unsigned v; CHECK(cudaMemcpy(&v, d, 4, cudaMemcpyDeviceToHost)); return v; }
__global__ void add(const unsigned *in, unsigned *sum) { *sum = *sum * 31 + in[0] + in[1] * 3 + in[2] * 7; }
__global__ void report(const unsigned *a) { printf("device: %u\n", a[0]); }
enum { N = 1 << 20 };
int main(int argc, char **)
{
    unsigned *initial = on_device(N), *state = on_device(N), *sum = on_device(1);
    for (unsigned step = 0; step < 60; step++) {
        if (argc > 1)
            report<<<1, 1>>>(sum);
        CHECK(cudaMemcpy(state, initial, N * 4, cudaMemcpyDeviceToDevice));
        printf("step %u\n", step);
        add<<<1, 1>>>(state, sum);
        unsigned result = fetch(sum);
        printf("%u\n", result);
    }
}
