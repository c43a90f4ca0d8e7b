// The driver functions that give a stream work and may return before it is done.
#pragma once

#include <cuda.h>

// NULL for any other function. The name is one that CUPTI reports.
const struct delay_target *delay_target_find(const char *name);

// The stream that a call uses, with CU_STREAM_LEGACY or CU_STREAM_PER_THREAD in the place of a null one.
CUstream delay_target_stream(const struct delay_target *target, const char *name, const void *parameters);
