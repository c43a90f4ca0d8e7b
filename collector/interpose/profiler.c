// A profiler of the program's own, such as PyTorch's, has to work as it would without us.
#include <dlfcn.h>

#include "collector/session/housekeeper.h"
#include "collector/spool/collector.h"
#include "inject/cuda_libraries.h"
#include "inject/next_symbol.h"

#if CUDA_VERSION >= 13000
typedef CUpti_SubscriberParams subscriber_parameters;
#else
typedef void subscriber_parameters;
CUptiResult cuptiSubscribe_v2(CUpti_SubscriberHandle *subscriber, CUpti_CallbackFunc callback, void *data,
                              subscriber_parameters *parameters);
#endif

// A library that an interpreter loaded is not in the global scope.
static void *give_way_to(const char *name)
{
    housekeeper_give_way(name);
    void *function = next_symbol_find(name);
    void *library = function ? NULL : cupti_library_loaded();
    return library ? dlsym(library, name) : function;
}

#define INTERPOSE(name, parameters, arguments)                              \
    EXPORTED CUptiResult name parameters                                    \
    {                                                                       \
        __typeof__(&name) function = (__typeof__(&name))give_way_to(#name); \
        return function ? function arguments : CUPTI_ERROR_NOT_INITIALIZED; \
    }

// clang-format off
INTERPOSE(cuptiSubscribe, (CUpti_SubscriberHandle *subscriber, CUpti_CallbackFunc callback, void *data),
          (subscriber, callback, data))
INTERPOSE(cuptiActivityRegisterCallbacks,
          (CUpti_BuffersCallbackRequestFunc request, CUpti_BuffersCallbackCompleteFunc complete),
          (request, complete))
INTERPOSE(cuptiSubscribe_v2,
          (CUpti_SubscriberHandle *subscriber, CUpti_CallbackFunc callback, void *data,
           subscriber_parameters *parameters),
          (subscriber, callback, data, parameters))
// clang-format on
