// Makes one recording of several: of ranks, or of runs on different inputs. Their processes run side by side
// in it, each recording's on GPUs of its own, with their start-ups ending together. A line has code if it
// has in any of them.
#pragma once

#include "store/recording.h"

// Fails if they were made from different versions of a source file. It frees the parts. The caller frees
// `whole`, also after a failure.
bool recordings_merge(struct recording *whole, struct recording *parts, size_t count, struct error *error);
