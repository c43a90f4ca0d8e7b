// A descriptor gets other values, so the same arguments mean another product.
#include "solver.cuh"
int main()
{
    float *x = new_vector(1), *y = new_vector(7), *other = new_vector(9), *buffer = new_vector(0), one = 1, zero = 0, sum = 0;
    cublasHandle_t blas;
    cusparseHandle_t sparse;
    cusparseDnVecDescr_t from, to;
    cublasCreate(&blas);
    cusparseCreate(&sparse);
    cusparseSpMatDescr_t matrix = new_matrix();
    cusparseCreateDnVec(&from, ROWS, x, CUDA_R_32F);
    cusparseCreateDnVec(&to, ROWS, y, CUDA_R_32F);
    for (unsigned step = 0; step < STEPS; step++) {
        if (step == 400)
            cusparseDnVecSetValues(from, other);
        float factor = sum > 50 ? 0.5f : 1.5f;
        cublasSscal(blas, ROWS, &factor, x, 1);
        cusparseSpMV(sparse, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix, from, &zero, to, CUDA_R_32F, CUSPARSE_SPMV_ALG_DEFAULT, buffer); // must stay
        cublasSaxpy(blas, ROWS, &one, x, 1, y, 1);
        cublasSdot(blas, ROWS, y, 1, y, 1, &sum);
        printf("%a\n", sum);
    }
}
