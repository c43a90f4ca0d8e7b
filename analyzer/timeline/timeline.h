// What a picture of a run shows: lanes for threads and streams, and in them the calls and the GPU's work.
// This module says what there is. timeline_slices.h says when it happens, by one of several clocks.
#pragma once

#include "analyzer/findings/analysis.h"

enum timeline_category {
    CATEGORY_KERNEL,
    CATEGORY_LAUNCH,
    CATEGORY_COPY,   // and fills, both the calls and the GPU's work
    CATEGORY_SET_UP, // making and freeing memory, streams, events, modules and contexts
    CATEGORY_WAIT,
    CATEGORY_OTHER,
};

// What the findings' fixes do to a call, and so to its work.
enum timeline_fate {
    FATE_KEPT,
    FATE_CHANGED,
    FATE_MOVED,
    FATE_REPLACED, // by a plain wait
    FATE_REMOVED,
};

struct timeline_lane {
    bool is_stream;
    uint32_t number; // of the thread or the stream
    uint32_t process;
};

// What the calls of one path have in common, or their works of one kind and name.
struct timeline_label {
    uint32_t event;          // the first of them
    const struct work *work; // NULL for calls
    enum timeline_category category;
};

// A call, or a piece of GPU work. A call's pieces follow it, and calls are in the order of their events.
struct timeline_item {
    uint64_t size; // a copy's bytes, or a kernel's blocks
    uint32_t event;
    uint32_t label;
    uint32_t lane;
    enum timeline_fate fate;
};

struct timeline {
    const struct analysis *analysis;
    ARRAY(struct timeline_lane) lanes; // those with items: the threads, and then the streams
    ARRAY(struct timeline_label) labels;
    ARRAY(struct timeline_item) items;
    change_selection changes; // of all findings, by event
    size_t shown_calls;
    size_t all_calls;    // of the processes that are shown
    size_t hidden_ranks; // of a large job
};

// A run with more than `most_items` is cut at one moment in all its processes, and its beginning is kept.
// The analysis must outlive the timeline.
void timeline_make(struct timeline *timeline, const struct analysis *analysis, size_t most_items);
void timeline_free(struct timeline *timeline);

// The items of the calls that a group's fixes change, in order. For a finding without changes, those of all
// its calls. The caller frees the array.
id_array timeline_calls_of_group(const struct timeline *timeline, const struct finding_group *group);

// All the changes to one event, combined. `position` starts at 0, and is for events in rising order.
struct change timeline_change_at(const struct timeline *timeline, size_t *position, uint32_t event);
