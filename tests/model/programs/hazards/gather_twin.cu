// The other instance of the template uses a download before the next.
#include "case.h"
__global__ void step(int *d) { d[threadIdx.x] += threadIdx.x; }
template <bool has_energy> static void run(int *d)
{
    int energy = 0, count = 0, last = 0, peak = 0;
    for (int i = 0; i < 40; i++) {
        step<<<1, 16>>>(d);
        if constexpr (has_energy)
            CHECK(cudaMemcpy(&energy, d + 1, 4, cudaMemcpyDeviceToHost));
        CHECK(cudaMemcpy(&count, d + 2, 4, cudaMemcpyDeviceToHost));
        if constexpr (!has_energy)
            energy = count * count;
        CHECK(cudaMemcpy(&last, d + 3, 4, cudaMemcpyDeviceToHost));
        CHECK(cudaMemcpy(&peak, d + 4, 4, cudaMemcpyDeviceToHost));
        printf("%d %d %d %d\n", energy, count, last, peak);
    }
}
int main(int argc, char **)
{
    int *d;
    CHECK(cudaMalloc(&d, 64));
    CHECK(cudaMemset(d, 0, 64));
    if (argc > 1)
        run<false>(d);
    else
        run<true>(d);
}
