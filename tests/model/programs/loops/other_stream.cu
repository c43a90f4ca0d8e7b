// An event hands the result to another stream.
#include "steps.cuh"
int main(int argc, char **)
{
    unsigned *cell = new_cell();
    unsigned *sum = new_cell();
    cudaStream_t side;
    cudaEvent_t ready;
    CHECK(cudaStreamCreateWithFlags(&side, cudaStreamNonBlocking));
    CHECK(cudaEventCreate(&ready));
    for (unsigned step = 0; step < STEPS; step++) {
        mix<<<1, 2>>>(cell, step); // must change
        if (argc > 1 && step % 70 == 69) {
            CHECK(cudaEventRecord(ready));
            CHECK(cudaStreamWaitEvent(side, ready));
            fold<<<1, 1, 0, side>>>(sum, cell);
            CHECK(cudaStreamSynchronize(side));
        }
    }
    printf("%u\n", fetch(sum));
    printf("%u\n", fetch(cell));
}
