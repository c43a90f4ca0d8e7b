#include "analyzer/replay/footprint.h"

// The units in which the hardware hands things out, as in the toolkit's cuda_occupancy.h.
enum {
    WARP_THREADS = 32,
    WARP_REGISTER_UNIT = 256,
    REGISTER_FILES = 4, // a multiprocessor's registers come in equal parts, and a warp lies in one
};

static uint64_t rounded_up(uint64_t value, uint64_t unit)
{
    return (value + unit - 1) / unit * unit;
}

static void measure_block(const struct device *device, const struct work *kernel,
                          uint64_t needs[RESOURCE_COUNT], uint64_t room[RESOURCE_COUNT])
{
    uint64_t warps = rounded_up(kernel->block_threads, WARP_THREADS) / WARP_THREADS;
    uint64_t warp_registers = rounded_up((uint64_t)kernel->registers * WARP_THREADS, WARP_REGISTER_UNIT);
    uint64_t file_registers = device->registers_per_multiprocessor / REGISTER_FILES;
    needs[RESOURCE_THREADS] = warps * WARP_THREADS;
    room[RESOURCE_THREADS] = device->threads_per_multiprocessor;
    needs[RESOURCE_REGISTERS] = warps * warp_registers;
    room[RESOURCE_REGISTERS] =
        REGISTER_FILES * (file_registers - file_registers % GREATER(warp_registers, 1));
    needs[RESOURCE_SHARED_MEMORY] = rounded_up((uint64_t)kernel->shared_bytes + device->reserved_shared_bytes,
                                               device->compute_capability >= 80 ? 128 : 256);
    room[RESOURCE_SHARED_MEMORY] = device->shared_bytes_per_multiprocessor;
    needs[RESOURCE_BLOCKS] = 1;
    room[RESOURCE_BLOCKS] = device->blocks_per_multiprocessor;
}

// A kernel that ran had room for at least one block, whatever the limits seem to say.
struct footprint footprint_of(const struct recording *recording, const struct work *kernel)
{
    const struct device *device = device_of(recording, kernel);
    struct footprint footprint = {0};
    if (!device)
        return footprint;
    uint64_t needs[RESOURCE_COUNT];
    uint64_t room[RESOURCE_COUNT];
    uint64_t fewest = UINT32_MAX;
    measure_block(device, kernel, needs, room);
    for (int resource = 0; resource < RESOURCE_COUNT; resource++) {
        if (needs[resource] == 0 || room[resource] == 0)
            continue;
        footprint.block_shares[resource] = (double)needs[resource] / (double)room[resource];
        if (room[resource] / needs[resource] < fewest) {
            fewest = room[resource] / needs[resource];
            footprint.limit = resource;
        }
    }
    footprint.blocks_per_multiprocessor = (uint32_t)GREATER(fewest, 1);
    footprint.waves =
        (double)kernel->size / ((double)footprint.blocks_per_multiprocessor * device->multiprocessors);
    footprint.share = LESSER(footprint.waves, 1);
    footprint.resident_blocks = footprint.share * footprint.blocks_per_multiprocessor;
    footprint.occupancy = footprint.resident_blocks * footprint.block_shares[RESOURCE_THREADS];
    return footprint;
}

const char *resource_name(enum resource resource)
{
    static const char *const names[] = {"threads", "registers", "shared memory", "blocks"};
    return names[resource];
}
