// The host needs cuBLAS's result at once, to choose whether to launch.
#include "solver.cuh"
__global__ void shrink(float *x) { x[threadIdx.x] *= 0.5f; }
int main()
{
    float *x = new_vector(1), norm = 0;
    cublasHandle_t blas;
    cublasCreate(&blas);
    for (unsigned step = 0; step < 90; step++) {
        cublasSdot(blas, ROWS, x, 1, x, 1, &norm); // likely changes
        if (norm > 1)
            shrink<<<1, ROWS>>>(x);
        printf("%a\n", norm);
    }
}
