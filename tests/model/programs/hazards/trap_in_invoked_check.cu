// A check that std::invoke calls may trap, and the program then reports the last state that it downloaded.
#include "case.h"
#include <functional>

static unsigned *on_device(size_t n) { unsigned *d; CHECK(cudaMalloc(&d, n * 4)); CHECK(cudaMemset(d, 0, n * 4)); return d; }
__global__ void solve(unsigned *a, unsigned step) { device_work(20); a[0] = a[0] * 31 + step + 1; }
enum { N = 1 << 16 };
static unsigned h[N];
__global__ void validate(unsigned step) { if (step == 20) __trap(); }
static bool is_valid(unsigned step)
{
    validate<<<1, 1>>>(step);
    return cudaDeviceSynchronize() == cudaSuccess;
}
int main(int argc, char **)
{
    unsigned *d = on_device(N);
    for (unsigned step = 0; step < 60; step++) {
        solve<<<1, 1>>>(d, step);
        CHECK(cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost));
        if (argc > 1 && !std::invoke(is_valid, step + 0))
            break;
    }
    printf("%u\n", digest(h, N));
}
