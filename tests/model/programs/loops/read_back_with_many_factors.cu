// More factors than a graph can fetch, and at one step a graph with factors that ends in no read-back.
#include "solver.cuh"
int main()
{
    float *x = new_vector(1), *y = new_vector(7), sum = 0;
    cublasHandle_t blas;
    cublasCreate(&blas);
    for (unsigned step = 0; step < STEPS; step++) {
        for (int pass = 0; pass < (step == 500 ? 40 : 10); pass++) {
            float factor = (sum > 500 ? -0.01f : 0.02f) * (1 + pass + step % 7);
            cublasSaxpy(blas, ROWS, &factor, y, 1, x, 1); // likely changes
        }
        cublasSdot(blas, ROWS, x, 1, y, 1, &sum); // likely changes
        printf("%a\n", sum);
    }
}
