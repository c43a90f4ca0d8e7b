// With an argument, a run of launches ends early and the host sleeps, so another thread makes the launches that are held.
#include <unistd.h>

#include "kernels.cuh"

__global__ void count_up(unsigned *cell)
{
    cell[0] += 1;
}

int main(int count, char **)
{
    unsigned *cell, seen = 0;
    CHECK(cudaMalloc(&cell, sizeof *cell));
    CHECK(cudaMemset(cell, 0, sizeof *cell));
    for (unsigned step = 0; step < 300; step++) {
        bool is_odd = count > 1 && step % 100 == 99;
        for (unsigned i = 0; i < (is_odd ? 3 : 6); i++)
            count_up<<<1, 1>>>(cell); // run: gathered
        if (is_odd)
            usleep(20000);
        CHECK(cudaMemcpy(&seen, cell, sizeof seen, cudaMemcpyDeviceToHost));
    }
    printf("%u\n", seen);
}
