// The device as a whole. One thread at a time may be in the model's core.
#pragma once

#include <cuda.h>

void device_lock(void);
void device_unlock(void);
CUresult device_reset(void);

// The release threshold of its pool. Nothing depends on it, but a program can ask for it.
extern cuuint64_t device_pool_threshold;
