// The buffer is a member of what a std::function holds, and that is replaced.
#include "case.h"
#include <functional>

enum { N = 1 << 18 };
static unsigned *d, *table, total;
__global__ void add(const unsigned *in, unsigned *sum) { *sum = *sum * 31 + in[0] + in[1] + in[N - 1]; }
static void send(const unsigned *host)
{
    CHECK(cudaMemcpy(table, host, N * 4, cudaMemcpyHostToDevice));
    add<<<1, 1>>>(table, d);
}
struct Job {
    unsigned items[N];
    void operator()(unsigned s) { fill(items, N, s); send(items); }
};
static Job fresh;

int main(int argc, char **)
{
    const bool other = argc > 1;
    CHECK(cudaMalloc(&d, 4));
    CHECK(cudaMemset(d, 0, 4));
    CHECK(cudaMalloc(&table, N * 4));
    std::function<void(unsigned)> job = fresh;
    for (unsigned s = 0; s < 40; s++) {
        if (other && s % 8 == 7) { job = nullptr; job = fresh; }
        job(s);
    }
    unsigned last;
    CHECK(cudaMemcpy(&last, d, 4, cudaMemcpyDeviceToHost));
    printf("%u %u\n", total, last);
}
