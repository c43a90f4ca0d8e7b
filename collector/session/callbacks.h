// Receives CUPTI's callbacks, and writes an event for each call that matters.
#pragma once

#include "inject/cuda_libraries.h"

CUptiResult callbacks_subscribe(void);
void callbacks_unsubscribe(void);
