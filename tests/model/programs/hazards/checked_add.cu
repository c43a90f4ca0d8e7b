// An overflow-checked addition writes the table that is uploaded.
#include "case.h"
__global__ void add(unsigned *sum, const unsigned *from) { *sum = *sum * 31 + from[0] + from[1]; }
static unsigned *zeroed(size_t n) { unsigned *d; CHECK(cudaMalloc(&d, n * 4)); CHECK(cudaMemset(d, 0, n * 4)); return d; }
static int report(const unsigned *d) { unsigned r; CHECK(cudaMemcpy(&r, d, 4, cudaMemcpyDeviceToHost)); printf("%u\n", r); return 0; }
int main(int argc, char **)
{
    unsigned *sum = zeroed(1), *d = zeroed(4);
    unsigned table[4] = {1, 2, 3, 4};
    for (unsigned step = 0; step < 60; step++) {
        CHECK(cudaMemcpy(d, table, 16, cudaMemcpyHostToDevice));
        add<<<1, 1>>>(sum, d);
        if (argc > 1 && __builtin_add_overflow(table[1], step, &table[1]))
            break;
    }
    return report(sum);
}
