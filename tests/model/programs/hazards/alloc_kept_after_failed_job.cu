// A job that throws leaves the loop between two buffers, and a worker then needs the memory.
#include "case.h"
#include <stdexcept>
#include <thread>

static unsigned fetch(const unsigned *d) { unsigned v; CHECK(cudaMemcpy(&v, d, 4, cudaMemcpyDeviceToHost)); return v; }
__global__ void solve(unsigned *a, unsigned step) { device_work(20); a[0] = a[0] * 31 + step + 1; }
static void check(bool is_bad) { if (is_bad) throw std::runtime_error("bad job"); }
static void fall_back()
{
    unsigned *all;
    CHECK(cudaMalloc(&all, 150 << 20));
    CHECK(cudaFree(all));
}
int main(int argc, char **)
{
    const size_t bytes = argc > 1 ? 150 << 20 : 1 << 20;
    size_t free_bytes, all_bytes;
    CHECK(cudaMemGetInfo(&free_bytes, &all_bytes));
    try {
        for (int job = 0; job < 12; job++) {
            unsigned *d;
            CHECK(cudaMalloc(&d, bytes));
            CHECK(cudaMemset(d, 0, 4));
            solve<<<1, 1>>>(d, job);
            printf("%u\n", fetch(d));
            CHECK(cudaFree(d));
            check(argc > 1 && job == 3);
        }
    } catch (const std::exception &error) {
        std::thread(fall_back).join();
    }
}
