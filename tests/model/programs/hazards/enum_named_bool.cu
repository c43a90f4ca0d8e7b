// A check has three outcomes, in an enum whose name ends in "bool".
#include "case.h"
__global__ void solve(unsigned *a, unsigned step) { device_work(20); a[0] = a[0] * 31 + step + 1; }
static unsigned *pinned(size_t n) { unsigned *p; CHECK(cudaMallocHost(&p, n * 4)); memset(p, 0, n * 4); return p; }
enum lbool { l_false, l_true, l_undef };
static lbool check(int limit)
{
    if (limit > 1)
        return l_undef;
    return l_true;
}
int main(int argc, char **)
{
    unsigned *x = pinned(4), total = 0;
    for (unsigned round = 0; round < 100; round++) {
        solve<<<1, 1>>>(x, round);
        CHECK(cudaDeviceSynchronize());
        total += host_work(round, 50);
        const lbool verdict = check(argc);
        if (verdict == l_undef)
            total = total * 3 + x[0];
    }
    CHECK(cudaDeviceSynchronize());
    printf("%u %u\n", total, x[0]);
}
