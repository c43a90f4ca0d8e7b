// Makes the model's calls and work known to the stand-in CUPTI, so that `cuadvise record` can follow them.
#pragma once

#include "../../standin/profiler.h"

// The linker gathers these into a table, and a function's place there gives its callback ID.
struct traced_function {
    const char *name;
    const char *per_thread_name;
};

#define TRACED_FUNCTION(name)                                                                        \
    ({                                                                                               \
        static const struct traced_function described                                                \
            __attribute__((section("traced_functions"), used, aligned(8))) = {#name, #name "_ptsz"}; \
        &described;                                                                                  \
    })

// The body of a driver function. `action` is evaluated with the device locked, unless a kernel has failed.
#define DRIVER_CALL(function, action, ...)                                              \
    ({                                                                                  \
        function##_params parameters = {__VA_ARGS__};                                   \
        struct traced_call call;                                                        \
        CUresult earlier = driver_enter(&call, TRACED_FUNCTION(function), &parameters); \
        driver_leave(&call, earlier != CUDA_SUCCESS ? earlier : (action));              \
    })

CUresult driver_enter(struct traced_call *call, const struct traced_function *function,
                      const void *parameters);
CUresult driver_leave(struct traced_call *call, CUresult result);

CUpti_CallbackId traced_id(const struct traced_function *function);

// Set during a call from code that was built with `--default-stream per-thread`.
extern _Thread_local bool has_per_thread_default;

// Puts that default in the place of a null stream.
CUstream or_default(CUstream stream);

// Such a call has another name, by which a preloaded library can tell.
#define PER_THREAD_NAME(function, suffix) \
    extern __typeof__(function) function##suffix __attribute__((alias(#function)))
#define AS_BUILT(function, suffix)                            \
    ({                                                        \
        extern __typeof__(function) function##suffix;         \
        has_per_thread_default ? function##suffix : function; \
    })
