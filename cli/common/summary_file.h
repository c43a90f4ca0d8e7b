// A rank's summary as a line of JSON. It is a cache: it names the release that wrote it, and the size and
// time of the recording, and counts only if those still hold.
#pragma once

#include <stdio.h>

#include "analyzer/findings/rank_summary.h"

#define SUMMARY_SUFFIX ".summary" // after the recording's name

// Loads and analyzes the recording.
bool summary_write(FILE *out, const char *recording_path, struct error *error);

// Reads the next one. False if it is damaged, or not of that recording as it is now.
bool summary_read(FILE *in, const char *recording_path, struct rank_summary *summary);
