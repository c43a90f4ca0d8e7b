#include "analyzer/findings/detectors/detectors.h"

enum {
    LARGEST_PIECE_BYTES = 64 << 10,
    LEAST_PIECES = 4,
    LARGEST_OF_A_PAIR_BYTES = 8 << 10,
    LEAST_CALLS = 32,
};

static bool is_piece(const struct analysis *analysis, uint32_t index)
{
    const struct event *event = analysis_event(analysis, index);
    return event_took_effect(event) && copy_direction(analysis->recording, event) != DIRECTION_NONE &&
           event_bytes(analysis->recording, event) <= LARGEST_PIECE_BYTES &&
           analysis_copy(analysis, index)->state != VERDICT_NEEDLESS;
}

// The next call, if it is another piece that goes the same way.
static uint32_t next_piece(const struct analysis *analysis, uint32_t index)
{
    const struct recording *recording = analysis->recording;
    uint32_t next = next_on_thread(analysis, index);
    while (next != NO_EVENT && analysis_event(analysis, next)->operation == OP_ERROR_QUERY)
        next = next_on_thread(analysis, next);
    if (next == NO_EVENT || !is_piece(analysis, next))
        return NO_EVENT;
    const struct event *first = analysis_event(analysis, index);
    const struct event *second = analysis_event(analysis, next);
    return copy_direction(recording, first) == copy_direction(recording, second) &&
                   first->stream == second->stream
               ? next
               : NO_EVENT;
}

// Each small download costs a whole trip to the GPU and back, so even two are worth merging.
static bool pays_in_pairs(const struct analysis *analysis, uint32_t index)
{
    const struct event *event = analysis_event(analysis, index);
    return copy_direction(analysis->recording, event) == DIRECTION_DOWNLOAD &&
           analysis_timing(analysis, index).waits &&
           event_bytes(analysis->recording, event) <= LARGEST_OF_A_PAIR_BYTES;
}

static bool is_in_a_row(const struct analysis *analysis, uint32_t index, uint32_t *row_end)
{
    if (index < *row_end)
        return true;
    size_t pieces = 1;
    uint32_t last = index;
    for (uint32_t next; (next = next_piece(analysis, last)) != NO_EVENT; pieces++)
        last = next;
    bool is_row = pieces >= LEAST_PIECES ||
                  (pieces > 1 && pays_in_pairs(analysis, index) && pays_in_pairs(analysis, last));
    *row_end = is_row ? last : 0;
    return is_row;
}

static bool is_adjacent(const struct recording *recording, const struct event *first,
                        const struct event *second)
{
    for (size_t side = 0; side < 2; side++) {
        if (touch_end(recording, event_touch(recording, first, side)) !=
            touch_address(recording, event_touch(recording, second, side)))
            return false;
    }
    return true;
}

// Each piece but a row's last is left with just the time of its bytes.
static bool detect(struct analysis *analysis, const struct call_path *path, struct finding *finding)
{
    const struct recording *recording = analysis->recording;
    uint32_t row_end = 0;
    uint64_t total_bytes = 0;
    size_t adjacent = 0;
    if (path->operation != OP_COPY || path->count < LEAST_CALLS)
        return false;
    for (size_t i = 0; i < path->count; i++) {
        uint32_t index = path->events[i];
        const struct event *event = analysis_event(analysis, index);
        if (!is_piece(analysis, index) || !is_in_a_row(analysis, index, &row_end))
            continue;
        finding_add(finding, merged_copy(recording, index));
        total_bytes += event_bytes(recording, event);
        uint32_t next = next_piece(analysis, index);
        adjacent += next != NO_EVENT && is_adjacent(recording, event, analysis_event(analysis, next));
    }
    if (!finding_is_typical(finding))
        return false;
    finding->related =
        (struct related_place){"the next piece", next_piece(analysis, finding->changes.items[0].event)};
    bool are_adjacent = 2 * adjacent > finding->affected_calls;
    finding_set_evidence(analysis, finding, "a copy of about %s was followed at once by another, at %s%s",
                         SIZE(total_bytes / finding->affected_calls),
                         place_of(analysis, finding->related.event),
                         are_adjacent ? ", of the very next bytes" : "");
    finding->advice =
        are_adjacent
            ? "copy the whole range in one call, between one buffer on each side"
            : "gather the pieces in one buffer and copy that, or use cudaMemcpy2D or cudaMemcpyBatchAsync";
    finding->grouping_stack = path->stack;
    return true;
}

const struct detector copy_small = {"copy.small", "copy in many small pieces", detect};
