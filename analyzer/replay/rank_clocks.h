// Brings the times of a job's ranks onto the clock of its first. Hosts' clocks differ, and drift apart by up
// to a tenth of a millisecond each second, so the difference is found anew for each stretch of calls.
//
// A collective call in which all need all ends everywhere at about the same moment. Without such calls,
// messages bound the difference, as none arrives before it was sent. Of the two bounds, the one is taken at
// which the longer calls end as soon as their message is sent: those are the ones that waited.
#pragma once

#include "analyzer/replay/meetings.h"

// What to add to the times of each tie's call. The caller frees the array.
int64_t *rank_clocks_align(const struct recording *recording, const struct meetings *meetings);
