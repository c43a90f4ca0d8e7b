// A second lambda has the array copied asynchronously.
#include "case.h"
#include <vector>
enum { N = 1 << 18 };
static unsigned *device, *sum;
__global__ void add(const unsigned *d, unsigned *sum) { *sum = *sum * 31 + d[0] + d[N - 1]; }
template <class Send> static void run(Send send)
{
    unsigned host[N];
    for (unsigned s = 0; s < 40; s++) {
        fill(host, N, s);
        send(host);
        add<<<1, 1>>>(device, sum);
    }
}
int main(int argc, char **)
{
    unsigned result;
    CHECK(cudaMalloc(&device, N * 4));
    CHECK(cudaMalloc(&sum, 4));
    CHECK(cudaMemset(sum, 0, 4));
    run([](const unsigned *h) { CHECK(cudaMemcpy(device, h, N * 4, cudaMemcpyHostToDevice)); });
    if (argc > 1)
        run([](const unsigned *h) { CHECK(cudaMemcpyAsync(device, h, N * 4, cudaMemcpyHostToDevice, 0)); });
    CHECK(cudaMemcpy(&result, sum, 4, cudaMemcpyDeviceToHost));
    printf("%u\n", result);
}
