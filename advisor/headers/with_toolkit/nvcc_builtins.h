// What nvcc gives host code and clang does not.
#pragma clang system_header

template <class Left, class Right> __host__ auto min(Left left, Right right) -> decltype(left + right);
template <class Left, class Right> __host__ auto max(Left left, Right right) -> decltype(left + right);

// Clang's CUDA wrapper leaves these out.
template <class Value, class... Rest> __device__ void surf1Dwrite(Value, Rest...);
template <class Value, class... Rest> __device__ void surf2Dwrite(Value, Rest...);
template <class Value, class... Rest> __device__ void surf3Dwrite(Value, Rest...);
template <class Value, class... Rest> __device__ void surf1DLayeredwrite(Value, Rest...);
template <class Value, class... Rest> __device__ void surf2DLayeredwrite(Value, Rest...);
template <class Value, class... Rest> __device__ void surf1Dread(Value *, Rest...);
template <class Value, class... Rest> __device__ Value surf1Dread(cudaSurfaceObject_t, Rest...);
template <class Value, class... Rest> __device__ void surf2Dread(Value *, Rest...);
template <class Value, class... Rest> __device__ Value surf2Dread(cudaSurfaceObject_t, Rest...);
template <class Value, class... Rest> __device__ void surf3Dread(Value *, Rest...);
template <class Value, class... Rest> __device__ Value surf3Dread(cudaSurfaceObject_t, Rest...);
template <class Value, class... Rest> __device__ void surf1DLayeredread(Value *, Rest...);
template <class Value, class... Rest> __device__ Value surf1DLayeredread(cudaSurfaceObject_t, Rest...);
template <class Value, class... Rest> __device__ void surf2DLayeredread(Value *, Rest...);
template <class Value, class... Rest> __device__ Value surf2DLayeredread(cudaSurfaceObject_t, Rest...);

// And these, in older versions.
template <class Item> __device__ Item __ldcg(const Item *);
template <class Item> __device__ Item __ldcv(const Item *);

#define __CUDACC_VER_MAJOR__ (CUDA_VERSION / 1000)
#define __CUDACC_VER_MINOR__ (CUDA_VERSION % 1000 / 10)

// Clang ignores the toolkit's attribute.
#undef __managed__
#define __managed__ __attribute__((device))
