#include "store/import_objects.h"

#include "store/spool_reader.h"

// Addresses and sizes beyond this are a program's mistakes, which the driver rejected.
#define ADDRESS_LIMIT (1ULL << 56)

static uint32_t context_number(struct object_importer *importer, uint32_t driver_id)
{
    uint32_t number = map_get(&importer->contexts, driver_id);
    if (number == 0 && driver_id != 0) {
        number = ++importer->recording->context_count;
        map_put(&importer->contexts, driver_id, number);
    }
    return number;
}

static uint32_t add_stream(struct object_importer *importer, uint64_t key, uint32_t context,
                           enum stream_kind kind)
{
    uint32_t id = (uint32_t)importer->recording->streams.count;
    array_push(&importer->recording->streams, (struct stream){context, kind});
    map_put(&importer->streams, key, id);
    return id;
}

// A stream whose creation was not seen is given the weakest order.
static uint32_t stream_number(struct object_importer *importer, const struct spool_event *source,
                              const struct event *event)
{
    uint64_t key = source->stream;
    enum stream_kind kind = STREAM_NON_BLOCKING;
    if (source->stream == SPOOL_LEGACY_STREAM) {
        key = hash_pair(event->context, 0);
        kind = STREAM_LEGACY;
    } else if (source->stream == SPOOL_PER_THREAD_STREAM) {
        key = hash_pair(event->context, event->thread + 1);
        kind = STREAM_BLOCKING;
    } else if (event->operation == OP_STREAM_CREATE) {
        return add_stream(importer, key, event->context,
                          event->flags & EVENT_NON_BLOCKING ? kind : STREAM_BLOCKING);
    }
    uint32_t id = map_get(&importer->streams, key);
    return id != 0 ? id : add_stream(importer, key, event->context, kind);
}

static bool uses_stream(const struct event *event)
{
    switch (event->operation) {
    case OP_LAUNCH:
    case OP_COPY:
    case OP_MEMSET:
    case OP_GRAPH_LAUNCH:
    case OP_HOST_FUNCTION:
    case OP_STREAM_WORK:
    case OP_STREAM_WAIT:
    case OP_STREAM_QUERY:
    case OP_EVENT_RECORD:
    case OP_STREAM_JOIN:
    case OP_STREAM_SIGNAL:
    case OP_STREAM_HOLD:
    case OP_STREAM_CREATE:
    case OP_STREAM_DESTROY:
    case OP_CAPTURE_BEGIN:
    case OP_CAPTURE_END:
        return true;
    default:
        return event->flags & EVENT_STREAM_ORDERED;
    }
}

static uint32_t cuda_event_number(struct object_importer *importer, uint64_t handle, bool is_new)
{
    uint32_t number = is_new ? 0 : map_get(&importer->cuda_events, handle);
    if (number == 0 && handle != 0) {
        number = ++importer->recording->cuda_event_count;
        map_put(&importer->cuda_events, handle, number);
    }
    return number;
}

static void add_touch(struct object_importer *importer, uint32_t allocation, struct spool_touch source)
{
    struct recording *recording = importer->recording;
    struct touch touch = {
        .offset = source.address - recording->allocations.items[allocation].address,
        .bytes = source.bytes,
        .event = (uint32_t)recording->events.count,
        .allocation = allocation,
        .row_bytes = source.row_bytes,
        .flags = (uint16_t)source.flags,
    };
    if (source.address >= ADDRESS_LIMIT)
        touch.offset = 0;
    touch.bytes = LESSER(touch.bytes, ADDRESS_LIMIT);
    array_push(&recording->touches, touch);
}

static void set_live(struct object_importer *importer, uint32_t id, bool is_live)
{
    const struct allocation *allocation = &importer->recording->allocations.items[id];
    struct range range = {allocation->address, allocation->address + allocation->bytes, is_live ? id : 0};
    range_map_find(&importer->live_allocations, range.start, range.end, &importer->found);
    array_each (part, &importer->found)
        importer->are_whole.items[part->value - importer->first_allocation] = false;
    range_map_set(&importer->live_allocations, range);
}

// A program uses the same addresses again and again, and a search among all allocations is slow.
static uint32_t live_allocation_at(struct object_importer *importer, uint64_t address)
{
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    uint32_t *id = &importer->recent_answers[address * golden_ratio >> (64 - RECENT_ANSWER_BITS)];
    const struct allocation *allocation = &importer->recording->allocations.items[*id];
    if (address - allocation->address >= allocation->bytes ||
        !importer->are_whole.items[*id - importer->first_allocation])
        *id = range_map_get(&importer->live_allocations, address);
    return *id;
}

static uint32_t begin_allocation(struct object_importer *importer, const struct spool_event *source,
                                 uint32_t context)
{
    struct recording *recording = importer->recording;
    const struct spool_touch *range = &source->touches[0];
    if (range->address >= ADDRESS_LIMIT || range->bytes >= ADDRESS_LIMIT ||
        source->object >= MEMORY_KIND_COUNT)
        return 0;
    bool is_shared = source->object == MEMORY_IMPORTED || range->flags & TOUCH_UNCERTAIN;
    uint32_t id = (uint32_t)recording->allocations.count;
    array_push(&recording->allocations,
               (struct allocation){range->address, range->bytes, (uint32_t)source->object,
                                   is_shared ? ALLOCATION_SHARED : 0});
    array_push(&importer->are_whole, true);
    set_live(importer, id, true);
    if (!(source->flags & EVENT_STREAM_ORDERED)) // a pool's memory outlives the context
        array_push(&importer->context_allocations, (struct owned_allocation){id, context});
    return id;
}

static void end_allocation(struct object_importer *importer, uint32_t id)
{
    const struct allocation *allocation = &importer->recording->allocations.items[id];
    if (live_allocation_at(importer, allocation->address) == id)
        set_live(importer, id, false);
}

static void end_context(struct object_importer *importer, uint32_t driver_id, uint32_t context)
{
    size_t kept = 0;
    array_each (owned, &importer->context_allocations) {
        if (owned->context == context)
            end_allocation(importer, owned->allocation);
        else
            importer->context_allocations.items[kept++] = *owned;
    }
    importer->context_allocations.count = kept;
    map_put(&importer->contexts, driver_id, 0);
}

// Lifted pages may hold several allocations, and ordinary memory around them.
static void add_host_touches(struct object_importer *importer, struct spool_touch source)
{
    uint64_t end = source.address + LESSER(source.bytes, ADDRESS_LIMIT);
    uint64_t in_allocations = 0;
    range_map_find(&importer->live_allocations, source.address, end, &importer->found);
    array_each (part, &importer->found) {
        enum memory_kind kind = importer->recording->allocations.items[part->value].kind;
        bool is_hosts = kind == MEMORY_PINNED || kind == MEMORY_REGISTERED || kind == MEMORY_MANAGED;
        if (!is_hosts && !(source.flags & TOUCH_MESSAGE))
            continue;
        add_touch(importer, part->value,
                  (struct spool_touch){part->start, part->end - part->start, source.flags, 0});
        in_allocations += part->end - part->start;
    }
    source.flags |= TOUCH_PAGEABLE;
    if (in_allocations < source.bytes)
        add_touch(importer, 0, source);
}

static void add_touches(struct object_importer *importer, const struct spool_event *source)
{
    for (size_t i = 0; i < spool_touch_count(source); i++) {
        struct spool_touch touch = source->touches[i];
        uint32_t id = touch.flags & TOUCH_PAGEABLE ? 0 : live_allocation_at(importer, touch.address);
        if (source->operation == OP_HOST_ACCESS)
            add_host_touches(importer, touch);
        else if (touch.flags != TOUCH_UNCERTAIN)
            add_touch(importer, id, touch);
        else if (id != 0)
            importer->recording->allocations.items[id].flags |= ALLOCATION_UNWATCHED;
    }
}

static void share(struct object_importer *importer, uint32_t allocation, const struct spool_event *source)
{
    if (allocation != 0)
        importer->recording->allocations.items[allocation].flags |= ALLOCATION_SHARED;
    else if (source->operation == OP_SHARE && source->object == 0 && spool_touch_count(source) == 0)
        importer->shares_mapped_memory = true;
}

static void convert_memory(struct object_importer *importer, const struct spool_event *source,
                           struct event *event, bool by_network_library)
{
    bool has_address = spool_touch_count(source) > 0;
    uint32_t named = has_address ? live_allocation_at(importer, source->touches[0].address) : 0;
    switch (event->operation) {
    case OP_ALLOCATE:
    case OP_SYMBOL:
        event->object = has_address && source->touches[0].bytes > 0
                            ? begin_allocation(importer, source, event->context)
                            : 0;
        break;
    case OP_FREE:
        event->object = named;
        end_allocation(importer, named);
        break;
    case OP_SHARE:
    case OP_INSPECT:
        if (event->operation == OP_SHARE || by_network_library)
            share(importer, named, source);
        break;
    default:
        add_touches(importer, source);
    }
}

void object_importer_convert(struct object_importer *importer, const struct spool_event *source,
                             struct event *event, bool by_network_library)
{
    event->context = context_number(importer, source->context);
    if (event->flags & EVENT_FAILED &&
        (event->operation == OP_STREAM_CREATE || event->operation == OP_EVENT_CREATE))
        return;
    if (uses_stream(event))
        event->stream = stream_number(importer, source, event);
    if (!operation_names_allocation(event->operation)) {
        event->object = cuda_event_number(importer, source->object, event->operation == OP_EVENT_CREATE);
        event->other = cuda_event_number(importer, source->other, false);
    }
    if (!(event->flags & EVENT_FAILED))
        convert_memory(importer, source, event, by_network_library);
    if (event->operation == OP_CONTEXT_DESTROY)
        end_context(importer, source->context, event->context);
}

void object_importer_finish(struct object_importer *importer)
{
    struct recording *recording = importer->recording;
    for (size_t i = importer->first_allocation;
         importer->shares_mapped_memory && i < recording->allocations.count; i++) {
        if (recording->allocations.items[i].kind == MEMORY_MAPPED)
            recording->allocations.items[i].flags |= ALLOCATION_SHARED;
    }
    map_free(&importer->contexts);
    map_free(&importer->streams);
    map_free(&importer->cuda_events);
    range_map_free(&importer->live_allocations);
    array_free(&importer->context_allocations);
    array_free(&importer->are_whole);
    array_free(&importer->found);
}
