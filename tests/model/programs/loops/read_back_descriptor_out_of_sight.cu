// A call that cannot be followed gives a descriptor other values, and no recording shows that.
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
    auto set_values = cusparseDnVecSetValues;
    for (unsigned step = 0; step < STEPS; step++) {
        if (step == 400)
            set_values(from, other);
        float factor = sum > 50 ? 0.5f : 1.25f;
        cublasSscal(blas, ROWS, &factor, x, 1);
        cusparseSpMV(sparse, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix, from, &zero, to, CUDA_R_32F, CUSPARSE_SPMV_ALG_DEFAULT, buffer); // must stay
        factor = step % 2 ? 0.25f : -0.125f;
        cublasSaxpy(blas, ROWS, &factor, y, 1, x, 1);
        cublasSdot(blas, ROWS, x, 1, x, 1, &sum);
        printf("%a\n", sum);
    }
}
