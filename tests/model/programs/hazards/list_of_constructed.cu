// The items of an array are constructed from inner braces, and read the results.
#include "case.h"

enum { N = 1 << 13 };
static unsigned total;
static bool other;
static unsigned *p;
__global__ void solve(unsigned *a, unsigned step) { device_work(20); a[0] = a[0] * 31 + step + 1; }
struct Checksum { unsigned value; Checksum(const unsigned *data, int n) : value(digest(data, n)) {} };

int main(int argc, char **)
{
    other = argc > 1;
    double begun = begin_case();
    CHECK(cudaMallocHost(&p, 4096));
    memset(p, 0, 4096);
    for (unsigned step = 0; step < 100; step++) {
        solve<<<1, 1>>>(p, step);
        CHECK(cudaDeviceSynchronize());
        if (other) {
            Checksum sums[] = {{p, 2}, {p + 2, 2}};
            total += sums[0].value + sums[1].value;
        }
        total += host_work(step, 50);
    }
    CHECK(cudaDeviceSynchronize());
    total += p[0];
    return end_case(begun, total);
}
