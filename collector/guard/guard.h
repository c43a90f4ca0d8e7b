// The table of guarded pages. A guard catches the host's next access to them, and is lifted by it.
//
// All ranges are [start, end). Whoever lifts a guard is told which pages went out of sight, and has to record
// that: the analyzer takes pages that nobody reported as untouched. Safe to call from a fault handler.
#pragma once

#include "collector/guard/backoff.h"
#include "collector/spool/collector.h"

enum guard_watch {
    WATCH_ANY = 1,    // the GPU writes here
    WATCH_WRITES = 2, // the GPU reads here
};

struct page_range {
    uintptr_t start;
    uintptr_t end;
};

// Guards whole pages. With a `history`, reads lift the guard piece by piece, to show which part is read, and
// are counted there. False if any page could not be guarded.
bool guard_arm(struct page_range pages, enum guard_watch watch, struct path_history *history);

// Lifts what stops a faulting access. Returns the lifted pages, which are empty if no guard explains the
// fault.
struct page_range guard_lift_at(uintptr_t address, bool is_write);

// Lifts all that would stop such an access to these bytes, and returns the span of the lifted pages.
struct page_range guard_lift_range(uintptr_t address, uintptr_t bytes, bool is_write);

// Opens pages for the driver to copy, without forgetting their guards. Closed pages stay as they are where
// the calling thread can pass them by key.
void guard_suspend(uintptr_t address, uintptr_t bytes, bool is_write);
void guard_resume(uintptr_t address, uintptr_t bytes);

// The first stretch of these bytes that can be read without a fault. With none, it starts at or after `end`.
struct page_range guard_first_readable(uintptr_t start, uintptr_t end);

// Takes no lock. False means that no guard overlaps these bytes.
bool guard_may_overlap(uintptr_t address, uintptr_t bytes);

// Whether one does, or is about to. It takes no lock either: a fork holds that, and may be waiting for the
// caller.
bool guard_overlaps(uintptr_t address, uintptr_t bytes);

// For a signal handler whose thread is busy here. The table is not told, so later accesses may go unseen.
void guard_force_open(uintptr_t address, uintptr_t bytes);

// Takes no lock. It changes whenever a guard is lifted.
uint64_t guard_lift_count(void);

// Whether the calling thread is in the middle of one of these functions, which a signal handler must not
// enter.
bool guard_is_busy(void);

// Brackets fork, so that the child gets a table that is whole.
void guard_lock(void);
void guard_unlock(void);
