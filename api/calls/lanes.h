// The work that each stream, context and CUDA event stands behind, as the driver really orders them. It is
// analyzer/replay/gpu_clock.c for a running program, with frontiers where that has times, since no time is
// known yet. It keeps an entry for each that was used and is not destroyed. The caller holds the tracker's
// lock.
#pragma once

#include "api/calls/call_facts.h"
#include "api/calls/frontier.h"

// The earlier work that call number `call` waits for.
struct frontier lanes_awaited(const struct call_facts *facts, uint64_t call);

// Puts a call for which operation_is_queued() holds into its stream.
struct work_place lanes_add(const struct call_facts *facts, uint64_t call);

// Takes a stream's or an event's handle.
void lanes_forget(uint64_t handle);
void lanes_forget_context(uint32_t context);
void lanes_clear(void);
