// Kernels in two streams share a variable that no argument names.
#include "common.h"

static __device__ unsigned handed_over;

static __global__ void produce(unsigned value)
{
    linger(500);
    handed_over = value;
}

static __global__ void consume(unsigned *total)
{
    *total = *total * 31 + handed_over;
}

int main()
{
    unsigned *total = device_words(1);
    cudaStream_t first = new_stream(cudaStreamNonBlocking);
    cudaStream_t second = new_stream(cudaStreamNonBlocking);
    REPEAT (round, ROUNDS) {
        produce<<<1, 1, 0, first>>>(round);
        CHECK(cudaStreamSynchronize(first)); //! unknown device_variables
        consume<<<1, 1, 0, second>>>(total);
        CHECK(cudaStreamSynchronize(second));
        think(500);
    }
    use_and_free(total);
    return finish();
}
