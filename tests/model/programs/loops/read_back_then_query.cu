// After the download the stream is idle, and the program relies on being told so.
#include "steps.cuh"
int main()
{
    unsigned *cell = new_cell(), value = 1;
    for (unsigned step = 0; step < STEPS && value != 0; step++) {
        for (int pass = 0; pass < 12; pass++)
            mix<<<1, 2>>>(cell, pass);
        CHECK(cudaMemcpy(&value, cell, sizeof value, cudaMemcpyDeviceToHost)); // must stay
        CHECK(cudaStreamQuery(0));
    }
    printf("%u\n", value);
}
