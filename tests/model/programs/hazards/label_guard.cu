// A place at a declaration under a label.
#include "case.h"

static unsigned *p, total, waits;
static bool other;
__global__ void solve(unsigned *a, unsigned step) { device_work(5); a[0] = a[0] * 31 + step + 1; }
static void finish()
{
    CHECK(cudaDeviceSynchronize());
    CHECK(cudaGetLastError());
    waits++;
}
struct Tag { unsigned v; Tag(unsigned v) : v(v) { waits = 1000; } ~Tag() { waits = 0; } };

int main(int argc, char **argv)
{
    other = argc > 1;
    double begun = begin_case();
    CHECK(cudaMallocHost(&p, 4096));
    memset(p, 0, 4096);
    
    for (unsigned step = 0; step < 200; step++) {
        solve<<<1, 1>>>(p, step);
        finish();
        switch (other ? step % 50 : 9) {
        case 9:
            break;
        default:
            Tag tag(p[0]);
            total += waits;
        }
    }
    
    CHECK(cudaDeviceSynchronize());
    return end_case(begun, total + p[0]);
}
