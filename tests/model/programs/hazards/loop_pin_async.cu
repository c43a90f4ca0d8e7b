// With an argument, the loop relies on the blocking of an asynchronous copy of the same buffer.
#include "case.h"
#include <memory>
#include <vector>
enum { N = 1 << 18 };
static unsigned *device, *sum;
__global__ void add(const unsigned *d, unsigned *sum) { *sum = *sum * 31 + d[0] + d[N / 2 - 1] + d[N - 1]; }
static void setup() { CHECK(cudaMalloc(&device, N * 4)); CHECK(cudaMemset(device, 0, N * 4)); CHECK(cudaMalloc(&sum, 4)); CHECK(cudaMemset(sum, 0, 4)); }
static int report() { unsigned r; CHECK(cudaMemcpy(&r, sum, 4, cudaMemcpyDeviceToHost)); printf("%u\n", r); return 0; }
static void send(const unsigned *host, size_t count)
{
    CHECK(cudaMemcpy(device, host, count * 4, cudaMemcpyHostToDevice));
    add<<<1, 1>>>(device, sum);
}
int main(int argc, char **)
{
    setup();
    auto host = std::make_unique<unsigned[]>(N);
    for (unsigned s = 0; s < 40; s++) {
        fill(host.get(), N, s);
        send(host.get(), N);
        if (argc > 1) {
            host[0] = 5;
            CHECK(cudaMemcpyAsync(device, host.get(), N * 4, cudaMemcpyHostToDevice, 0));
            add<<<1, 1>>>(device, sum);
        }
    }
    return report();
}
