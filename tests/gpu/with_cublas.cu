// Waste around and inside cuBLAS.
#include <cublas_v2.h>

#include <vector>

#include "common.h"

#define CHECK_BLAS(call) check((call) == CUBLAS_STATUS_SUCCESS ? cudaSuccess : cudaErrorUnknown, __LINE__)

const int SIDE = 2048;
const int CELLS = SIDE * SIDE;

SCENARIO multiply(cublasHandle_t handle, float *left, float *right, float *product)
{
    const float one = 1;
    const float zero = 0;
    std::vector<float> weights(CELLS, 0.5f);
    REPEAT (round, 4 * ROUNDS) {
        CHECK_BLAS(
            cublasSetMatrix(SIDE, SIDE, sizeof(float), weights.data(), SIDE, left, SIDE)); //! copy.duplicate
        CHECK_BLAS(cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, SIDE, SIDE, SIDE, &one, left, SIDE, right,
                               SIDE, &zero, product, SIDE));
        CHECK(cudaDeviceSynchronize()); //! sync.unnecessary
        think(500);
    }
}

SCENARIO norm_at_each_step(cublasHandle_t handle, float *values)
{
    REPEAT (round, 16 * ROUNDS) {
        float norm;
        slow_store<<<1, 1>>>((unsigned *)values, 0, 300);
        CHECK_BLAS(cublasSnrm2(handle, CELLS, values, 1, &norm)); //! sync.readback
        use(norm > 1);
        think(300);
    }
}

SCENARIO handle_at_each_step(float *values)
{
    const float half = 0.5f;
    REPEAT (round, 4 * ROUNDS) {
        cublasHandle_t handle;
        CHECK_BLAS(cublasCreate(&handle)); //! alloc.repeated
        CHECK_BLAS(cublasSscal(handle, CELLS, &half, values, 1));
        CHECK_BLAS(cublasDestroy(handle));
    }
}

int main()
{
    unsigned *matrices[] = {device_words(CELLS), device_words(CELLS), device_words(CELLS)};
    cublasHandle_t handle;
    CHECK_BLAS(cublasCreate(&handle));
    multiply(handle, (float *)matrices[0], (float *)matrices[1], (float *)matrices[2]);
    norm_at_each_step(handle, (float *)matrices[0]);
    CHECK_BLAS(cublasDestroy(handle));
    handle_at_each_step((float *)matrices[0]);
    for (unsigned *matrix : matrices)
        use_and_free(matrix);
    return finish();
}
