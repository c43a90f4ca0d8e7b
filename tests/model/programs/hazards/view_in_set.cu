#include "case.h"
#include <set>
#include <string_view>

static unsigned *p, seen;
__global__ void solve(unsigned *a, unsigned step) { device_work(400); a[0] = a[0] * 31 + step + 1 + a[1]; }


int main(int argc, char **argv)
{
    const bool other = argc > 1;
    unsigned total = 0;
    double begun = begin_case();
    unsigned noise = 1;
    CHECK(cudaMallocHost(&p, 4096));
    memset(p, 0, 4096);
    std::set<std::string_view> names;
    names.insert(std::string_view((char *)p, 1));
    for (unsigned step = 0; step < 50; step++) {
        solve<<<1, 1>>>(p, step);
        CHECK(cudaDeviceSynchronize());
        noise = host_work(noise, 200);
        if (other) {
            total += names.count(std::string_view("\1", 1)) + 2 * (names.find(std::string_view("\0", 1)) == names.end());
        }
    }
    CHECK(cudaDeviceSynchronize());
    total += noise + p[0] + seen;
    return end_case(begun, total);
}
