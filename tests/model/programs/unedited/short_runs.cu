// Runs of six launches between read-backs. With an argument, some end early, and a launch in one is refused.
#include "kernels.cuh"

__global__ void stir(unsigned *cell, unsigned with)
{
    cell[0] = cell[0] * 31 + with;
}

int main(int count, char **)
{
    unsigned *cell, seen = 0;
    CHECK(cudaMalloc(&cell, sizeof *cell));
    CHECK(cudaMemset(cell, 0, sizeof *cell));
    for (unsigned step = 0; step < 300; step++) {
        bool is_odd = count > 1 && step % 50 == 49;
        for (unsigned i = 0; i < (is_odd ? 3 : 6); i++) {
            stir<<<1, is_odd && i == 1 ? 5000 : 1>>>(cell, seen + i); // run: gathered
            if (cudaGetLastError() != cudaSuccess)
                printf("refused in step %u\n", step);
        }
        CHECK(cudaMemcpy(&seen, cell, sizeof seen, cudaMemcpyDeviceToHost));
    }
    printf("%u\n", seen);
}
