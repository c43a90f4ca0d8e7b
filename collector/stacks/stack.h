// Call stacks. Each is defined in the spool once, and named by a key after that.
#pragma once

#include "collector/spool/thread_state.h"

// Loads the unwinder. False if libunwind is missing, in which case the C library's slower one serves.
bool stack_init(void);

uint64_t stack_capture(struct thread_state *thread);

// The stack of the code that a fault interrupted. Without `may_unwind`, only its innermost frame.
uint64_t stack_capture_at_fault(struct thread_state *thread, uintptr_t instruction, bool may_unwind);

// A library's destructors are called from code that has no unwind tables. Stacks that break off inside this
// call are continued with the caller's.
int stack_call_anchored(int (*function)(void *), void *argument);

// After a library is unloaded, the same addresses may mean other code.
void stack_forget_addresses(void);
