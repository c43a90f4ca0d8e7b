#include "analyzer/replay/gpu_resources.h"

#include "analyzer/replay/footprint.h"

// Work is booked in the order of the calls, which is not that of the start times, so recent bookings are
// kept.
enum {
    REMEMBERED_BOOKINGS = 32,
    SHAPE_BITS = 8,
};

// A kernel's footprint takes many divisions, and a program has few shapes of block.
struct block_shape {
    const struct work *example;
    double share; // of the device, for one block
};

struct booking {
    int64_t start_ns;
    int64_t end_ns;
    double share;
    int64_t last_end_ns; // of this one and all older ones, so that a search knows where to stop
};

struct bookings {
    struct booking recent[REMEMBERED_BOOKINGS];
    size_t count;
    int64_t last_end_ns;
};

struct device_resources {
    struct bookings by_kind[WORK_DOWNLOAD + 1];
};

void gpu_resources_init(struct gpu_resources *resources, const struct recording *recording, int64_t gap_ns)
{
    *resources = (struct gpu_resources){recording, gap_ns,
                                        allocate(recording->devices.count + 1, sizeof *resources->devices),
                                        allocate(1 << SHAPE_BITS, sizeof *resources->recent_shapes)};
}

void gpu_resources_free(struct gpu_resources *resources)
{
    free(resources->devices);
    free(resources->recent_shapes);
}

static bool have_same_blocks(const struct work *one, const struct work *other)
{
    return one->block_threads == other->block_threads && one->registers == other->registers &&
           one->shared_bytes == other->shared_bytes && one->device == other->device;
}

static double share_of_device(struct gpu_resources *resources, const struct work *kernel)
{
    const uint32_t golden_ratio = 0x9e3779b9;
    uint32_t key = kernel->block_threads + 3 * kernel->registers + kernel->shared_bytes + kernel->device;
    struct block_shape *shape = &resources->recent_shapes[key * golden_ratio >> (32 - SHAPE_BITS)];
    if (!shape->example || !have_same_blocks(shape->example, kernel)) {
        const struct device *device = device_of(resources->recording, kernel);
        double blocks = footprint_of(resources->recording, kernel).blocks_per_multiprocessor;
        *shape = (struct block_shape){kernel, device ? 1 / (blocks * device->multiprocessors) : 0};
    }
    return LESSER((double)kernel->size * shape->share, 1);
}

double gpu_resources_share(struct gpu_resources *resources, const struct work *work)
{
    return work->kind == WORK_KERNEL ? share_of_device(resources, work) : 1;
}

// The newest is 1 back.
static struct booking *booking_at(struct bookings *resource, size_t back)
{
    return &resource->recent[(resource->count - back) % REMEMBERED_BOOKINGS];
}

// Returns the earliest end among the bookings that leave no room, or 0 if there is room.
static int64_t first_end_in_the_way(struct bookings *resource, struct booking wanted)
{
    const double slack = 1e-9;
    double share = wanted.share;
    int64_t first_end_ns = INT64_MAX;
    for (size_t back = 1; back <= LESSER(resource->count, REMEMBERED_BOOKINGS); back++) {
        const struct booking *other = booking_at(resource, back);
        if (other->last_end_ns <= wanted.start_ns)
            break;
        // Without a branch, which could not be predicted.
        int is_running = (other->start_ns <= wanted.start_ns) & (wanted.start_ns < other->end_ns);
        share += other->share * is_running;
        first_end_ns = LESSER(first_end_ns, other->end_ns | (INT64_MAX * !is_running));
    }
    return share > 1 + slack ? first_end_ns : 0;
}

// The gaps between the works of a busy stream are no room for another's. So a row of them is one booking,
// which also keeps a long queue in memory.
static void remember(struct bookings *resource, struct booking booking, int64_t gap_ns)
{
    resource->last_end_ns = GREATER(resource->last_end_ns, booking.end_ns);
    for (size_t back = 1; back <= LESSER(resource->count, REMEMBERED_BOOKINGS); back++) {
        struct booking *row = booking_at(resource, back);
        if (row->last_end_ns + gap_ns < booking.start_ns)
            break;
        if ((uint64_t)(booking.start_ns - row->end_ns) <= (uint64_t)gap_ns && row->share == booking.share) {
            row->end_ns = booking.end_ns;
            for (; back > 0; back--)
                booking_at(resource, back)->last_end_ns =
                    GREATER(booking_at(resource, back)->last_end_ns, booking.end_ns);
            return;
        }
    }
    booking.last_end_ns = resource->last_end_ns;
    resource->recent[resource->count++ % REMEMBERED_BOOKINGS] = booking;
}

int64_t gpu_resources_book(struct gpu_resources *resources, const struct work *work, int64_t ready_ns,
                           int64_t duration_ns)
{
    if (work->kind > WORK_DOWNLOAD)
        return ready_ns;
    const struct device *device = device_of(resources->recording, work);
    size_t slot = device ? 1 + (size_t)(device - resources->recording->devices.items) : 0;
    struct bookings *resource = &resources->devices[slot].by_kind[work->kind];
    struct booking booking = {ready_ns, 0, gpu_resources_share(resources, work)};
    for (int64_t end_ns;
         booking.start_ns < resource->last_end_ns && (end_ns = first_end_in_the_way(resource, booking));)
        booking.start_ns = end_ns;
    booking.end_ns = booking.start_ns + duration_ns;
    remember(resource, booking, resources->gap_ns);
    return booking.start_ns;
}
