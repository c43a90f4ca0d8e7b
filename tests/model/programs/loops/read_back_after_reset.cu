// The loop runs again after a reset, which has unpinned the page that the bytes come to.
#include "steps.cuh"
static unsigned solve()
{
    unsigned *cell = new_cell(), value = 1;
    for (unsigned step = 0; step < STEPS && value != 0; step++) {
        for (int pass = 0; pass < 12; pass++)
            mix<<<1, 2>>>(cell, pass); // must change
        CHECK(cudaMemcpy(&value, cell, sizeof value, cudaMemcpyDeviceToHost)); // must change
    }
    return value;
}
int main(int argc, char **)
{
    printf("%u\n", solve());
    if (argc > 1) {
        CHECK(cudaDeviceReset());
        printf("%u\n", solve());
    }
}
