// The part of a run that is recorded: all of it, or one stretch that the user chose by time, by NVTX range or
// by cudaProfilerStart.
//
// Before it, the collector only follows allocations and where their addresses go. It opens with events that
// stand for what exists by then.
#pragma once

#include "collector/spool/thread_state.h"

// At injection. False if the window does not begin with the process.
bool window_opens_at_once(void);

// Before a driver call outside the window, which opens here if its time has come.
void window_before_call(struct thread_state *thread, uint32_t context);

// When it opened, or 0 if that was at once.
uint64_t window_opening_ns(void);

// These return whether this range counts for the window. Only then is its end reported.
bool window_range_begins(const char *name);
void window_range_ends(void);

void window_profiler_starts(void);
void window_profiler_stops(void);

// Closes it if its time is over. Returns whether it has closed, for whatever reason.
bool window_is_over(void);
void window_close(void);
