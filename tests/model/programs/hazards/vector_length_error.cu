// A negative size throws std::length_error.
#include <cstdio>
#include <cstdlib>
#define CHECK(call) do { cudaError_t e_ = (call); if (e_ != cudaSuccess) { printf("error %d\n", (int)e_); exit(1); } } while (0)
#include <vector>
#include <algorithm>
#include <stdexcept>
__global__ void step(int *d) { for (int i = 0; i < 1 << 15; i++) d[i] += i; }

static long fetch(const int *d, int count, bool other)
{
    std::vector<int> field(count);
    CHECK(cudaMemcpy(field.data(), d, count * sizeof(int), cudaMemcpyDeviceToHost));
    long sum = 0;
    for (int value : field)
        sum += value;
    return sum;
}
int main(int argc, char **)
{
    int *d;
    CHECK(cudaMalloc(&d, sizeof(int) << 15));
    CHECK(cudaMemset(d, 0, sizeof(int) << 15));
    for (int i = 0; i < 12; i++) {
        step<<<1, 1>>>(d);
        try {
            printf("%ld\n", fetch(d, argc > 1 && i == 6 ? -1 : 1 << 15, false));
        } catch (const std::length_error &) {
            puts("bad size");
        }
    }
}
