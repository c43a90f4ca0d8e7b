#include "calibrate/calibrate_tracing.h"

#include <stdlib.h>

#include "inject/cupti_activity.h"
#include "inject/cupti_subscription.h"

static bool wants_any_function(CUpti_CallbackId id)
{
    (void)id;
    return true;
}

static void CUPTIAPI drop_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t bytes,
                                 size_t used_bytes)
{
    (void)context;
    (void)stream;
    (void)bytes;
    (void)used_bytes;
    free(buffer);
}

bool calibrate_tracing_start(void)
{
    static const struct cupti_subscription subscription = {.wants_driver_function = wants_any_function};
    return cuda_libraries_load() == NULL && cupti_subscription_start(&subscription) == CUPTI_SUCCESS &&
           cupti_activity_use_heap_buffers(drop_buffer) == CUPTI_SUCCESS &&
           cuda.cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) == CUPTI_SUCCESS &&
           cuda.cuptiActivityEnable(CUPTI_ACTIVITY_KIND_MEMCPY) == CUPTI_SUCCESS;
}
