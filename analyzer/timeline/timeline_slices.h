// When the items of a timeline happen.
#pragma once

#include "analyzer/timeline/timeline.h"

enum timeline_clock {
    TIMELINE_MEASURED,  // the recording's own times, which include the collector's
    TIMELINE_RECORDED,  // the unchanged replay: the same run without the collector's time
    TIMELINE_PREDICTED, // the replay with every finding fixed
    TIMELINE_CLOCK_COUNT
};

// Every call has one: a removed call's is empty, and marks its place. Work that is gone has none.
struct timeline_slice {
    int64_t start_ns;
    int64_t duration_ns;
    int64_t waiting_ns; // the first part of a call, in which it is blocked by earlier GPU work
    uint32_t item;
};

typedef ARRAY(struct timeline_slice) slice_list;

struct timeline_slices {
    slice_list *of_lane; // by their start. Those of a stream may overlap, as a graph's kernels do
    size_t lane_count;
    int64_t end_ns; // of the whole run, even if the timeline is cut
};

void timeline_slices_make(struct timeline_slices *slices, const struct timeline *timeline,
                          enum timeline_clock clock);
void timeline_slices_free(struct timeline_slices *slices);
