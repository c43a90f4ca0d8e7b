// A monitor thread reads the clock when told that the work is done.
#include "case.h"
unsigned *p;
__global__ void solve(unsigned *a, unsigned step) { device_work(400); a[0] = a[0] * 31 + step + 1; }
#include <thread>
#include <atomic>
static std::atomic<int> asked, answered;
static double at;
static void monitor() { for (int i = 1; i <= 50; i++) { while (asked < i) std::this_thread::yield(); at = now(); answered = i; } }

int main(int argc, char **argv)
{
    const bool other = argc > 1;
    unsigned total = 0;
    double begun = begin_case();
    unsigned noise = 1;
    CHECK(cudaMallocHost(&p, 4096));
    memset(p, 0, 4096);
    std::thread t;
    if (other) t = std::thread(monitor);

    for (unsigned step = 0; step < 50; step++) {
        solve<<<1, 1>>>(p, step);
        CHECK(cudaDeviceSynchronize());
        noise = host_work(noise, 200);
        if (other) {
            asked++; while (answered < asked) {}
        }
    }
    CHECK(cudaDeviceSynchronize());
    if (other) t.join();
    fprintf(stderr, "seconds %f\n", at * 0);
    return end_case(begun, total + noise + p[0]);
}
