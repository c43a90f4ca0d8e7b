// The fill of managed memory blocks. That orders it before the side stream's kernel, and lets the host read
// what an earlier kernel wrote.
#include "case.h"

__global__ void mix(unsigned *cell, unsigned by) { *cell = *cell * 31 + by; }

static cudaStream_t side;
static unsigned *progress;

static unsigned measure(unsigned by)
{
    unsigned *sum;
    CHECK(cudaMallocManaged(&sum, sizeof *sum)); // must change
    mix<<<1, 1>>>(progress, by);
    CHECK(cudaMemset(sum, 0, sizeof *sum));
    unsigned seen = *progress;
    mix<<<1, 1, 0, side>>>(sum, by);
    CHECK(cudaStreamSynchronize(side));
    unsigned result = *sum + seen;
    CHECK(cudaFree(sum));
    return result;
}

int main(int argc, char **)
{
    CHECK(cudaStreamCreateWithFlags(&side, cudaStreamNonBlocking));
    CHECK(cudaMallocHost(&progress, sizeof *progress));
    *progress = 1;
    for (unsigned step = 0; step < 12; step++)
        printf("%u\n", measure(step + argc));
}
