// Receives CUPTI's callbacks, and writes an event for each call that matters.
#pragma once

#include "inject/cuda_libraries.h"

// They come until cupti_subscription_stop.
CUptiResult callbacks_subscribe(void);
