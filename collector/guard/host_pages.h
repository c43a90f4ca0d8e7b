// Decides which pages of ordinary host memory can be guarded without harm.
//
// A page that a buffer shares with other data cannot: that data may be a lock, or go to a system call that we
// do not see, which would then fail. Nor can a stack, or memory that is not plainly readable and writable.
#pragma once

#include "collector/guard/guard.h"

// The pages of this buffer that may be guarded; empty if there are none.
struct page_range host_pages_guardable(uintptr_t address, uintptr_t bytes);

// Whether another process may see this memory.
bool host_pages_are_shared(uintptr_t address);

// Whether it is in a frame of one of the calling thread's callers.
bool host_pages_are_on_own_stack(uintptr_t address);

// Call when memory is unmapped or its protection changes.
void host_pages_forget(void);
