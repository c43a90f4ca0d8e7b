// Two threads take turns at a buffer that fits on the device only once.
#include "case.h"
#include <atomic>
#include <thread>

static unsigned fetch(const unsigned *d) { unsigned v; CHECK(cudaMemcpy(&v, d, 4, cudaMemcpyDeviceToHost)); return v; }
__global__ void solve(unsigned *a, unsigned step) { device_work(20); a[0] = a[0] * 31 + step + 1; }
static std::atomic<int> asked, answered;
static void validate()
{
    for (int i = 1; i <= 12; i++) {
        while (asked < i)
            std::this_thread::yield();
        unsigned *reference;
        CHECK(cudaMalloc(&reference, 150 << 20));
        CHECK(cudaFree(reference));
        answered = i;
    }
}
int main(int argc, char **)
{
    const bool validates = argc > 1;
    const size_t bytes = validates ? 150 << 20 : 1 << 20;
    size_t free_bytes, all_bytes;
    CHECK(cudaMemGetInfo(&free_bytes, &all_bytes));
    std::thread validator;
    if (validates)
        validator = std::thread(validate);
    for (int step = 0; step < 12; step++) {
        unsigned *d;
        CHECK(cudaMalloc(&d, bytes));
        CHECK(cudaMemset(d, 0, 4));
        solve<<<1, 1>>>(d, step);
        printf("%u\n", fetch(d));
        CHECK(cudaFree(d));
        asked++;
        while (validates && answered <= step)
            std::this_thread::yield();
    }
    if (validates)
        validator.join();
}
