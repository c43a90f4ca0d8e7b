// What the collector needs to know of the GPUs in use.
#pragma once

#include "collector/spool/thread_state.h"

// Describes the current context's device in the spool, the first time that it is seen.
void devices_notice(struct thread_state *thread, uint32_t context);

// Whether the host may touch managed memory while a kernel runs.
bool devices_allow_concurrent_managed_access(void);
