// A callback that a library makes sends a short-lived buffer.
#include "case.h"
#include <memory>
#include <tuple>
#include <vector>

enum { N = 1 << 18 };
static unsigned *d, *table, total;
__global__ void add(const unsigned *in, unsigned *sum) { *sum = *sum * 31 + in[0] + in[1] + in[N - 1]; }
static void send(const unsigned *host)
{
    CHECK(cudaMemcpy(table, host, N * 4, cudaMemcpyHostToDevice));
    add<<<1, 1>>>(table, d);
}
static void calibrate(unsigned seed)
{
    std::vector<unsigned> probe(N, seed);
    send(probe.data());
    send(probe.data());
}

int main(int argc, char **)
{
    const bool other = argc > 1;
    CHECK(cudaMalloc(&d, 4));
    CHECK(cudaMemset(d, 0, 4));
    CHECK(cudaMalloc(&table, N * 4));
    auto own = std::make_unique<unsigned[]>(N);
    for (unsigned s = 0; s < 40; s++) {
        fill(own.get(), N, s);
        send(own.get());
        if (other) std::apply(calibrate, std::make_tuple(s));
    }
    unsigned last;
    CHECK(cudaMemcpy(&last, d, 4, cudaMemcpyDeviceToHost));
    printf("%u %u\n", total, last);
}
