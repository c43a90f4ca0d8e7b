#include "analyzer/gpu_resources.h"

// Work is booked in the order of the calls, which is not that of the start times, so recent bookings are
// kept.
enum {
    REMEMBERED_BOOKINGS = 32,
    DEVICE_SLOTS = 16,
};

struct booking {
    int64_t start_ns;
    int64_t end_ns;
    double share;
};

struct resource {
    struct booking bookings[REMEMBERED_BOOKINGS];
    size_t count;
    int64_t last_end_ns;
};

struct device_resources {
    struct resource by_kind[WORK_DOWNLOAD + 1];
};

void gpu_resources_init(struct gpu_resources *resources, const struct recording *recording)
{
    *resources = (struct gpu_resources){recording, allocate(DEVICE_SLOTS, sizeof *resources->devices)};
}

void gpu_resources_free(struct gpu_resources *resources)
{
    free(resources->devices);
}

static uint32_t fitting(uint32_t room, uint32_t each, uint32_t most)
{
    return each > 0 && room / each < most ? room / each : most;
}

// The share of the device's room for blocks that a kernel holds while it runs.
static double kernel_share(const struct recording *recording, const struct work *work)
{
    array_each (device, &recording->devices) {
        if (device->ordinal != work->device)
            continue;
        uint32_t blocks = fitting(device->threads_per_multiprocessor, work->block_threads,
                                  device->blocks_per_multiprocessor);
        blocks = fitting(device->registers_per_multiprocessor,
                         (uint32_t)work->registers * work->block_threads, blocks);
        blocks = fitting(device->shared_bytes_per_multiprocessor, work->shared_bytes, blocks);
        double room = (double)blocks * device->multiprocessors;
        return (double)work->size < room ? (double)work->size / room : 1;
    }
    return 0;
}

// Returns the earliest end among the bookings that leave no room, or 0 if there is room.
static int64_t first_end_in_the_way(const struct resource *resource, struct booking wanted)
{
    const double slack = 1e-9;
    double share = wanted.share;
    int64_t first_end_ns = INT64_MAX;
    for (size_t i = 0; i < LESSER(resource->count, REMEMBERED_BOOKINGS); i++) {
        const struct booking *other = &resource->bookings[i];
        if (other->start_ns <= wanted.start_ns && wanted.start_ns < other->end_ns) {
            share += other->share;
            first_end_ns = LESSER(first_end_ns, other->end_ns);
        }
    }
    return share > 1 + slack ? first_end_ns : 0;
}

int64_t gpu_resources_book(struct gpu_resources *resources, const struct work *work, int64_t ready_ns,
                           int64_t duration_ns)
{
    if (work->kind > WORK_DOWNLOAD)
        return ready_ns;
    struct resource *resource = &resources->devices[work->device % DEVICE_SLOTS].by_kind[work->kind];
    struct booking booking = {ready_ns, 0,
                              work->kind == WORK_KERNEL ? kernel_share(resources->recording, work) : 1};
    for (int64_t end_ns;
         booking.start_ns < resource->last_end_ns && (end_ns = first_end_in_the_way(resource, booking));)
        booking.start_ns = end_ns;
    booking.end_ns = booking.start_ns + duration_ns;
    resource->bookings[resource->count++ % REMEMBERED_BOOKINGS] = booking;
    resource->last_end_ns = GREATER(resource->last_end_ns, booking.end_ns);
    return booking.start_ns;
}
