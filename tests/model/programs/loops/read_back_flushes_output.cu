// The download makes a kernel's line come before the host's.
#include "steps.cuh"
static __global__ void tell(const unsigned *cell) { printf("device %u\n", *cell); }
int main(int argc, char **)
{
    unsigned *cell = new_cell(), value = 1;
    for (unsigned step = 0; step < STEPS && value != 0; step++) {
        if (argc > 1 && step == 333)
            tell<<<1, 1>>>(cell);
        for (int pass = 0; pass < 12; pass++)
            mix<<<1, 2>>>(cell, pass);
        CHECK(cudaMemcpy(&value, cell, sizeof value, cudaMemcpyDeviceToHost)); // must stay
        printf("host %u\n", value);
    }
}
