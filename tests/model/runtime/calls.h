// What all of the runtime's functions do around the driver's: start it, tell CUPTI, and keep the last error.
// Both APIs give their errors the same numbers.
#pragma once

#include <cuda_runtime_api.h>

#include "../driver/tracing.h"

#define RUNTIME_CALL(function, action)                                  \
    ({                                                                  \
        CUpti_CallbackId id = runtime_enter(TRACED_FUNCTION(function)); \
        runtime_leave(id, (cudaError_t)(action));                       \
    })

CUpti_CallbackId runtime_enter(const struct traced_function *function);
cudaError_t runtime_leave(CUpti_CallbackId id, cudaError_t status);
