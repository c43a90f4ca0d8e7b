#include "analyzer/replay/pinning.h"

#include "costs.h"
#include "support/range_map.h"

int64_t pinned_transfer_ns(const struct recording *recording, enum direction direction, uint64_t bytes)
{
    return calibrated_ns(recording,
                         direction == DIRECTION_UPLOAD ? COST_PINNED_UPLOAD_BYTE : COST_PINNED_DOWNLOAD_BYTE,
                         bytes, -1);
}

int64_t pinning_ns(const struct recording *recording, uint64_t bytes)
{
    return GREATER(calibrated_ns(recording, COST_PIN_CALLS, 1, 0),
                   calibrated_ns(recording, COST_PIN_BYTE, bytes, 0));
}

struct change pinned_copy(const struct recording *recording, const struct timing *timing, uint32_t index)
{
    const struct event *event = &recording->events.items[index];
    int64_t transfer_ns =
        pinned_transfer_ns(recording, copy_direction(recording, event), event_bytes(recording, event));
    if (transfer_ns < 0)
        transfer_ns = work_span_ns(recording, event);
    struct change change = {.event = index, .flags = CHANGE_OWN | CHANGE_WORK, .work_ns = transfer_ns};
    if (event->flags & EVENT_BLOCKING) {
        change.own_ns = LESSER(transfer_ns + calibrated_ns(recording, COST_COPY_TRIP, 1, 0),
                               timing_of_call(timing, index).own_ns);
    } else {
        change.flags |= CHANGE_NO_WAIT;
        change.own_ns = calibrated_ns(recording, COST_COPY_CALL, 1, timing->launch_ns);
    }
    return change;
}

// Returns how many of the buffer's bytes no earlier copy had used.
static uint64_t add_buffer(struct range_map *buffers, const struct touch *side)
{
    range_array known = {0};
    uint64_t bytes = side->bytes;
    range_map_find(buffers, side->offset, side->offset + side->bytes, &known);
    array_each (part, &known)
        bytes -= part->end - part->start;
    array_free(&known);
    range_map_set(buffers, (struct range){side->offset, side->offset + side->bytes, 1});
    return bytes;
}

uint64_t host_buffer_bytes(const struct recording *recording, const id_array *copies)
{
    struct range_map buffers = {0};
    uint64_t bytes = 0;
    array_each (copy, copies)
        bytes += add_buffer(&buffers, copy_host_side(recording, &recording->events.items[*copy]));
    range_map_free(&buffers);
    return bytes;
}

static uint64_t pin_in_one_process(const struct recording *recording, const struct timing *timing,
                                   const id_array *copies, change_list *changes)
{
    uint64_t buffer_bytes = host_buffer_bytes(recording, copies);
    size_t first = changes->count;
    array_each (copy, copies)
        array_push(changes, pinned_copy(recording, timing, *copy));
    if (changes->count > first)
        changes->items[first].own_ns += pinning_ns(recording, buffer_bytes);
    return buffer_bytes;
}

uint64_t pin_copies(const struct recording *recording, const struct timing *timing, const id_array *copies,
                    change_list *changes)
{
    uint64_t most_bytes = 0;
    size_t first = 0;
    for (size_t end = 1; end <= copies->count; end++) {
        if (end < copies->count &&
            event_process(recording, copies->items[end]) == event_process(recording, copies->items[first]))
            continue;
        uint64_t bytes =
            pin_in_one_process(recording, timing, &(id_array){copies->items + first, end - first}, changes);
        most_bytes = GREATER(most_bytes, bytes);
        first = end;
    }
    return most_bytes;
}
