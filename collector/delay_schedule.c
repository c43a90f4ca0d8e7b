#include "collector/delay_schedule.h"

#include <stddef.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    TABLE_SLOTS = 1 << 14,
    EARLY_CALLS = 3,    // of each site in each stream, which are all delayed
    SAMPLE_DENSITY = 6, // after those, the nth call is delayed with a chance of this over n
    LONGEST_NS = 10000000,
    FULL_LENGTH_DELAYS = 16,
    MOST_DELAYS = 2000, // of each budget
};

struct slot {
    uint64_t key;
    uint64_t number; // in the order of first use
    uint64_t call_count;
};

struct table {
    struct slot slots[TABLE_SLOTS];
    struct slot overflow; // stands for all keys that find no room
    uint64_t count;
};

static struct table streams;
static struct table sites;
// Apart, so that a long loop leaves something for the code after it.
static uint64_t early_delay_count;
static uint64_t sampled_delay_count;

uint64_t delay_key(uint64_t first, uint64_t second)
{
    return XXH3_64bits_withSeed(&first, sizeof first, second) | 1ULL << 63;
}

static struct slot *count_call(struct table *table, uint64_t key)
{
    size_t index = delay_key(key, 0) % TABLE_SLOTS;
    while (table->slots[index].key != 0 && table->slots[index].key != key)
        index = (index + 1) % TABLE_SLOTS;
    struct slot *slot = &table->slots[index];
    if (slot->key == 0 && table->count < TABLE_SLOTS / 2)
        *slot = (struct slot){.key = key, .number = table->count++};
    else if (slot->key == 0)
        slot = &table->overflow;
    slot->call_count++;
    return slot;
}

// delay_protocol.h states what the seeds mean.
static bool is_favoured(unsigned seed, uint64_t stream_number)
{
    return seed == 0 || (stream_number >> (seed - 1) / 2 % 64 & 1) == (seed - 1) % 2;
}

// Delays get shorter as they get many, so that their sum grows only with the logarithm.
static uint64_t spend(uint64_t *delay_count)
{
    if (*delay_count == MOST_DELAYS)
        return 0;
    ++*delay_count;
    return *delay_count <= FULL_LENGTH_DELAYS ? LONGEST_NS
                                              : (uint64_t)LONGEST_NS * FULL_LENGTH_DELAYS / *delay_count;
}

struct delay_decision delay_schedule_next(unsigned seed, uint64_t stream, uint64_t site)
{
    const struct slot *its_stream = count_call(&streams, stream);
    const struct slot *its_site = count_call(&sites, delay_key(stream, site));
    struct delay_decision decision = {.is_new_stream = its_stream->call_count == 1};
    uint64_t draw = delay_key(delay_key(seed, its_site->number), its_site->call_count);
    if (!is_favoured(seed, its_stream->number))
        return decision;
    if (its_site->call_count <= EARLY_CALLS)
        decision.delay_ns = spend(&early_delay_count);
    else if (draw % its_site->call_count < SAMPLE_DENSITY)
        decision.delay_ns = spend(&sampled_delay_count);
    return decision;
}
