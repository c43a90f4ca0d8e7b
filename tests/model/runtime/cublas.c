// A little of cuBLAS, as a library of its own. Its header is not needed, since a toolkit may come without it.
#include <cuda_runtime_api.h>
#include <stdbool.h>
#include <stdlib.h>

#include "cuda/model_kernel.h"

enum status {
    STATUS_SUCCESS = 0,
    STATUS_ALLOCATION_FAILED = 3,
    STATUS_EXECUTION_FAILED = 13,
};

struct cublasContext {
    struct CUstream_st *stream;
    void *workspace;
    int pointer_mode; // 0 is the host's
};

enum status cublasCreate_v2(struct cublasContext **handle);
enum status cublasDestroy_v2(struct cublasContext *handle);
enum status cublasSetStream_v2(struct cublasContext *handle, struct CUstream_st *stream);
enum status cublasGetStream_v2(struct cublasContext *handle, struct CUstream_st **stream);
enum status cublasSetPointerMode_v2(struct cublasContext *handle, int mode);
enum status cublasGetPointerMode_v2(struct cublasContext *handle, int *mode);
enum status cublasSetWorkspace_v2(struct cublasContext *handle, void *workspace, size_t bytes);
enum status cublasSdot_v2(struct cublasContext *handle, int count, const float *first, int first_stride,
                          const float *second, int second_stride, float *result);
enum status cublasSscal_v2(struct cublasContext *handle, int count, const float *factor, float *values,
                           int stride);
enum status cublasSaxpy_v2(struct cublasContext *handle, int count, const float *factor, const float *from,
                           int from_stride, float *to, int to_stride);
enum status cublasScopy_v2(struct cublasContext *handle, int count, const float *from, int from_stride,
                           float *to, int to_stride);

enum status cublasCreate_v2(struct cublasContext **handle)
{
    *handle = calloc(1, sizeof **handle);
    const size_t workspace_bytes = 1024;
    return *handle && cudaMalloc(&(*handle)->workspace, workspace_bytes) == cudaSuccess
               ? STATUS_SUCCESS
               : STATUS_ALLOCATION_FAILED;
}

enum status cublasDestroy_v2(struct cublasContext *handle)
{
    cudaFree(handle->workspace);
    free(handle);
    return STATUS_SUCCESS;
}

enum status cublasSetStream_v2(struct cublasContext *handle, struct CUstream_st *stream)
{
    handle->stream = stream;
    return STATUS_SUCCESS;
}

enum status cublasGetStream_v2(struct cublasContext *handle, struct CUstream_st **stream)
{
    *stream = handle->stream;
    return STATUS_SUCCESS;
}

enum status cublasSetPointerMode_v2(struct cublasContext *handle, int mode)
{
    handle->pointer_mode = mode;
    return STATUS_SUCCESS;
}

enum status cublasGetPointerMode_v2(struct cublasContext *handle, int *mode)
{
    *mode = handle->pointer_mode;
    return STATUS_SUCCESS;
}

enum status cublasSetWorkspace_v2(struct cublasContext *handle, void *workspace, size_t bytes)
{
    return STATUS_SUCCESS;
}

enum status cublasScopy_v2(struct cublasContext *handle, int count, const float *from, int from_stride,
                           float *to, int to_stride)
{
    bool is_copied = from_stride == 1 && to_stride == 1 &&
                     cudaMemcpyAsync(to, from, (size_t)count * sizeof *to, cudaMemcpyDefault,
                                     handle->stream) == cudaSuccess;
    return is_copied ? STATUS_SUCCESS : STATUS_EXECUTION_FAILED;
}

// In device pointer mode, it is read when the kernel runs.
struct factor {
    const float *on_device;
    float value;
};

static struct factor take_factor(const struct cublasContext *handle, const float *address)
{
    return handle->pointer_mode ? (struct factor){.on_device = address} : (struct factor){.value = *address};
}

static float value_of(struct factor factor)
{
    return factor.on_device ? *factor.on_device : factor.value;
}

struct scaling {
    float *values;
    int count;
    int stride;
    struct factor factor;
};

static void scale(void (*unused)(void), void **arguments)
{
    const struct scaling *scaling = arguments[0];
    for (int i = 0; i < scaling->count; i++)
        scaling->values[i * scaling->stride] *= value_of(scaling->factor);
}

enum status cublasSscal_v2(struct cublasContext *handle, int count, const float *factor, float *values,
                           int stride)
{
    static const size_t parameter_bytes[] = {sizeof(struct scaling)};
    static const struct cudaModelKernel kernel = {"scal_kernel", (void (*)(void))scale, scale, 1,
                                                  parameter_bytes};
    if (cudaMemsetAsync(handle->workspace, 0, 1, handle->stream) != cudaSuccess) // as after a reset
        return STATUS_ALLOCATION_FAILED;
    struct scaling scaling = {values, count, stride, take_factor(handle, factor)};
    dim3 one = {1, 1, 1};
    cudaModelLaunch(&kernel, one, one, 0, handle->stream, (void *[]){&scaling});
    return STATUS_SUCCESS;
}

struct addition {
    const float *from;
    float *to;
    int count;
    int from_stride;
    int to_stride;
    struct factor factor;
};

static void add(void (*unused)(void), void **arguments)
{
    const struct addition *addition = arguments[0];
    for (int i = 0; i < addition->count; i++)
        addition->to[i * addition->to_stride] +=
            value_of(addition->factor) * addition->from[i * addition->from_stride];
}

enum status cublasSaxpy_v2(struct cublasContext *handle, int count, const float *factor, const float *from,
                           int from_stride, float *to, int to_stride)
{
    static const size_t parameter_bytes[] = {sizeof(struct addition)};
    static const struct cudaModelKernel kernel = {"axpy_kernel", (void (*)(void))add, add, 1,
                                                  parameter_bytes};
    struct addition addition = {from, to, count, from_stride, to_stride, take_factor(handle, factor)};
    dim3 one = {1, 1, 1};
    cudaModelLaunch(&kernel, one, one, 0, handle->stream, (void *[]){&addition});
    return STATUS_SUCCESS;
}

struct product {
    const float *first;
    const float *second;
    float *result;
    int count;
    int first_stride;
    int second_stride;
};

static void multiply(void (*unused)(void), void **arguments)
{
    const struct product *product = arguments[0];
    *product->result = 0;
    for (int i = 0; i < product->count; i++)
        *product->result +=
            product->first[i * product->first_stride] * product->second[i * product->second_stride];
}

enum status cublasSdot_v2(struct cublasContext *handle, int count, const float *first, int first_stride,
                          const float *second, int second_stride, float *result)
{
    static const size_t parameter_bytes[] = {sizeof(struct product)};
    static const struct cudaModelKernel kernel = {"dot_kernel", (void (*)(void))multiply, multiply, 1,
                                                  parameter_bytes};
    struct product product = {first, second,       handle->pointer_mode ? result : handle->workspace,
                              count, first_stride, second_stride};
    dim3 one = {1, 1, 1};
    cudaModelLaunch(&kernel, one, one, 0, handle->stream, (void *[]){&product});
    if (handle->pointer_mode)
        return STATUS_SUCCESS;
    bool has_arrived = cudaMemcpyAsync(result, handle->workspace, sizeof *result, cudaMemcpyDeviceToHost,
                                       handle->stream) == cudaSuccess &&
                       cudaStreamSynchronize(handle->stream) == cudaSuccess;
    return has_arrived ? STATUS_SUCCESS : STATUS_EXECUTION_FAILED;
}
