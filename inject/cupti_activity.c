#include "inject/cupti_activity.h"

#include <stdlib.h>

#include "inject/macros.h"

// Small enough that a crash loses little, and large enough that handing one over is rare.
enum {
    BUFFER_BYTES = 512 << 10
};

// CUPTI_ACTIVITY_KIND_KERNEL would run the program's kernels one at a time.
static const CUpti_ActivityKind work_kinds[] = {
    CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
    CUPTI_ACTIVITY_KIND_MEMCPY,
    CUPTI_ACTIVITY_KIND_MEMCPY2,
    CUPTI_ACTIVITY_KIND_MEMSET,
};

static void CUPTIAPI give_buffer(uint8_t **buffer, size_t *bytes, size_t *max_records)
{
    *buffer = malloc(BUFFER_BYTES);
    *bytes = *buffer ? BUFFER_BYTES : 0;
    *max_records = 0;
}

CUptiResult cupti_activity_use_heap_buffers(CUpti_BuffersCallbackCompleteFunc take_buffer)
{
    return cuda.cuptiActivityRegisterCallbacks(give_buffer, take_buffer);
}

CUptiResult cupti_activity_enable_work(void)
{
    CUptiResult status = CUPTI_SUCCESS;
    for (size_t i = 0; i < COUNT_OF(work_kinds) && status == CUPTI_SUCCESS; i++)
        status = cuda.cuptiActivityEnable(work_kinds[i]);
    return status;
}

void cupti_activity_disable_work(void)
{
    for (size_t i = 0; cuda.cuptiActivityDisable && i < COUNT_OF(work_kinds); i++)
        cuda.cuptiActivityDisable(work_kinds[i]);
}
