// What a recording that begins late has to know of the time before.
#pragma once

#include "collector/spool/thread_state.h"
#include "inject/call.h"

void inheritance_note_context(uint32_t context);

// For a call outside the window, which is not written. Keeps what outlasts it.
void inheritance_note_call(struct thread_state *thread, const struct call *call);

// Writes events for the contexts, for the allocations, and for the work that may still be running.
void inheritance_write(struct thread_state *thread, uint64_t time_ns);
