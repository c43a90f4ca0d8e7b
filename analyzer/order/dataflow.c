#include "analyzer/order/dataflow.h"

#include "analyzer/model/calls.h"
#include "support/progress.h"
#include "support/range_map.h"

// A small download is often a flag, which stays the same until it matters.
enum {
    LEAST_TELLING_DOWNLOAD_BYTES = 64 << 10
};

// A write whose bytes have not all been read or replaced.
struct open_write {
    uint32_t event;
    uint32_t round_trip_upload; // or NO_EVENT
    uint64_t open_bytes;
};

// The values in the range maps count from 1.
struct dataflow {
    const struct recording *recording;
    const struct lifetime *lifetimes;
    const bool *is_racing;
    struct verdicts *verdicts;
    ARRAY(struct open_write) writes;
    struct range_map unread;    // to `writes`
    struct range_map transfers; // to the event that last changed these bytes, or downloaded them
    id_array open_to_kernels;   // writes that any kernel may read
    size_t first_unseen_by_wildcard;
    size_t first_unseen_by_stray_pointer;

    uint32_t last_launch; // counted from 1
    range_array found;
};

static const struct touch *destination_of(const struct dataflow *flow, uint32_t index)
{
    return event_touch(flow->recording, &flow->recording->events.items[index], 0);
}

// A verdict only ever grows stronger. A certain read ends the doubt whether there was one, even where that
// leaves the copy unknown: a sample may still speak for it.
static void conclude(struct dataflow *flow, uint32_t index, enum reason reason, uint32_t witness)
{
    struct copy_verdict *verdict = copy_verdict_of(flow->verdicts, index);
    bool ends_doubt = reason == REASON_NOT_CHECKED && verdict->reason == REASON_STRAY_POINTER;
    if (reason_state(reason) <= verdict->state && !ends_doubt)
        return;
    verdict->state = reason_state(reason);
    verdict->reason = reason;
    verdict->witness = witness;
}

static void note_read_part(struct dataflow *flow, uint32_t index, const struct range *part)
{
    const struct touch *destination = destination_of(flow, index);
    struct copy_verdict *verdict = copy_verdict_of(flow->verdicts, index);
    uint64_t start = touch_address(flow->recording, destination);
    double scale = (double)WHOLE_SHARE / (double)destination->bytes;
    uint16_t from = (uint16_t)((double)(part->start - start) * scale);
    uint16_t to = (uint16_t)LESSER((double)(part->end - start) * scale + 1, WHOLE_SHARE);
    verdict->read_from = verdict->read_share == 0 ? from : LESSER(verdict->read_from, from);
    verdict->read_to = GREATER(verdict->read_to, to);
    verdict->read_share = (uint16_t)LESSER(verdict->read_share + (to - from), WHOLE_SHARE);
}

// Reading a copy proves it needed only if it was also checked for being a duplicate.
static void conclude_read_by_device(struct dataflow *flow, uint32_t index, uint32_t reader)
{
    const struct event *event = &flow->recording->events.items[index];
    enum reason reason = REASON_DEVICE_READ;
    if (event->operation == OP_COPY && !touch_is_on_host(flow->recording, destination_of(flow, index)))
        reason = event->flags & (EVENT_CONTENT_CHANGED | EVENT_CONTENT_SAME) ? REASON_CONTENT_CHANGED
                                                                             : REASON_NOT_CHECKED;
    conclude(flow, index, reason, reader);
}

static void conclude_all_read(struct dataflow *flow, uint32_t index, uint32_t reader)
{
    conclude_read_by_device(flow, index, reader);
    copy_verdict_of(flow->verdicts, index)->read_share = WHOLE_SHARE;
}

// Returns the parts of open writes in a range, which are open no longer.
static const range_array *close_range(struct dataflow *flow, uint64_t start, uint64_t end)
{
    range_map_find(&flow->unread, start, end, &flow->found);
    if (flow->found.count > 0)
        range_map_set(&flow->unread, (struct range){start, end, 0});
    return &flow->found;
}

static void read_range(struct dataflow *flow, const struct touch *touch, uint32_t reader,
                       enum reason host_reason)
{
    const range_array *parts =
        close_range(flow, touch_address(flow->recording, touch), touch_end(flow->recording, touch));
    array_each (part, parts) {
        uint32_t index = flow->writes.items[part->value - 1].event;
        if (host_reason == REASON_NONE)
            conclude_read_by_device(flow, index, reader);
        else
            conclude(flow, index, host_reason, reader);
        note_read_part(flow, index, part);
    }
}

static void conclude_unread(struct dataflow *flow, const struct open_write *write, enum reason reason,
                            uint32_t witness)
{
    if (destination_of(flow, write->event)->flags & TOUCH_WATCHED_INSIDE)
        conclude(flow, write->event, REASON_UNWATCHED_ENDS, witness);
    else if (write->round_trip_upload != NO_EVENT)
        conclude(flow, write->event, REASON_ROUND_TRIP, write->round_trip_upload);
    else
        conclude(flow, write->event, reason, witness);
}

static void replace_range(struct dataflow *flow, uint64_t start, uint64_t end, enum reason reason,
                          uint32_t witness)
{
    const range_array *parts = close_range(flow, start, end);
    array_each (part, parts) {
        struct open_write *write = &flow->writes.items[part->value - 1];
        write->open_bytes -= part->end - part->start;

        if (write->open_bytes == 0)
            conclude_unread(flow, write, reason, witness);
    }
}

static void open_write(struct dataflow *flow, uint32_t index)
{
    const struct recording *recording = flow->recording;
    const struct touch *destination = destination_of(flow, index);
    bool is_pageable = destination->flags & TOUCH_PAGEABLE;
    uint64_t start = touch_address(recording, destination);
    array_push(&flow->writes, (struct open_write){index, NO_EVENT, destination->bytes});
    range_map_set(&flow->unread,
                  (struct range){start, start + destination->bytes, (uint32_t)flow->writes.count});
    if (!is_pageable && flow->lifetimes[destination->allocation].published != NO_EVENT)
        array_push(&flow->open_to_kernels, (uint32_t)flow->writes.count - 1);
    if (recording->allocations.items[destination->allocation].flags & ALLOCATION_SHARED) {
        conclude(flow, index, REASON_OTHER_PROCESS, index);
    } else if (touch_is_host_visible(recording, destination) &&
               !(destination->flags & (TOUCH_WATCHED | TOUCH_WATCHED_INSIDE))) {
        conclude(flow, index, REASON_UNWATCHED, index);
        copy_verdict_of(flow->verdicts, index)->read_share = WHOLE_SHARE;
    } else if (flow->is_racing[index]) {
        conclude(flow, index, REASON_RACE, index);
    }
}

// The one transfer that was last for all of these bytes, counted from 1, or 0.
static uint32_t last_transfer_of(struct dataflow *flow, const struct touch *side)
{
    uint64_t start = touch_address(flow->recording, side);
    range_map_find(&flow->transfers, start, start + side->bytes, &flow->found);
    const struct range *part = flow->found.items;
    return flow->found.count == 1 && part->end - part->start == side->bytes ? part->value : 0;
}

static void note_round_trip(struct dataflow *flow, uint32_t upload, uint32_t download)
{
    const struct touch *host_side = destination_of(flow, download);
    range_map_find(&flow->unread, touch_address(flow->recording, host_side),
                   touch_end(flow->recording, host_side), &flow->found);
    array_each (part, &flow->found)
        flow->writes.items[part->value - 1].round_trip_upload = upload;
    conclude(flow, upload, REASON_ROUND_TRIP, download);
}

// Bytes that were the same by chance, as in new memory that held them in an earlier life, are no duplicate.
static bool conclude_if_duplicate(struct dataflow *flow, uint32_t index)
{
    const struct recording *recording = flow->recording;
    const struct event *event = &recording->events.items[index];
    const struct touch *destination = destination_of(flow, index);
    uint32_t last = last_transfer_of(flow, destination);
    if (!(event->flags & EVENT_CONTENT_SAME) || event->touch_count < 2 || last == 0)
        return false;
    const struct event *earlier = &recording->events.items[last - 1];
    bool follows_download = copy_direction(recording, earlier) == DIRECTION_DOWNLOAD;
    if (touch_is_on_host(recording, destination)) {
        bool is_telling = destination->bytes >= LEAST_TELLING_DOWNLOAD_BYTES || flow->last_launch < last;
        if (!is_telling || !follows_download ||
            !touches_have_same_range(recording, destination + 1, event_touch(recording, earlier, 1)))
            return false;
    } else if (follows_download &&
               touches_have_same_range(recording, destination + 1, event_touch(recording, earlier, 0)) &&
               last_transfer_of(flow, destination + 1) == last) {
        note_round_trip(flow, index, last - 1);
        return true;
    }
    conclude(flow, index, REASON_DUPLICATE, last - 1);
    return true;
}

static void note_transfer(struct dataflow *flow, const struct touch *side, uint32_t index)
{
    range_map_set(&flow->transfers, (struct range){touch_address(flow->recording, side),
                                                   touch_end(flow->recording, side), index + 1});
}

// A duplicate neither reads nor replaces anything: with it gone, the earlier write has to stand. Its source
// is read all the same, as the two need not go together.
static void add_write(struct dataflow *flow, uint32_t index)
{
    const struct recording *recording = flow->recording;
    const struct event *event = &recording->events.items[index];
    const struct touch *destination = destination_of(flow, index);
    bool is_duplicate = !flow->is_racing[index] && conclude_if_duplicate(flow, index);
    size_t destination_count = 0;
    for (size_t i = 0; i < event->touch_count; i++) {
        const struct touch *side = event_touch(recording, event, i);
        destination_count += (side->flags & TOUCH_WRITE) != 0;
        if (side->flags & TOUCH_READ && copy_verdict_of(flow->verdicts, index)->reason != REASON_ROUND_TRIP)
            read_range(flow, side, index, REASON_NONE);
    }
    if (is_duplicate)
        return;
    note_transfer(flow, destination, index);
    if (copy_direction(recording, event) == DIRECTION_DOWNLOAD)
        note_transfer(flow, destination + 1, index);
    if (destination_count != 1 || destination->flags & TOUCH_SPARSE || destination->bytes == 0) {
        conclude(flow, index, REASON_NOT_CHECKED, index);
        copy_verdict_of(flow->verdicts, index)->read_share = WHOLE_SHARE;
        return;
    }
    replace_range(flow, touch_address(recording, destination), touch_end(recording, destination),
                  REASON_OVERWRITTEN, index);
    open_write(flow, index);
}

static void read_if_open(struct dataflow *flow, const struct open_write *write, uint32_t reader)
{
    if (write->open_bytes > 0)
        conclude_all_read(flow, write->event, reader);
}

static void doubt_if_open(struct dataflow *flow, const struct open_write *write, enum reason reason,
                          uint32_t reader)
{
    if (write->open_bytes == 0)
        return;
    conclude(flow, write->event, reason, reader);
    copy_verdict_of(flow->verdicts, write->event)->read_share = WHOLE_SHARE;
}

// It may stand for any of the device's memory.
static void add_stray_pointer(struct dataflow *flow, uint32_t index)
{
    for (; flow->first_unseen_by_stray_pointer < flow->writes.count; flow->first_unseen_by_stray_pointer++) {
        const struct open_write *write = &flow->writes.items[flow->first_unseen_by_stray_pointer];
        if (!touch_is_on_host(flow->recording, destination_of(flow, write->event)))
            doubt_if_open(flow, write, REASON_STRAY_POINTER, index);
    }
}

static void add_kernel(struct dataflow *flow, uint32_t index)
{
    const struct recording *recording = flow->recording;
    const struct event *event = &recording->events.items[index];
    for (size_t i = 0; i < event->touch_count; i++) {
        if (event_touch(recording, event, i)->flags & TOUCH_READ)
            read_range(flow, event_touch(recording, event, i), index, REASON_NONE);
    }
    array_each (number, &flow->open_to_kernels) {
        const struct open_write *write = &flow->writes.items[*number];
        if (flow->lifetimes[destination_of(flow, write->event)->allocation].is_suspect)
            doubt_if_open(flow, write, REASON_STRAY_POINTER, index);
        else
            read_if_open(flow, write, index);
    }
    if (event->flags & EVENT_STRAY_POINTER)
        add_stray_pointer(flow, index);
    flow->open_to_kernels.count = 0;
    flow->last_launch = index + 1;
}

// It reads host memory as well, and may do so without a fault.
static void add_wildcard(struct dataflow *flow, uint32_t index)
{
    const struct event *event = &flow->recording->events.items[index];
    for (; flow->first_unseen_by_wildcard < flow->writes.count; flow->first_unseen_by_wildcard++) {
        const struct open_write *write = &flow->writes.items[flow->first_unseen_by_wildcard];
        if (event->flags & EVENT_STRAY_POINTER)
            doubt_if_open(flow, write, REASON_STRAY_POINTER, index);
        else if (event->operation == OP_UNKNOWN)
            doubt_if_open(flow, write, REASON_UNKNOWN_CALL, index);
        else
            read_if_open(flow, write, index);
    }
    flow->last_launch = index + 1;
}

// It is about the download that was probed. If the host wrote first, it may still read the other bytes.
static void add_probed_access(struct dataflow *flow, const struct touch *touch)
{
    if (!(touch->flags & TOUCH_READ))
        return;
    range_map_find(&flow->unread, touch_address(flow->recording, touch), touch_end(flow->recording, touch),
                   &flow->found);
    array_each (part, &flow->found) {
        uint32_t download = flow->writes.items[part->value - 1].event;
        conclude(flow, download, REASON_HOST_USE, download);
    }
}

// What is received may be the same as before by chance.
static void add_message(struct dataflow *flow, const struct touch *touch, uint32_t index)
{
    read_range(flow, touch, index, REASON_MESSAGE);
    if (touch->flags & TOUCH_WRITE)
        range_map_set(&flow->transfers, (struct range){touch_address(flow->recording, touch),
                                                       touch_end(flow->recording, touch), 0});
}

static void add_host_access(struct dataflow *flow, uint32_t index)
{
    const struct recording *recording = flow->recording;
    const struct event *event = &recording->events.items[index];
    for (size_t i = 0; i < event->touch_count; i++) {
        const struct touch *touch = event_touch(recording, event, i);
        if (touch->flags & TOUCH_PROBED)
            add_probed_access(flow, touch);
        else if (touch->flags & TOUCH_MESSAGE)
            add_message(flow, touch, index);
        else if (touch->flags & TOUCH_RELEASED)
            replace_range(flow, touch_address(recording, touch), touch_end(recording, touch), REASON_FREED,
                          index);
        else if (touch->flags & TOUCH_UNCERTAIN)
            read_range(flow, touch, index, REASON_NEIGHBOUR);
        else
            read_range(flow, touch, index, touch->flags & TOUCH_READ ? REASON_HOST_READ : REASON_HOST_WRITE);
    }
}

static void add_free(struct dataflow *flow, uint32_t index)
{
    const struct allocation *allocation =
        &flow->recording->allocations.items[flow->recording->events.items[index].object];
    uint64_t end = allocation->address + allocation->bytes;
    if (allocation->kind != MEMORY_REGISTERED && allocation->kind != MEMORY_MAPPED) // their bytes live on
        replace_range(flow, allocation->address, end, REASON_FREED, index);
    range_map_set(&flow->transfers, (struct range){allocation->address, end, 0});
}

static void end_process(struct dataflow *flow, uint32_t last)
{
    const struct event *event = &flow->recording->events.items[last];
    bool is_cut_short = event_process_flags(flow->recording, event) & PROCESS_CUT_SHORT;
    array_each (write, &flow->writes) {
        if (write->open_bytes > 0 && is_cut_short)
            conclude(flow, write->event, REASON_CUT_SHORT, last);
        else if (write->open_bytes > 0)
            conclude_unread(flow, write, REASON_NEVER_READ, last);
    }
    array_free(&flow->writes);
    array_free(&flow->open_to_kernels);
    range_map_free(&flow->unread);
    range_map_free(&flow->transfers);
    flow->first_unseen_by_wildcard = 0;
    flow->first_unseen_by_stray_pointer = 0;
}

static void add_event(struct dataflow *flow, uint32_t index)
{
    const struct event *event = &flow->recording->events.items[index];
    bool writes = (event->operation == OP_COPY || event->operation == OP_MEMSET) && event->touch_count > 0;
    if (!event_took_effect(event))
        return;
    if (!event_has_evidence(flow->recording, event)) {
        if (writes)
            *copy_verdict_of(flow->verdicts, index) =
                (struct copy_verdict){index, WHOLE_SHARE, 0, 0, VERDICT_UNKNOWN, REASON_NO_EVIDENCE};
        return;
    }
    if (event->flags & EVENT_REACHES_ALL)
        add_wildcard(flow, index);
    if (writes)
        add_write(flow, index);
    else if (event->operation == OP_LAUNCH || event->operation == OP_STREAM_HOLD)
        add_kernel(flow, index);
    else if (event->operation == OP_HOST_ACCESS)
        add_host_access(flow, index);
    else if (event->operation == OP_FREE || event->operation == OP_ALLOCATE)
        add_free(flow, index); // a new allocation ends whatever a destroyed context left at its address
}

void dataflow_judge_copies(const struct recording *recording, const struct lifetime *lifetimes,
                           const bool *is_racing, struct verdicts *verdicts)
{
    struct dataflow flow = {recording, lifetimes, is_racing, verdicts};
    verdicts_clear_copies(verdicts);
    for (uint32_t i = 0; i < recording->events.count; i++) {
        progress_step("following the copies' bytes", i, recording->events.count);
        add_event(&flow, i);
        if (event_ends_process(recording, i))
            end_process(&flow, i);
    }
    array_free(&flow.found);
}
