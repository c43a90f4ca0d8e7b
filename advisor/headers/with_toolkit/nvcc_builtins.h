// What nvcc gives host code and clang does not.
#pragma clang system_header

template <class Left, class Right> __host__ auto min(Left left, Right right) -> decltype(left + right);
template <class Left, class Right> __host__ auto max(Left left, Right right) -> decltype(left + right);

#include <cuda.h>
#define __CUDACC_VER_MAJOR__ (CUDA_VERSION / 1000)
#define __CUDACC_VER_MINOR__ (CUDA_VERSION % 1000 / 10)
