// Gathers runs of launches that come again and again into graphs. A run's launches are held back until its
// last one, until any other call comes, or for a millisecond or two. To the program that is a GPU which
// starts late.
#pragma once

#include "fixer/base/call.h"
#include "fixer/fixes/launch_runs.h"

// For a launch that exposes nothing. False if it has to be made now: then none is held.
bool graphs_hold_launch(const struct plain_launch *launch, void **arguments);

// After such a launch has been made, with success.
void graphs_note_launched(const struct plain_launch *launch);

// Ends the run, and makes the launches that are held. Any thread may call it.
void graphs_release_launches(void);

bool graphs_have_held_launches(void);

// For a call that may change which launches succeed, or what a kernel's handle means.
void graphs_forget_kernels(void);

call_handler handle_function_attribute;
call_handler handle_kernel_attribute;

// When the context has ended.
void graphs_forget(void);
