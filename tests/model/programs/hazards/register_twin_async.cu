// The other instance of the template copies its vector asynchronously, and refills it at once.
#include "case.h"
#include <vector>
enum { N = 1 << 18 };
static unsigned *device, *sum;
__global__ void add(const unsigned *d, unsigned *sum) { *sum = *sum * 31 + d[0] + d[N - 1]; }
static void setup() { CHECK(cudaMalloc(&device, N * 4)); CHECK(cudaMalloc(&sum, 4)); CHECK(cudaMemset(sum, 0, 4)); }
static int report() { unsigned r; CHECK(cudaMemcpy(&r, sum, 4, cudaMemcpyDeviceToHost)); printf("%u\n", r); return 0; }
struct Plain { static void send(const unsigned *h) { CHECK(cudaMemcpy(device, h, N * 4, cudaMemcpyHostToDevice)); } };
struct Queued { static void send(const unsigned *h) { CHECK(cudaMemcpyAsync(device, h, N * 4, cudaMemcpyHostToDevice, 0)); } };
template <class Transport> static void run()
{
    std::vector<unsigned> host(N);
    for (unsigned s = 0; s < 40; s++) {
        fill(host.data(), N, s);
        Transport::send(host.data());
        add<<<1, 1>>>(device, sum);
    }
}
int main(int argc, char **)
{
    setup();
    if (argc > 1)
        run<Queued>();
    else
        run<Plain>();
    return report();
}
