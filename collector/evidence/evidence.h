// Takes the memory evidence that each class of call needs. Under `record --light`, only follows allocations.
#pragma once

#include "collector/spool/thread_state.h"
#include "inject/call.h"

void evidence_before(struct thread_state *thread, struct call *call);
void evidence_after(struct call *call);
void evidence_end_context(struct thread_state *thread, uint32_t context);
