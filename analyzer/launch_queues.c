#include "analyzer/launch_queues.h"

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

size_t launch_queues_length(struct launch_queues *queues, uint32_t stream, int64_t now_ns)
{
    struct launch_queue *queue = &queues->streams[stream];
    while (queue->ended < queue->ends_ns.count && queue->ends_ns.items[queue->ended] <= now_ns)
        queue->ended++;
    return queue->ends_ns.count - queue->ended;
}

int64_t launch_queues_room_ns(const struct launch_queues *queues, uint32_t stream, size_t depth)
{
    const struct launch_queue *queue = &queues->streams[stream];
    return queue->ends_ns.count < depth ? 0 : queue->ends_ns.items[queue->ends_ns.count - depth];
}
