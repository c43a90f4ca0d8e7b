#include "collector/evidence/kernel_layout.h"

#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum {
    SLOTS = 1 << 15,
    PROBES = 16,
    MAX_PARAMETERS = 1024,
};

static _Atomic(struct kernel_layout *) slots[SLOTS];
static atomic_uint current_epoch;

void kernel_layout_forget(void)
{
    current_epoch++;
}

// A launch takes either kind of handle, and each has its own query.
static CUresult parameter_bytes(CUfunction kernel, bool as_library_kernel, size_t index, size_t *bytes)
{
    size_t offset;
    if (!cuda.cuFuncGetParamInfo || !cuda.cuKernelGetParamInfo)
        return CUDA_ERROR_NOT_SUPPORTED;
    if (as_library_kernel)
        return cuda.cuKernelGetParamInfo((CUkernel)kernel, index, &offset, bytes);
    return cuda.cuFuncGetParamInfo(kernel, index, &offset, bytes);
}

static struct kernel_layout *ask_driver(CUfunction kernel, unsigned epoch)
{
    size_t bytes[MAX_PARAMETERS];
    bool as_library_kernel = parameter_bytes(kernel, false, 0, &bytes[0]) == CUDA_ERROR_INVALID_HANDLE;
    size_t count = 0;
    CUresult status = CUDA_SUCCESS;
    while (count < MAX_PARAMETERS && status == CUDA_SUCCESS) {
        status = parameter_bytes(kernel, as_library_kernel, count, &bytes[count]);
        count += status == CUDA_SUCCESS;
    }
    struct kernel_layout *layout = malloc(sizeof *layout + count * sizeof bytes[0]);
    if (!layout)
        return NULL;
    *layout = (struct kernel_layout){kernel, epoch, status == CUDA_ERROR_INVALID_VALUE, count};
    memcpy(layout->bytes, bytes, count * sizeof bytes[0]);
    return layout;
}

const struct kernel_layout *kernel_layout_of(CUfunction kernel)
{
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    unsigned epoch = current_epoch;
    size_t first = (uintptr_t)kernel * golden_ratio >> 32;
    for (size_t probe = 0; probe < PROBES; probe++) {
        _Atomic(struct kernel_layout *) *slot = &slots[(first + probe) % SLOTS];
        struct kernel_layout *layout = *slot;
        if (layout && layout->epoch == epoch && layout->kernel == kernel)
            return layout;
        if (!layout || layout->epoch != epoch) {
            layout = ask_driver(kernel, epoch);
            *slot = layout;
            return layout;
        }
    }
    return NULL;
}
