// Gathers a steady run of launches into graphs. Launches are held back until there are enough for one, or
// until any other call comes. To the program that is a GPU which starts late.
#pragma once

#include <stddef.h>

#include "fixer/base/driver.h"

struct plain_launch {
    CUfunction function;
    CUstream stream;
    unsigned grid[3];
    unsigned block[3];
    unsigned shared_bytes;
    unsigned zero; // so that there is no padding to compare
};

// For a launch that exposes nothing. False if it has to be made now.
bool graphs_hold_launch(const struct plain_launch *launch, void **arguments);

// Ends the run, and makes the launches that are held. Any thread may call it.
void graphs_release_launches(void);

// The run goes on over a launch that was made at once: it had this length before that ended it.
size_t graphs_run_length(void);
void graphs_note_launched(const struct plain_launch *launch, size_t run_length);

// For a call that may change which launches succeed, or what a kernel's handle means.
void graphs_forget_kernels(void);

// When the context has ended.
void graphs_forget(void);
