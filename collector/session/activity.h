// The GPU's own records of kernels and copies, which CUPTI delivers in buffers.
#pragma once

#include "inject/cuda_libraries.h"

CUptiResult activity_register(void);
CUptiResult activity_start(void);
void activity_stop(void);

// Unless it is forced, a buffer stays with CUPTI while any of its work still runs. Forced, that work is lost.
void activity_flush(bool is_forced);
