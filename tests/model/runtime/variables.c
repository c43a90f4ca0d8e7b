// Linked into each program, to tell the model where its __device__ variables are.
#include "cuda/model_kernel.h"

extern char __start_cuda_variables[] __attribute__((weak));
extern char __stop_cuda_variables[] __attribute__((weak));

__attribute__((constructor(101))) static void register_variables(void)
{
    size_t bytes = (size_t)(__stop_cuda_variables - __start_cuda_variables);
    if (bytes > 0)
        cudaModelSetVariables(__start_cuda_variables, bytes);
}
