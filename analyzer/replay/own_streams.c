#include "analyzer/replay/own_streams.h"

enum {
    SLOTS_IN_TYPICAL_WORK = 4,
    WHOLE_SLOT = 1 << 30,
};

void own_streams_init(struct own_streams *streams, struct gpu_clock *clock, struct gpu_resources *resources,
                      int64_t typical_ns)
{
    *streams = (struct own_streams){
        .clock = clock,
        .resources = resources,
        .ends_ns = allocate(clock->recording->threads.count, sizeof *streams->ends_ns),
        .slot_ns = GREATER(typical_ns / SLOTS_IN_TYPICAL_WORK, 1),
    };
}

void own_streams_free(struct own_streams *streams)
{
    free(streams->ends_ns);
    map_free(&streams->used);
}

int64_t own_streams_ready_ns(const struct own_streams *streams, const struct event *event)
{
    return GREATER(streams->ends_ns[event->thread], streams->clock->contexts[event->context].legacy_end_ns);
}

// Returns for how long the work can run in this slot, which is no more than is wanted.
static int64_t take_from_slot(struct own_streams *streams, uint64_t key, double share, int64_t wanted_ns)
{
    double parts_per_ns = share * WHOLE_SLOT / (double)streams->slot_ns;
    uint32_t used = map_get(&streams->used, key);
    double left = WHOLE_SLOT - (double)used;
    if (parts_per_ns * (double)wanted_ns > left)
        wanted_ns = (int64_t)(left / parts_per_ns);
    uint32_t taken = (uint32_t)LESSER(parts_per_ns * (double)wanted_ns, left);
    if (taken > 0)
        map_put(&streams->used, key, used + taken);
    return wanted_ns;
}

int64_t own_streams_book(struct own_streams *streams, const struct work *work, int64_t start_ns,
                         int64_t duration_ns)
{
    double share = gpu_resources_share(streams->resources, work);
    uint64_t engine = (uint64_t)work->device << 16 | work->kind;
    for (int64_t now_ns = start_ns;;) {
        int64_t slot = now_ns / streams->slot_ns;
        int64_t slot_end_ns = (slot + 1) * streams->slot_ns;
        int64_t done_ns = take_from_slot(streams, hash_pair(engine, (uint64_t)slot), share,
                                         LESSER(duration_ns, slot_end_ns - now_ns));
        duration_ns -= done_ns;
        if (duration_ns <= 0)
            return now_ns + done_ns;
        now_ns = slot_end_ns;
    }
}

void own_streams_add(struct own_streams *streams, const struct event *event, int64_t end_ns)
{
    struct context_clock *context = &streams->clock->contexts[event->context];
    end_ns = GREATER(end_ns, own_streams_ready_ns(streams, event));
    streams->ends_ns[event->thread] = end_ns;
    context->all_end_ns = GREATER(context->all_end_ns, end_ns);
    context->blocking_end_ns = GREATER(context->blocking_end_ns, end_ns);
}
