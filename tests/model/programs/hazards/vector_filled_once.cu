// Only the first call fetches a sample, and the others see zeros.
#include "case.h"
#include <vector>
enum { N = 1 << 18 };
static unsigned *device, *sum;
__global__ void add(const unsigned *d, unsigned *sum) { *sum = *sum * 31 + d[0] + d[N - 1]; }
__global__ void bump(unsigned *d) { d[0] += 3; }
static void setup() { CHECK(cudaMalloc(&device, N * 4)); CHECK(cudaMemset(device, 0, N * 4)); CHECK(cudaMalloc(&sum, 4)); CHECK(cudaMemset(sum, 0, 4)); }
static int report() { unsigned r; CHECK(cudaMemcpy(&r, sum, 4, cudaMemcpyDeviceToHost)); printf("%u\n", r); return 0; }
static unsigned fetch()
{
    std::vector<unsigned> field(N);
    static const cudaError_t sampled = cudaMemcpy(field.data(), device, N * 4, cudaMemcpyDeviceToHost);
    unsigned before = sampled == cudaSuccess ? field[0] : 0;
    CHECK(cudaMemcpy(field.data(), device, N * 4, cudaMemcpyDeviceToHost));
    return field[0] - before;
}
int main()
{
    setup();
    for (int i = 0; i < 20; i++) {
        bump<<<1, 1>>>(device);
        printf("%u\n", fetch());
    }
}
