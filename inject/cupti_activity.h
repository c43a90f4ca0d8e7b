// Has CUPTI make records of the GPU's work, which it delivers in buffers. cuda_libraries_load comes first.
#pragma once

#include "inject/cuda_libraries.h"

// CUPTI then fills buffers from malloc, and hands each to `take_buffer`, which has to free it.
CUptiResult cupti_activity_use_heap_buffers(CUpti_BuffersCallbackCompleteFunc take_buffer);

// For kernels, copies and memsets. Returns the first failure.
CUptiResult cupti_activity_enable_work(void);

// Does nothing if this CUPTI cannot.
void cupti_activity_disable_work(void);
