// Writes CUPTI's records of what the GPU ran, and when, to the spool.
#pragma once

#include "collector/cuda_libraries.h"

CUptiResult activity_start(void);

// No lock may be held.
void activity_flush(void);
