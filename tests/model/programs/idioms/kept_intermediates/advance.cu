#include "kernels.cuh"
void advance(int *total)
{
    bump<<<1, 1>>>(total);
    cudaDeviceSynchronize(); // must change
}
