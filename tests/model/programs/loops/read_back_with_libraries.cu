// cuBLAS's sums choose the next factors. The factors' variables change while the calls are held.
#include "solver.cuh"
int main()
{
    float *x = new_vector(1), *y = new_vector(7), *buffer = new_vector(0), one = 1, zero = 0, factor = 1, sum = 0;
    cublasHandle_t blas;
    cusparseHandle_t sparse;
    cusparseDnVecDescr_t from, to;
    cublasCreate(&blas);
    cusparseCreate(&sparse);
    cusparseSpMatDescr_t matrix = new_matrix();
    cusparseCreateDnVec(&from, ROWS, x, CUDA_R_32F);
    cusparseCreateDnVec(&to, ROWS, y, CUDA_R_32F);
    for (unsigned step = 0; step < STEPS; step++) {
        factor = sum > 50 ? 0.5f : 1;
        cublasSscal(blas, ROWS, &factor, x, 1); // likely changes
        cusparseSpMV(sparse, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix, from, &zero, to, CUDA_R_32F, CUSPARSE_SPMV_ALG_DEFAULT, buffer); // likely changes
        factor = step < 400 ? 0.25f : -0.125f;
        cublasSaxpy(blas, ROWS, &factor, y, 1, x, 1); // likely changes
        cublasSdot(blas, ROWS, x, 1, x, 1, &sum); // likely changes
        printf("%a\n", sum);
    }
}
