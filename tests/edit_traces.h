// The recordings that edits_test makes up for its programs.
#pragma once

#include "trace.h"

// `script` lists the actions of one round. Each is made at the line with its marker, such as /*launch*/, and
// is left out if the program has none. "read/4" is made in every fourth round. edit_traces.c lists them.
// `kind` is the finding that is aimed at, or NULL for a recording without calibration.
struct analysis *trace_program(const char *file, const char *program, const char *script, const char *kind);
