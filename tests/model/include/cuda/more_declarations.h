// What generated programs need beyond the advisor's own headers, when they are parsed without a toolkit.
#pragma once
#pragma clang system_header

extern "C" {
cudaError_t cudaLaunchHostFunc(cudaStream_t, void (*)(void *), void *);
cudaError_t cudaMemGetInfo(size_t *, size_t *);
cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t, enum cudaMemPoolAttr, void *);
}

template <class Symbol>
cudaError_t cudaMemcpyFromSymbol(void *, const Symbol &, size_t, size_t, cudaMemcpyKind);

template <class Item> cudaError_t cudaMallocAsync(Item **, size_t, cudaStream_t);

__device__ void __trap();
