// A second object is made in an arena behind a header, and is sent asynchronously.
#include "case.h"
#include <vector>
enum { N = 1 << 18 };
static unsigned *device, *sum;
__global__ void add(const unsigned *d, unsigned *sum) { *sum = *sum * 31 + d[0] + d[N - 1]; }
__global__ void bump(unsigned *d) { d[0] += 3; }
static void setup() { CHECK(cudaMalloc(&device, N * 4)); CHECK(cudaMemset(device, 0, N * 4)); CHECK(cudaMalloc(&sum, 4)); CHECK(cudaMemset(sum, 0, 4)); }
static int report() { unsigned r; CHECK(cudaMemcpy(&r, sum, 4, cudaMemcpyDeviceToHost)); printf("%u\n", r); return 0; }
#include <new>
struct Header { size_t used; size_t spare; };
struct Frame {
    std::vector<unsigned> pixels;
};
static void preview()
{
    Header *arena = (Header *)malloc(1024);
    arena->used = sizeof(Frame);
    Frame *frame = new (arena + 1) Frame;
    frame->pixels.resize(N);
    for (unsigned s = 0; s < 4; s++) {
        fill(frame->pixels.data(), N, s);
        CHECK(cudaMemcpyAsync(device, frame->pixels.data(), N * 4, cudaMemcpyHostToDevice, 0));
        add<<<1, 1>>>(device, sum);
    }
}
int main(int argc, char **)
{
    setup();
    Frame frame;
    frame.pixels.resize(N);
    for (unsigned s = 0; s < 60; s++) {
        fill(frame.pixels.data(), N, s);
        CHECK(cudaMemcpy(device, frame.pixels.data(), N * 4, cudaMemcpyHostToDevice));
        add<<<1, 1>>>(device, sum);
    }
    if (argc > 1)
        preview();
    return report();
}
