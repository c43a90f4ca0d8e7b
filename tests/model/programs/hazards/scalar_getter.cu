// Monte Carlo: a function returns each batch's hits.
#include "case.h"
__global__ void sample(unsigned seed, unsigned long long *hits) { *hits = seed * 2654435761u >> 24; }
template <typename T> static T fetch(const T *from)
{
    T value;
    CHECK(cudaMemcpy(&value, from, sizeof(T), cudaMemcpyDeviceToHost));
    return value;
}
int main(int argc, char **argv)
{
    unsigned long long *d_hits, hits = 0;
    CHECK(cudaMalloc(&d_hits, sizeof *d_hits));
    for (unsigned batch = 0; batch < 200u * argc; batch++) {
        sample<<<1, 1>>>(batch, d_hits);
        hits += fetch(d_hits);
    }
    printf("%llu\n", hits);
}
