#include <cublas.h>
void seed(int *d)
{
    int *t;
    cudaMalloc((void **)&t, 4096);
    cudaMemset(t, 1, 4096);
    cudaMemcpy(d, t, 4, cudaMemcpyDeviceToDevice);
    cudaFree(t);
}
