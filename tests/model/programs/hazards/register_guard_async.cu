// A guard that is declared later replaces the items of a vector that is uploaded asynchronously.
#include "case.h"
#include <vector>
__global__ void add(unsigned *sum, const unsigned *from) { *sum = *sum * 31 + from[0] + from[1]; }
static unsigned *zeroed(size_t n) { unsigned *d; CHECK(cudaMalloc(&d, n * 4)); CHECK(cudaMemset(d, 0, n * 4)); return d; }
static int report(const unsigned *d) { unsigned r; CHECK(cudaMemcpy(&r, d, 4, cudaMemcpyDeviceToHost)); printf("%u\n", r); return 0; }
enum { N = 24000 };
static unsigned *d, *sum;
struct FinalPass {
    std::vector<unsigned> &samples;
    bool is_wanted;
    FinalPass(std::vector<unsigned> &items, bool wanted) : samples(items), is_wanted(wanted) {}
    ~FinalPass()
    {
        if (!is_wanted)
            return;
        samples.clear();
        samples.shrink_to_fit();
        samples.assign(N, 7);
        CHECK(cudaMemcpy(d, samples.data(), N * 4, cudaMemcpyHostToDevice));
        add<<<1, 1>>>(sum, d);
    }
};
static void run(bool other)
{
    std::vector<unsigned> samples(N);
    for (unsigned step = 0; step < 40; step++) {
        fill(samples.data(), N, step);
        CHECK(cudaMemcpyAsync(d, samples.data(), N * 4, cudaMemcpyHostToDevice, 0));
        add<<<1, 1>>>(sum, d);
    }
    FinalPass last(samples, other);
}
int main(int argc, char **)
{
    d = zeroed(N);
    sum = zeroed(1);
    run(argc > 1);
    return report(sum);
}
