// Makes one recording of the files that the user named. Of a large job with a file for each rank, it takes
// only the ranks that stand for it: see rank_summary.h. The others are in it as processes without calls.
#pragma once

#include "analyzer/findings/rank_summary.h"

typedef ARRAY(struct rank_summary) rank_summaries;

// The caller frees the recording and the summaries of the other ranks, also after a failure.
bool recordings_load(struct recording *recording, rank_summaries *other_ranks, const string_array *paths,
                     struct error *error);

void rank_summaries_free(rank_summaries *summaries);
