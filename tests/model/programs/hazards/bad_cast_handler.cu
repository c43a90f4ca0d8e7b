// A failed dynamic_cast leads to a handler that reads the result.
#include "case.h"
#include <typeinfo>

static unsigned *p, total;
static bool other;
__global__ void solve(unsigned *a, unsigned step) { device_work(400); a[0] = a[0] * 31 + step + 1 + a[1]; }
struct Shape { virtual ~Shape() {} };
struct Box : Shape { unsigned side = 2; };

int main(int argc, char **)
{
    other = argc > 1;
    double begun = begin_case();
    unsigned noise = 1;
    CHECK(cudaMallocHost(&p, 4096));
    memset(p, 0, 4096);
    Shape plain;
    Box box;
    Shape &shape = other ? plain : box;
    for (unsigned step = 0; step < 50; step++) {
        solve<<<1, 1>>>(p, step);
        CHECK(cudaDeviceSynchronize());
        noise = host_work(noise, 200);
        try {
            total += dynamic_cast<Box &>(shape).side;
        } catch (const std::bad_cast &) {
            total += p[0];
        }
    }
    CHECK(cudaDeviceSynchronize());
    return end_case(begun, total + noise + p[0]);
}
