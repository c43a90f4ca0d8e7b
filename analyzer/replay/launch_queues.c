#include "analyzer/replay/launch_queues.h"

#include <string.h>

struct launch_queue {
    ARRAY(int64_t) ends_ns;
    size_t ended;
};

void launch_queues_init(struct launch_queues *queues, const struct recording *recording)
{
    queues->stream_count = recording->streams.count;
    queues->streams = allocate(queues->stream_count, sizeof *queues->streams);
}

void launch_queues_free(struct launch_queues *queues)
{
    for (size_t i = 0; i < queues->stream_count; i++)
        array_free(&queues->streams[i].ends_ns);
    free(queues->streams);
}

void launch_queues_add(struct launch_queues *queues, uint32_t stream, int64_t end_ns)
{
    array_push(&queues->streams[stream].ends_ns, end_ns);
}

// Only in bulk, so that each kernel is moved once at most.
static void forget_oldest(struct launch_queue *queue, size_t count)
{
    const size_t fewest = 64;
    if (count < fewest || 2 * count < queue->ends_ns.count)
        return;
    queue->ends_ns.count -= count;
    queue->ended -= LESSER(count, queue->ended);
    memmove(queue->ends_ns.items, queue->ends_ns.items + count,
            queue->ends_ns.count * sizeof *queue->ends_ns.items);
}

size_t launch_queues_length(struct launch_queues *queues, uint32_t stream, int64_t now_ns)
{
    struct launch_queue *queue = &queues->streams[stream];
    while (queue->ended < queue->ends_ns.count && queue->ends_ns.items[queue->ended] <= now_ns)
        queue->ended++;
    forget_oldest(queue, queue->ended);
    return queue->ends_ns.count - queue->ended;
}

int64_t launch_queues_room_ns(struct launch_queues *queues, uint32_t stream, size_t depth)
{
    struct launch_queue *queue = &queues->streams[stream];
    if (queue->ends_ns.count < depth)
        return 0;
    forget_oldest(queue, queue->ends_ns.count - depth);
    return queue->ends_ns.items[queue->ends_ns.count - depth];
}
