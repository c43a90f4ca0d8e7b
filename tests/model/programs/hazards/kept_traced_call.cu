// A verbose checker prints the text of each call.
#include "case.h"
static unsigned *p, total, noise = 1;
static bool other;
__global__ void solve(unsigned *a, unsigned step) { device_work(400); a[0] = a[0] * 31 + step + 1; }
static void check(cudaError_t e, const char *text) { if (other || e) printf("%s: %d\n", text, (int)e); }
#define TRACED(call) check((call), #call)
__global__ void use(unsigned *scratch, unsigned *a, unsigned step) { scratch[0] = step; a[0] = a[0] * 31 + scratch[0]; }
static void round_of(unsigned step)
{
    unsigned *d;
    TRACED(cudaMallocHost(&d, 1 << 20));
    use<<<1, 1>>>(d, p, step);
    TRACED(cudaFreeHost(d));
}

int main(int argc, char **argv)
{
    other = argc > 1;
    double begun = begin_case();
    CHECK(cudaMallocHost(&p, 4096));
    memset(p, 0, 4096);
    for (unsigned step = 0; step < 200; step++) {
        round_of(step);
    }
    CHECK(cudaDeviceSynchronize());
    return end_case(begun, total + noise + p[0]);
}
