// With arguments, the buffer that each step fills is freed, and its address may come back.
#include "steps.cuh"
int main(int argc, char **)
{
    unsigned *cell = new_cell(), *other = new_cell(), value = 1;
    for (unsigned step = 0; step < STEPS && value != 0; step++) {
        if (argc > 1 && step == 333) {
            CHECK(cudaFree(other));
            other = new_cell();
        }
        CHECK(cudaMemset(other, 2, 4));
        for (int pass = 0; pass < 12; pass++)
            fold<<<1, 1>>>(cell, other);
        CHECK(cudaMemcpy(&value, cell, sizeof value, cudaMemcpyDeviceToHost)); // must stay
    }
    printf("%u\n", value);
}
