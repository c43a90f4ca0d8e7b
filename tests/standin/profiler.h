// How a driver reports to the stand-in CUPTI. It has to define cuptiGetCallbackName itself.
#pragma once

#include <cupti.h>
#include <stdbool.h>

#define STANDIN_CONTEXT ((CUcontext)0x1000)

struct traced_call {
    CUpti_CallbackId id;
    CUpti_CallbackData data;
    CUresult result;
    uint64_t start_ns;
    uint64_t end_ns; // of its work, if that takes time
};

// Starts the library that the environment names, as cuInit does. False if that fails.
bool trace_inject(void);

void trace_enter(struct traced_call *call, CUpti_CallbackId id, const char *name, const void *parameters);
CUresult trace_exit(struct traced_call *call);
void trace_runtime(CUpti_CallbackId id, CUpti_ApiCallbackSite site, cudaError_t result);
void trace_resource(CUpti_CallbackId id, void *description);

// The subscriber's clock, or 0 without one.
uint64_t trace_timestamp(void);
void trace_kernel(const struct traced_call *call, const char *name);
void trace_copy(const struct traced_call *call, CUpti_ActivityMemcpyKind kind, size_t bytes);
void trace_fill(const struct traced_call *call, size_t bytes);
