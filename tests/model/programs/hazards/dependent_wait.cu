// In the other instance of the template, the statement is no wait.
#include "case.h"
static unsigned *p, rounds;
__global__ void step(unsigned *s) { device_work(400); s[0] = s[0] * 31 + 1; }
struct Gpu { static void run() { step<<<1, 1>>>(p); } static void finish() { CHECK(cudaDeviceSynchronize()); } };
struct Cpu { static void run() { rounds *= 3; } static void finish() { rounds++; } };
template <class Backend> static void solve()
{
    for (int i = 0; i < 100; i++) {
        Backend::run();
        Backend::finish();
    }
}
int main(int argc, char **)
{
    CHECK(cudaMallocHost(&p, 4096));
    p[0] = 0;
    solve<Gpu>();
    if (argc > 1)
        solve<Cpu>();
    Gpu::run();
    Gpu::finish();
    printf("%u %u\n", p[0], rounds);
}
