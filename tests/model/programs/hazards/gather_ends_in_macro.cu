// One macro makes the last download of a row, and the one before it.
#include "case.h"
#define FETCH(to, from) CHECK(cudaMemcpy(to, from, sizeof to, cudaMemcpyDeviceToHost))
__global__ void step(int *d) { d[threadIdx.x] += threadIdx.x; }
int main(int argc, char **)
{
    int *d, first[2], second[2], third[2], last[2];
    CHECK(cudaMalloc(&d, 64));
    CHECK(cudaMemset(d, 0, 64));
    for (int i = 0; i < 40; i++) {
        step<<<1, 16>>>(d);
        CHECK(cudaMemcpy(first, d, sizeof first, cudaMemcpyDeviceToHost));
        CHECK(cudaMemcpy(second, d + 2, sizeof second, cudaMemcpyDeviceToHost));
        FETCH(third, d + 4);
        FETCH(last, d + 6);
        printf("%d %d %d %d\n", first[1], second[1], third[1], last[1]);
    }
}
