// Follows the program's allocations and frees, in the address map and in the guards.
#pragma once

#include "collector/evidence/address_map.h"
#include "inject/call.h"

void allocations_before_allocate(struct call *call);
void allocations_after_allocate(struct call *call);
void allocations_before_free(struct call *call);
void allocations_end_context(uint32_t context);

// Guards part of a host-visible allocation. Returns the touch flag that says how much of it is watched.
unsigned allocation_guard(const struct allocation *allocation, uintptr_t address, uintptr_t bytes,
                          enum guard_watch watch, struct path_history *history);

// The same for pages that host_pages_guardable chose.
unsigned guard_buffer(struct page_range guardable, uintptr_t address, uintptr_t bytes, enum guard_watch watch,
                      struct path_history *history);
