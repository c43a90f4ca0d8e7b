// Clearing a std::function destroys its capture, whose destructor updates the table.
#include "case.h"
#include <functional>
#include <memory>

enum { N = 1 << 13 };
static unsigned total;
static bool other;
__global__ void mix(unsigned *a, const unsigned *b) { device_work(20); a[0] = a[0] * 31 + b[0] + 1; }
static unsigned *on_device(size_t n) { unsigned *d; CHECK(cudaMalloc(&d, n * 4)); CHECK(cudaMemset(d, 0, n * 4)); return d; }
static unsigned h[N];
struct Lease { ~Lease() { h[0]++; } };

int main(int argc, char **argv)
{
    other = argc > 1;
    double begun = begin_case();
    std::function<void()> task = [lease = std::make_shared<Lease>()] {};
    unsigned *d = on_device(N), *sum = on_device(1), result;
    for (unsigned step = 0; step < 100; step++) {
        CHECK(cudaMemcpy(d, h, sizeof h, cudaMemcpyHostToDevice));
        mix<<<1, 1>>>(sum, d);
        if (other) {
            task = nullptr;
        }
    }
    CHECK(cudaMemcpy(&result, sum, 4, cudaMemcpyDeviceToHost));
    total += result;
    CHECK(cudaDeviceSynchronize());
    return end_case(begun, total);
}
