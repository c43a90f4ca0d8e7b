// A failing path frees the buffer, and a hook then dumps the device.
#include "case.h"
#include <memory>
#include <functional>
#include <string>

enum { N = 1 << 18 };
static unsigned *d, *table, total;
__global__ void add(const unsigned *in, unsigned *sum) { *sum = *sum * 31 + in[0] + in[1] + in[N - 1]; }
static void send(const unsigned *host)
{
    CHECK(cudaMemcpy(table, host, N * 4, cudaMemcpyHostToDevice));
    add<<<1, 1>>>(table, d);
}

int main(int argc, char **)
{
    const bool other = argc > 1;
    CHECK(cudaMalloc(&d, 4));
    CHECK(cudaMemset(d, 0, 4));
    CHECK(cudaMalloc(&table, N * 4));
    auto host = std::make_unique<unsigned[]>(N);
    std::string name = "dump";
    std::function<void()> on_failure = [name] {
        unsigned *dump = new unsigned[N];
        CHECK(cudaMemcpy(dump, table, N * 4, cudaMemcpyDeviceToHost));
        printf("%s %u\n", name.c_str(), dump[5]);
    };
    for (unsigned s = 0; s < 40; s++) {
        fill(host.get(), N, s);
        send(host.get());
        if (other && s == 9) {
            host.reset();
            on_failure();
            exit(3);
        }
    }
    unsigned last;
    CHECK(cudaMemcpy(&last, d, 4, cudaMemcpyDeviceToHost));
    printf("%u %u\n", total, last);
}
