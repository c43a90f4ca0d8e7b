// What the delay kernel and the host agree on. Its one parameter is the time to take, in 64-bit nanoseconds.
#pragma once

#define DELAY_KERNEL_NAME "cuadvise_delay"

// For cuModuleLoadData.
extern const char delay_kernel_image[];
