// A function gets the stream by value while its caller's variable is advanced.
#include "case.h"

enum { N = 1 << 13 };
static unsigned h[N], back[N];
__global__ void solve(unsigned *a, unsigned step) { device_work(400); a[0] = a[0] * 31 + step + 1; }
static cudaStream_t cur, spare;
struct Turn { ~Turn() { cudaStream_t x = cur; cur = spare; spare = x; } };
static cudaStream_t take() { Turn turn; return cur; }
int main(int argc, char **argv)
{
    const bool other = argc > 1;
    unsigned total = 0, noise = 1, *d, *e, *p;
    double begun = begin_case();
    CHECK(cudaMalloc(&d, sizeof h));
    CHECK(cudaMalloc(&e, sizeof h));
    CHECK(cudaMallocHost(&p, sizeof h));
    memset(p, 0, sizeof h);
    CHECK(cudaMemset(d, 0, sizeof h));
    CHECK(cudaMemset(e, 0, sizeof h));
    CHECK(cudaMemcpy(&total, e, 4, cudaMemcpyDeviceToHost));
    cudaStream_t s, t;
    CHECK(cudaStreamCreateWithFlags(&s, cudaStreamNonBlocking));
    CHECK(cudaStreamCreateWithFlags(&t, cudaStreamNonBlocking));
    cur = s;
    spare = other ? t : s;
    for (unsigned step = 0; step < 50; step++) {
        solve<<<1, 1, 0, take()>>>(p, step);
        CHECK(cudaDeviceSynchronize());
        noise = host_work(noise, 200);
        CHECK(cudaStreamSynchronize(cur));
        total += p[0];
    }

    CHECK(cudaMemcpy(back, d, sizeof h, cudaMemcpyDeviceToHost));
    return end_case(begun, total + noise + digest(back, N));
}
