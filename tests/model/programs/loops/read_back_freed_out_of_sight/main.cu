// A library frees the buffer that each step fills, and its address may come back.
#include "steps.cuh"
unsigned *grow(unsigned *buffer);
int main()
{
    unsigned *cell = new_cell(), *other = new_cell(), value = 1;
    for (unsigned step = 0; step < STEPS && value != 0; step++) {
        if (step == 333)
            other = grow(other);
        CHECK(cudaMemset(other, 2, 4));
        for (int pass = 0; pass < 12; pass++)
            fold<<<1, 1>>>(cell, other); // likely changes
        CHECK(cudaMemcpy(&value, cell, sizeof value, cudaMemcpyDeviceToHost)); // must stay
    }
    printf("%u\n", value);
}
