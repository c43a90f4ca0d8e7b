// The memory that CUDA knows. All of it is the host's. Fresh and freed memory hold patterns of their own, and
// an allocation gets the address of the last one of its size, so that a stale use changes results.
#pragma once

#include <cuda.h>
#include <stdbool.h>
#include <stdint.h>

enum memory_kind {
    MEMORY_PAGEABLE, // none of the others
    MEMORY_DEVICE,
    MEMORY_POOLED,
    MEMORY_VARIABLES,
    MEMORY_MANAGED,
    MEMORY_PINNED,
    MEMORY_REGISTERED,
    MEMORY_INVALID, // freed, or partly of one kind and partly of another
};

enum memory_kind memory_kind_of(const void *start, size_t bytes);
size_t memory_free_bytes(void);

// Of the allocation that holds the address.
CUresult memory_get_range(const void *address, CUdeviceptr *start, size_t *bytes);

CUresult memory_allocate(void **start, size_t bytes, enum memory_kind kind);
CUresult memory_register(void *start, size_t bytes);

// These wait for the device, as the driver does, unless the memory is the pool's.
CUresult memory_free(void *start);
CUresult memory_free_pinned(void *start);
CUresult memory_unregister(void *start);

CUresult memory_allocate_in_order(void **start, size_t bytes, CUstream stream);
CUresult memory_free_in_order(void *start, CUstream stream);

// All of the program's __device__ variables, with their first values.
void memory_set_variables(void *start, size_t bytes);
void memory_get_variables(void **start, size_t *bytes);

// Frees everything, and gives the variables their first values.
void memory_reset(void);

// Of the device memory that is allocated. Addresses play no part.
uint64_t memory_digest(void);
