#include "collector/evidence/devices.h"

#include "inject/cuda_libraries.h"

enum {
    MAX_DEVICES = 64
};

static atomic_uint_fast64_t described_devices;
static atomic_bool lacks_concurrent_access;
static atomic_uint latest_contexts[MAX_DEVICES];

static uint32_t attribute(CUdevice device, CUdevice_attribute which)
{
    int value = 0;
    cuda.cuDeviceGetAttribute(&value, which, device);
    return (uint32_t)value;
}

static void describe(struct thread_state *thread, CUdevice device)
{
    struct spool_device record = {
        .ordinal = (uint32_t)device,
        .multiprocessors = attribute(device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
        .threads_per_multiprocessor = attribute(device, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR),
        .blocks_per_multiprocessor = attribute(device, CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR),
        .registers_per_multiprocessor =
            attribute(device, CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR),
        .shared_bytes_per_multiprocessor =
            attribute(device, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR),
        .reserved_shared_bytes = attribute(device, CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK),
        .compute_capability = 10 * attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                              attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
        .copy_engines = attribute(device, CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT),
    };
    char name[256] = "";
    cuda.cuDeviceGetName(name, sizeof name, device);
    spool_append(&thread->spool, SPOOL_DEVICE, &record, sizeof record, name);
    if (attribute(device, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS))
        collector.gpu_reaches_pageable_memory = true;
    if (!attribute(device, CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS))
        lacks_concurrent_access = true;
}

void devices_notice(struct thread_state *thread, uint32_t context)
{
    static THREAD_LOCAL uint32_t noticed_context;
    CUdevice device;
    if (context == noticed_context || cuda.cuCtxGetDevice(&device) != CUDA_SUCCESS)
        return;
    noticed_context = context;
    latest_contexts[device % MAX_DEVICES] = context;
    uint64_t bit = 1ULL << device % MAX_DEVICES;
    if (!(atomic_fetch_or(&described_devices, bit) & bit))
        describe(thread, device);
}

uint32_t devices_context_beside(uintptr_t address, uint32_t current_context)
{
    CUdevice holder = -1;
    CUdevice current = -1;
    cuda.cuPointerGetAttribute(&holder, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, address);
    if (holder < 0 || holder >= MAX_DEVICES)
        return 0;
    cuda.cuCtxGetDevice(&current);
    return holder == current ? current_context : latest_contexts[holder];
}

bool devices_allow_concurrent_managed_access(void)
{
    return described_devices != 0 && !lacks_concurrent_access;
}
