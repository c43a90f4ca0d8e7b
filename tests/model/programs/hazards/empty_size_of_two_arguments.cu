// A macro multiplies two of its arguments to the size of the download below the wait, and the first may be 0.
#include "case.h"

enum { N = 1 << 13 };
__global__ void solve(unsigned *d, unsigned *progress) { device_work(20); *d = *d * 31 + 1; *progress += 1; }
#define DOWNLOAD_ROWS(to, from, rows, pitch) CHECK(cudaMemcpy(to, from, rows * pitch, cudaMemcpyDeviceToHost))

int main(int argc, char **)
{
    const bool other = argc > 1;
    unsigned total = 0, result = 0, spare[4] = {0}, *d, *progress;
    double begun = begin_case();
    CHECK(cudaMalloc(&d, 16));
    CHECK(cudaMemset(d, 0, 16));
    CHECK(cudaMallocHost(&progress, 16));
    memset(progress, 0, 16);
    size_t rows = other ? 0 : 1, pitch = 4;
    for (unsigned step = 0; step < 2000; step++) {
        solve<<<1, 1>>>(d, progress);
        CHECK(cudaDeviceSynchronize());
        DOWNLOAD_ROWS(&result, d, rows, pitch);
        total += result;
        if (other) total = total * 3 + progress[0];
    }
    CHECK(cudaDeviceSynchronize());
    return end_case(begun, total);
}
