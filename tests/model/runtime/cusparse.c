// A little of cuSPARSE: the product of a CSR matrix of floats, with 32-bit indices from 0, and a vector.
#include <cuda_runtime_api.h>
#include <stdint.h>
#include <stdlib.h>

#include "cuda/model_kernel.h"

enum status {
    STATUS_SUCCESS = 0,
    STATUS_ALLOCATION_FAILED = 2,
};

struct cusparseContext {
    struct CUstream_st *stream;
};

struct matrix {
    int64_t rows;
    const int *row_starts;
    const int *columns;
    const float *values;
};

struct vector {
    float *values;
};

enum status cusparseCreate(struct cusparseContext **handle);
enum status cusparseSetStream(struct cusparseContext *handle, struct CUstream_st *stream);
enum status cusparseGetStream(struct cusparseContext *handle, struct CUstream_st **stream);
enum status cusparseGetPointerMode(struct cusparseContext *handle, int *mode);
enum status cusparseCreateCsr(struct matrix **matrix, int64_t rows, int64_t column_count, int64_t value_count,
                              const int *row_starts, const int *columns, const float *values, int start_type,
                              int column_type, int base, int value_type);
enum status cusparseCreateDnVec(struct vector **vector, int64_t count, float *values, int type);
enum status cusparseDnVecSetValues(struct vector *vector, float *values);
enum status cusparseSpMV(struct cusparseContext *handle, int operation, const float *alpha,
                         const struct matrix *matrix, const struct vector *from, const float *beta,
                         const struct vector *to, int type, int algorithm, void *buffer);

enum status cusparseCreate(struct cusparseContext **handle)
{
    *handle = calloc(1, sizeof **handle);
    return *handle ? STATUS_SUCCESS : STATUS_ALLOCATION_FAILED;
}

enum status cusparseSetStream(struct cusparseContext *handle, struct CUstream_st *stream)
{
    handle->stream = stream;
    return STATUS_SUCCESS;
}

enum status cusparseGetStream(struct cusparseContext *handle, struct CUstream_st **stream)
{
    *stream = handle->stream;
    return STATUS_SUCCESS;
}

enum status cusparseGetPointerMode(struct cusparseContext *handle, int *mode)
{
    *mode = 0; // the host's
    return STATUS_SUCCESS;
}

enum status cusparseCreateCsr(struct matrix **matrix, int64_t rows, int64_t column_count, int64_t value_count,
                              const int *row_starts, const int *columns, const float *values, int start_type,
                              int column_type, int base, int value_type)
{
    *matrix = malloc(sizeof **matrix);
    if (!*matrix)
        return STATUS_ALLOCATION_FAILED;
    **matrix = (struct matrix){rows, row_starts, columns, values};
    return STATUS_SUCCESS;
}

enum status cusparseCreateDnVec(struct vector **vector, int64_t count, float *values, int type)
{
    *vector = malloc(sizeof **vector);
    return *vector ? cusparseDnVecSetValues(*vector, values) : STATUS_ALLOCATION_FAILED;
}

enum status cusparseDnVecSetValues(struct vector *vector, float *values)
{
    vector->values = values;
    return STATUS_SUCCESS;
}

struct product {
    struct matrix matrix;
    const float *from;
    float *to;
    float alpha;
    float beta;
};

static void multiply(void (*unused)(void), void **arguments)
{
    const struct product *product = arguments[0];
    const struct matrix *matrix = &product->matrix;
    for (int64_t row = 0; row < matrix->rows; row++) {
        float sum = 0;
        for (int i = matrix->row_starts[row]; i < matrix->row_starts[row + 1]; i++)
            sum += matrix->values[i] * product->from[matrix->columns[i]];
        product->to[row] = product->alpha * sum + product->beta * product->to[row];
    }
}

enum status cusparseSpMV(struct cusparseContext *handle, int operation, const float *alpha,
                         const struct matrix *matrix, const struct vector *from, const float *beta,
                         const struct vector *to, int type, int algorithm, void *buffer)
{
    static const size_t parameter_bytes[] = {sizeof(struct product)};
    static const struct cudaModelKernel kernel = {"csrmv_kernel", (void (*)(void))multiply, multiply, 1,
                                                  parameter_bytes};
    struct product product = {*matrix, from->values, to->values, *alpha, *beta};
    dim3 one = {1, 1, 1};
    cudaModelLaunch(&kernel, one, one, 0, handle->stream, (void *[]){&product});
    return STATUS_SUCCESS;
}
