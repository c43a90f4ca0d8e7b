// The global operator new gives managed memory, so a copy to a std::vector stays on the device.
#include "case.h"
#include <vector>
static bool is_managed;
void *operator new(size_t bytes)
{
    void *items;
    if (!is_managed)
        return malloc(bytes);
    CHECK(cudaMallocManaged(&items, bytes));
    return items;
}
void operator delete(void *) noexcept {}
void operator delete(void *, size_t) noexcept {}
__global__ void count(unsigned *a) { device_work(20); a[0]++; }
static unsigned *on_device(size_t n) { unsigned *d; CHECK(cudaMalloc(&d, n * 4)); CHECK(cudaMemset(d, 0, n * 4)); return d; }
int main(int argc, char **)
{
    is_managed = true;
    std::vector<unsigned> x(4);
    is_managed = false;
    unsigned *steps = on_device(1), total = 0;
    for (unsigned round = 0; round < 100; round++) {
        count<<<1, 1>>>(steps);
        if (argc > 1)
            CHECK(cudaMemcpy(x.data(), steps, 4, cudaMemcpyDeviceToDevice));
        CHECK(cudaDeviceSynchronize());
        total += host_work(round, 50);
        if (argc > 1)
            total = total * 3 + x[0];
    }
    CHECK(cudaDeviceSynchronize());
    printf("%u %u\n", total, x[0]);
}
