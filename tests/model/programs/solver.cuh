// A small system of equations for cuBLAS and cuSPARSE, for the programs in loops/.
#include "steps.cuh"
#include <cublas_v2.h>
#include <cusparse.h>
enum { ROWS = 4 };
template <typename Item> static Item *on_device(const Item (&items)[ROWS + 1])
{
    Item *copy;
    CHECK(cudaMalloc(&copy, sizeof items));
    CHECK(cudaMemcpy(copy, items, sizeof items, cudaMemcpyHostToDevice));
    return copy;
}
static cusparseSpMatDescr_t new_matrix()
{
    const int row_starts[] = {0, 1, 2, 3, 4}, columns[] = {1, 2, 3, 0, 0};
    const float values[] = {1, -1, 1, 1, 0};
    cusparseSpMatDescr_t matrix;
    cusparseCreateCsr(&matrix, ROWS, ROWS, ROWS, on_device(row_starts), on_device(columns), on_device(values), CUSPARSE_INDEX_32I,
                      CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F);
    return matrix;
}
static float *new_vector(float first)
{
    const float values[] = {first, 2, 3, 5, 0};
    return on_device(values);
}
