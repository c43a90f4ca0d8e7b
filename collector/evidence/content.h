// Learns whether a copy's destination already held its bytes, and whether an upload into new memory brings
// the same bytes as the last one from its source.
//
// Most copies bring new data, and a few sampled bytes show that at almost no cost. Only a copy whose samples
// match those of the last one is checked in full. The host's buffers must be readable when these are called.
#pragma once

#include "inject/call.h"

// Each call of the first is followed by one of the second, on the same thread.
void content_before_copy(struct call *call);
void content_after_copy(struct call *call);
