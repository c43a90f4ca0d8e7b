// The GPU's own records of kernels and copies, which CUPTI delivers in buffers.
#pragma once

#include "inject/cuda_libraries.h"

CUptiResult activity_register(void);
CUptiResult activity_start(void);

// Tells the user why this or another step of CUPTI's start failed.
void activity_report_failure(CUptiResult status);

// Work that is given to the GPU between these two gets no record. Earlier work still does. They do nothing
// after the stop, and the first returns whether it paused.
bool activity_pause(void);
void activity_resume(void);

void activity_stop(void);

// Unless it is forced, a buffer stays with CUPTI while any of its work still runs. Forced, that work is lost.
void activity_flush(bool is_forced);
