// An asynchronous download, behind a fill and a copy. With arguments it goes to pinned memory, where it does not block.
#include "steps.cuh"
int main(int argc, char **)
{
    unsigned *cell = new_cell(), *other = new_cell(), *pinned, pageable = 1;
    cudaStream_t stream;
    CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    CHECK(cudaMallocHost(&pinned, 4));
    CHECK(cudaDeviceSynchronize());
    unsigned *value = argc > 1 ? pinned : &pageable;
    *value = 1;
    for (unsigned step = 0; step < STEPS && *value != 0; step++) {
        CHECK(cudaMemsetAsync(other, step / 100, 4, stream)); // must change
        for (int pass = 0; pass < 12; pass++)
            fold<<<1, 1, 0, stream>>>(cell, other); // must change
        CHECK(cudaMemcpyAsync(other, cell, 4, cudaMemcpyDeviceToDevice, stream)); // must change
        mix<<<1, 2, 0, stream>>>(other, 7);
        fold<<<1, 1, 0, stream>>>(cell, other);
        CHECK(cudaMemcpyAsync(value, cell, 4, cudaMemcpyDeviceToHost, stream)); // must change
        CHECK(cudaStreamSynchronize(stream));
    }
    printf("%u\n", *value);
}
