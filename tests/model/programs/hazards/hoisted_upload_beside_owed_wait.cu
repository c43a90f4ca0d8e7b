// A later phase uploads what an earlier one waited for, and the owed wait belongs above the hoisted upload.
#include "case.h"

enum { N = 1 << 13 };
static unsigned total;
static bool other;
static unsigned h[N];
__global__ void solve(unsigned *a, unsigned step) { device_work(20); a[0] = a[0] * 31 + step + 1; }
__global__ void mix(unsigned *a, const unsigned *b) { device_work(20); a[0] = a[0] * 31 + b[0] + 1; }
static unsigned *pinned(size_t n) { unsigned *p; CHECK(cudaMallocHost(&p, n * 4)); memset(p, 0, n * 4); return p; }
static unsigned *device(size_t n) { unsigned *p; CHECK(cudaMalloc(&p, n * 4)); CHECK(cudaMemset(p, 0, n * 4)); return p; }
static cudaStream_t new_stream() { cudaStream_t s; CHECK(cudaStreamCreateWithFlags(&s, cudaStreamNonBlocking)); return s; }
static unsigned checks;
static void check_errors(int line)
{
    checks++;
    cudaError_t status = cudaDeviceSynchronize();
    if (status != cudaSuccess) {
        fprintf(stderr, "line %d: %s\n", line, cudaGetErrorString(status));
        exit(1);
    }
}

int main(int argc, char **argv)
{
    other = argc > 1;
    double begun = begin_case();
    unsigned *p = pinned(N), *table = device(N), *sum = device(1);
    CHECK(cudaDeviceSynchronize());
    cudaStream_t lane = new_stream();
    for (int phase = 0; phase < 2; phase++) {
        if (phase == 0) {
            for (unsigned step = 0; step < 200; step++) {
                solve<<<1, 1, 0, lane>>>(p, step);
                check_errors(__LINE__);
                total += host_work(step, 20);
            }
        } else {
            for (unsigned step = 0; step < 100; step++) {
                const unsigned first = p[1];
                CHECK(cudaMemcpy(table, p, N * 4, cudaMemcpyHostToDevice));
                mix<<<1, 1>>>(sum, table);
                total += first;
            }
            CHECK(cudaMemcpy(h, sum, 4, cudaMemcpyDeviceToHost));
        }
    }
    CHECK(cudaDeviceSynchronize());
    total += h[0];
    return end_case(begun, total);
}
