// A common release function unregisters whatever it is given, and ignores a failure.
#include "case.h"
#include <vector>
enum { N = 1 << 18 };
static unsigned *device, *sum;
__global__ void add(const unsigned *d, unsigned *sum) { *sum = *sum * 31 + d[0] + d[N - 1]; }
static void setup() { CHECK(cudaMalloc(&device, N * 4)); CHECK(cudaMalloc(&sum, 4)); CHECK(cudaMemset(sum, 0, 4)); }
static int report() { unsigned r; CHECK(cudaMemcpy(&r, sum, 4, cudaMemcpyDeviceToHost)); printf("%u\n", r); return 0; }
int main(int argc, char **)
{
    setup();
    unsigned *host = (unsigned *)malloc(N * 4);
    for (unsigned s = 0; s < 40; s++) {
        fill(host, N, s);
        CHECK(cudaMemcpy(device, host, N * 4, cudaMemcpyHostToDevice));
        add<<<1, 1>>>(device, sum);
    }
    if (argc > 1 && cudaHostUnregister(host) != cudaSuccess)
        cudaGetLastError();
    free(host);
    add<<<1, 1>>>(device, sum);
    CHECK(cudaGetLastError());
    return report();
}
