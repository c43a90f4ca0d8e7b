// The download also waits for another stream's copy and event, and for a kernel that writes to pinned memory.
#include "steps.cuh"
static __global__ void publish(unsigned *to, const unsigned *from) { *to = *from; }
int main(int argc, char **)
{
    unsigned *cell = new_cell(), *other = new_cell(), *pinned, value = 1, sum = 0;
    cudaStream_t side;
    cudaEvent_t copied;
    CHECK(cudaStreamCreate(&side));
    CHECK(cudaEventCreate(&copied));
    CHECK(cudaMallocHost(&pinned, 16));
    for (unsigned step = 0; step < STEPS && value != 0; step++) {
        if (argc > 1) {
            mix<<<1, 2, 0, side>>>(other, step);
            CHECK(cudaMemcpyAsync(pinned + 1, other, 4, cudaMemcpyDeviceToHost, side));
            CHECK(cudaEventRecord(copied, side));
        }
        for (int pass = 0; pass < 12; pass++)
            mix<<<1, 2>>>(cell, pass); // must change
        publish<<<1, 1>>>(pinned, cell);
        CHECK(cudaMemcpy(&value, cell, sizeof value, cudaMemcpyDeviceToHost)); // must change
        sum = sum * 31 + pinned[0];
        if (argc > 1)
            sum += pinned[1] + cudaEventQuery(copied);
    }
    printf("%u %u\n", value, sum);
}
