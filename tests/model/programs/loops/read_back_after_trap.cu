// The kernel before the read-back fails, so no bytes come.
#include "steps.cuh"
static __global__ void guarded(unsigned *cell, bool is_wrong) { if (is_wrong) __trap(); cell[0]++; }
int main(int argc, char **)
{
    unsigned *cell = new_cell(), value = 1;
    for (unsigned step = 0; step < STEPS && value != 0; step++) {
        for (int pass = 0; pass < 12; pass++)
            mix<<<1, 2>>>(cell, pass);
        guarded<<<1, 1>>>(cell, argc > 1 && step == 333); // must change
        CHECK(cudaMemcpy(&value, cell, sizeof value, cudaMemcpyDeviceToHost)); // must change
    }
    printf("%u\n", value);
}
