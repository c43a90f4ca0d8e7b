#include "analyzer/replay/launch_queues.h"

#include <string.h>

struct launch_queue {
    ARRAY(int64_t) ends_ns;
    size_t ended;
};

struct queue_numbers queue_numbers_find(const struct recording *recording)
{
    struct queue_numbers numbers = {allocate(recording->streams.count, sizeof *numbers.of_streams)};
    uint32_t *launches = allocate(recording->streams.count, sizeof *launches);
    array_each (event, &recording->events) {
        if (event->operation == OP_LAUNCH && ++launches[event->stream] == LONG_QUEUE)
            numbers.of_streams[event->stream] = (uint32_t)++numbers.count;
    }
    free(launches);
    return numbers;
}

void queue_numbers_free(struct queue_numbers *numbers)
{
    free(numbers->of_streams);
}

void launch_queues_init(struct launch_queues *queues, struct queue_numbers numbers)
{
    *queues = (struct launch_queues){numbers, allocate(numbers.count + 1, sizeof *queues->queues)};
}

void launch_queues_free(struct launch_queues *queues)
{
    for (size_t i = 1; i <= queues->numbers.count; i++)
        array_free(&queues->queues[i].ends_ns);
    free(queues->queues);
}

static struct launch_queue *queue_of(const struct launch_queues *queues, uint32_t stream)
{
    return &queues->queues[queues->numbers.of_streams[stream]];
}

void launch_queues_add(struct launch_queues *queues, uint32_t stream, int64_t end_ns)
{
    struct launch_queue *queue = queue_of(queues, stream);
    if (queue != queues->queues)
        array_push(&queue->ends_ns, end_ns);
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
    struct launch_queue *queue = queue_of(queues, stream);
    while (queue->ended < queue->ends_ns.count && queue->ends_ns.items[queue->ended] <= now_ns)
        queue->ended++;
    forget_oldest(queue, queue->ended);
    return queue->ends_ns.count - queue->ended;
}

int64_t launch_queues_room_ns(struct launch_queues *queues, uint32_t stream, size_t depth)
{
    struct launch_queue *queue = queue_of(queues, stream);
    if (queue->ends_ns.count < depth)
        return 0;
    forget_oldest(queue, queue->ends_ns.count - depth);
    return queue->ends_ns.items[queue->ends_ns.count - depth];
}
