// Decides when work runs. It knows a queue for each stream and what each item comes after, and no rule of
// CUDA's. Work that has run stays in its queue until the host has waited for it: only then may the host learn
// of its output, its failure or its time.
#pragma once

#include "work.h"

// Called under the timed schedule, for each item.
extern void (*scheduler_observer)(const struct work *work, uint64_t start_ns, uint64_t end_ns);

// Takes work whose `after` is set. Returns that frontier with the work in it.
struct frontier scheduler_add(unsigned queue, struct work *work);
bool scheduler_is_idle(unsigned queue);

// These return the failure of a kernel, once a wait has covered it.
CUresult scheduler_wait(const struct frontier *frontier);
CUresult scheduler_query(const struct frontier *frontier);
CUresult scheduler_error(void);
void scheduler_clear_error(void);

// Whether a kernel has failed, though the host may not know that yet.
bool scheduler_has_fault(void);

// Runs the work, and tells the host nothing.
void scheduler_run(const struct frontier *frontier);
