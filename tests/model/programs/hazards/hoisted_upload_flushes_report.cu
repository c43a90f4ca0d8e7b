// A kernel prints before the loop, and the first round's heading comes before the upload that shows it.
#include "case.h"

static unsigned *on_device(size_t n) { unsigned *d; CHECK(cudaMalloc(&d, n * 4)); CHECK(cudaMemset(d, 0, n * 4)); return d; }
static unsigned fetch(const unsigned *d) { unsigned v; CHECK(cudaMemcpy(&v, d, 4, cudaMemcpyDeviceToHost)); return v; }
__global__ void add(const unsigned *in, unsigned *sum) { *sum = *sum * 31 + in[0] + in[1] * 3 + in[2] * 7; }
__global__ void report(const unsigned *a) { printf("device: %u\n", a[0]); }
enum { N = 1 << 16 };
static unsigned h[N];
int main(int argc, char **)
{
    unsigned *table = on_device(N), *sum = on_device(1);
    fill(h, N, 3);
    if (argc > 1)
        report<<<1, 1>>>(sum);
    for (int round = 0; round < 40; round++) {
        printf("round %d\n", round);
        CHECK(cudaMemcpy(table, h, sizeof h, cudaMemcpyHostToDevice));
        add<<<1, 1>>>(table, sum);
        unsigned result = fetch(sum);
        printf("%u\n", result);
    }
}
