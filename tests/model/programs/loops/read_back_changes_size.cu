// The bytes are all ones at first. With arguments, the download is at times empty, odd or large, or goes to the device.
#include "steps.cuh"
static __global__ void set(unsigned char *bytes, unsigned step) { bytes[step % 300] = step < 300 ? 255 : step; }
static unsigned look(unsigned char *to, const unsigned char *from, size_t count)
{
    CHECK(cudaMemcpy(to, from, count, cudaMemcpyDefault)); // must change
    return count;
}
int main(int argc, char **)
{
    static unsigned char seen[300];
    const size_t counts[] = {8, 0, 3, 256, 257};
    unsigned char *bytes, *spare;
    unsigned *cell = new_cell(), sum = 1;
    CHECK(cudaMalloc(&bytes, sizeof seen));
    CHECK(cudaMalloc(&spare, sizeof seen));
    CHECK(cudaMemset(bytes, 255, sizeof seen));
    for (unsigned step = 0; step < STEPS && sum != 0; step++) {
        for (int pass = 0; pass < 12; pass++)
            mix<<<1, 2>>>(cell, pass); // must change
        set<<<1, 1>>>(bytes, step);
        unsigned count = look(argc > 1 && step % 7 == 6 ? spare : seen, bytes, counts[argc > 1 ? step % 5 : 0]);
        for (unsigned i = 0; i <= count; i++)
            sum = sum * 31 + seen[i];
    }
    printf("%u %u\n", sum, fetch(cell));
}
