// A handler sends the snapshot that an exception holds.
#include "case.h"
#include <memory>

enum { N = 1 << 18 };
static unsigned *d, *table, total;
__global__ void add(const unsigned *in, unsigned *sum) { *sum = *sum * 31 + in[0] + in[1] + in[N - 1]; }
static void send(const unsigned *host)
{
    CHECK(cudaMemcpy(table, host, N * 4, cudaMemcpyHostToDevice));
    add<<<1, 1>>>(table, d);
}
struct Rollback {
    unsigned items[N];
    explicit Rollback(unsigned s) { fill(items, N, s); }
};

int main(int argc, char **)
{
    const bool other = argc > 1;
    CHECK(cudaMalloc(&d, 4));
    CHECK(cudaMemset(d, 0, 4));
    CHECK(cudaMalloc(&table, N * 4));
    auto own = std::make_unique<unsigned[]>(N);
    for (unsigned s = 0; s < 40; s++) {
        try {
            fill(own.get(), N, s);
            send(own.get());
            if (other) throw Rollback(s + 1);
        } catch (const Rollback &saved) {
            send(saved.items);
            send(saved.items);
        }
    }
    unsigned last;
    CHECK(cudaMemcpy(&last, d, 4, cudaMemcpyDeviceToHost));
    printf("%u %u\n", total, last);
}
