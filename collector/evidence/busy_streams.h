// The streams on which a kernel may still be running.
//
// A kernel can fill the GPU and then poll for what a later copy brings. A kernel of ours in front of that
// copy would never start, and the program would hang. So ours start only when no other can be running beside
// them.
#pragma once

#include "inject/cuda_libraries.h"

void busy_streams_add(CUstream stream);
void busy_streams_remove(CUstream stream);
void busy_streams_clear(void);

// Makes other threads give up their waiting, before a capture during which asking would be illegal.
void busy_streams_interrupt(void);

// Waits a short while for the streams that run beside this one. False if one stays busy.
bool busy_streams_drain_beside(CUstream stream);
