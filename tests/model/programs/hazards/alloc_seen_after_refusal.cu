// After a refused launch, the clean-up tells whether the buffer was ever made.
#include "case.h"
__global__ void add(unsigned *sum, const unsigned *from) { *sum = *sum * 31 + from[0] + from[5]; }
static unsigned *on_device(size_t n) { unsigned *d; CHECK(cudaMalloc(&d, n * 4)); CHECK(cudaMemset(d, 0, n * 4)); return d; }
static unsigned fetch(const unsigned *d) { unsigned v; CHECK(cudaMemcpy(&v, d, 4, cudaMemcpyDeviceToHost)); return v; }
int main(int argc, char **)
{
    unsigned *sum = on_device(8), *scratch = nullptr;
    for (int step = 0; step < 30; step++) {
        add<<<argc > 1 ? 0 : 1, 1>>>(sum, sum);
        if (cudaGetLastError() != cudaSuccess)
            goto done;
        CHECK(cudaMalloc(&scratch, 4096));
        CHECK(cudaMemset(scratch, step, 32));
        add<<<1, 1>>>(sum, scratch);
        CHECK(cudaFree(scratch));
    }
done:
    printf("%u %s\n", fetch(sum), scratch ? "ran" : "nothing to do");
}
