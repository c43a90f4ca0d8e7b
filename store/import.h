// Turns a spool into a recording: one order of events for each process, with handles and addresses replaced
// by the streams, CUDA events and allocations that they stood for at the time, and with stacks resolved.
#pragma once

#include "store/recording.h"

// Adds to a recording that recording_init made. A spool without files gives one without processes.
bool spool_import(const char *folder, struct recording *recording, struct error *error);
