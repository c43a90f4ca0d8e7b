// A function downloads into a vector of its own, which the copy may not fill.
#include <cstdio>
#include <cstdlib>
#define CHECK(call) do { cudaError_t e_ = (call); if (e_ != cudaSuccess) exit(1); } while (0)
#include <vector>
__global__ void step(int *d) { for (int i = 0; i < 1 << 15; i++) d[i] += i; }
static long fetch(const int *d, size_t count)
{
    std::vector<int> field(1 << 15);
    CHECK(cudaMemcpy(field.data(), d, count * sizeof(int), cudaMemcpyDeviceToHost));
    long sum = 0;
    for (int value : field)
        sum += value;
    return sum + field[field.size() - 1];
}
int main(int argc, char **)
{
    int *d;
    CHECK(cudaMalloc(&d, sizeof(int) << 15));
    CHECK(cudaMemset(d, 0, sizeof(int) << 15));
    for (int i = 0; i < 12; i++) {
        step<<<1, 1>>>(d);
        printf("%ld\n", fetch(d, argc > 1 && i > 6 ? 100 : 1 << 15));
    }
}
