// Gets the summaries of many ranks' recordings: from the files beside them, or else by analyzing each
// recording by itself, in a few processes at once.
#pragma once

#include "analyzer/findings/rank_summary.h"

// `summaries` has zeroed room for one of each path, which the caller frees, also after a failure.
bool summaries_get(const string_array *paths, struct rank_summary *summaries, struct error *error);
