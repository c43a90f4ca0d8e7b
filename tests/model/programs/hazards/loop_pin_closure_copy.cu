// A closure has its own copy of the array, whose stack is then reused.
#include "case.h"
#include <array>
#include <memory>

enum { N = 1 << 18 };
static unsigned *d, *table, total;
__global__ void add(const unsigned *in, unsigned *sum) { *sum = *sum * 31 + in[0] + in[1] + in[N - 1]; }
static void send(const unsigned *host)
{
    CHECK(cudaMemcpy(table, host, N * 4, cudaMemcpyHostToDevice));
    add<<<1, 1>>>(table, d);
}
static void other_send(unsigned s)
{
    unsigned wide[N + 4096];
    fill(wide, N + 4096, s);
    CHECK(cudaMemcpyAsync(table, wide + 4096, N * 4, cudaMemcpyHostToDevice, 0));
    wide[4096] = 0;
    add<<<1, 1>>>(table, d);
    CHECK(cudaDeviceSynchronize());
}
template <class F> static void twice(F f) { f(); f(); }

int main(int argc, char **)
{
    const bool other = argc > 1;
    CHECK(cudaMalloc(&d, 4));
    CHECK(cudaMemset(d, 0, 4));
    CHECK(cudaMalloc(&table, N * 4));
    auto own = std::make_unique<unsigned[]>(N);
    std::array<unsigned, N> base{};
    auto job = [base] { send(base.data()); };
    for (unsigned s = 0; s < 40; s++) {
        fill(own.get(), N, s);
        send(own.get());
        if (other) { [&] { twice(job); }(); other_send(s); }
    }
    unsigned last;
    CHECK(cudaMemcpy(&last, d, 4, cudaMemcpyDeviceToHost));
    printf("%u %u\n", total, last);
}
