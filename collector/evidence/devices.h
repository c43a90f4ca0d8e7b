// What the collector needs to know of the GPUs in use.
#pragma once

#include "collector/spool/thread_state.h"

// Describes the current context's device in the spool, the first time that it is seen.
void devices_notice(struct thread_state *thread, uint32_t context);

// A context on the device that holds this memory: the current one if that is, and 0 if none is known. A
// pool's memory lies on the device of the pool or of its stream, which need not be the current one.
uint32_t devices_context_beside(uintptr_t address, uint32_t current_context);

// Whether the host may touch managed memory while a kernel runs.
bool devices_allow_concurrent_managed_access(void);
