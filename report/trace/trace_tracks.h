// Finds a track for each slice of a trace, and names the track when it is first used.
//
// The slices of a track have to nest or follow each other: Perfetto drops or moves one that overlaps another
// in part. Such a slice, as of a graph's parallel kernels, goes to a further track of the same row.
#pragma once

#include "report/trace/trace_writer.h"
#include "store/recording.h"
#include "support/map.h"

enum row_kind {
    ROW_CALLS,
    ROW_RANGES,
    ROW_SET_UP,
    ROW_FINDINGS,
    ROW_STREAM,
};

// What a slice belongs to.
struct trace_row {
    enum row_kind kind;
    uint32_t thread; // for findings and streams, any of their process
    uint32_t stream;
    uint32_t device;
};

struct trace_tracks {
    const struct recording *recording;
    struct trace_writer *writer;
    struct arena arena;
    uint32_t *pids; // for each process
    uint32_t *tids; // for each thread
    uint32_t next_number;
    ARRAY(struct lane) lanes;
    struct map first_lanes; // counted from 1, by row
};

// Writes the names of the processes. They and their threads keep their IDs, as far as those are unique.
void trace_tracks_init(struct trace_tracks *tracks, const struct recording *recording,
                       struct trace_writer *writer);
void trace_tracks_free(struct trace_tracks *tracks);

// Slices that come in the order of their starts need the fewest tracks. It must not be called inside a slice.
struct trace_track trace_tracks_place(struct trace_tracks *tracks, struct trace_row row, uint64_t start_ns,
                                      uint64_t duration_ns);
