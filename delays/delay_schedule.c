#include "delays/delay_schedule.h"

#include <stddef.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    TABLE_SLOTS = 1 << 14,
    EARLY_CALLS = 3,    // of each site in each stream, which are all delayed
    SAMPLE_DENSITY = 6, // after those, the nth call is delayed with a chance of this over n
    MILLISECOND = 1000000,
};

// Delays get shorter as they get many, so that their sum grows only with the logarithm.
struct budget {
    uint64_t longest_ns;
    uint64_t full_length_count;
    uint64_t most_count;
    uint64_t spent_count;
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

// Apart, so that a long loop leaves something for the code after it. A site's first delay is long, to outlast
// host work that stands in for a missing wait.
static struct budget first_calls = {
    .longest_ns = 100 * MILLISECOND, .full_length_count = 4, .most_count = 200};
static struct budget early_calls = {
    .longest_ns = 10 * MILLISECOND, .full_length_count = 16, .most_count = 2000};
static struct budget later_calls = {
    .longest_ns = 10 * MILLISECOND, .full_length_count = 16, .most_count = 2000};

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

static uint64_t spend(struct budget *budget)
{
    if (budget->spent_count == budget->most_count)
        return 0;
    budget->spent_count++;
    if (budget->spent_count <= budget->full_length_count)
        return budget->longest_ns;
    return budget->longest_ns * budget->full_length_count / budget->spent_count;
}

struct delay_decision delay_schedule_next(unsigned seed, uint64_t stream, uint64_t site)
{
    const struct slot *its_stream = count_call(&streams, stream);
    const struct slot *its_site = count_call(&sites, delay_key(stream, site));
    struct delay_decision decision = {.is_new_stream = its_stream->call_count == 1};
    uint64_t draw = delay_key(delay_key(seed, its_site->number), its_site->call_count);
    if (!is_favoured(seed, its_stream->number))
        return decision;
    if (its_site->call_count == 1 && first_calls.spent_count < first_calls.most_count)
        decision.delay_ns = spend(&first_calls);
    else if (its_site->call_count <= EARLY_CALLS)
        decision.delay_ns = spend(&early_calls);
    else if (draw % its_site->call_count < SAMPLE_DENSITY)
        decision.delay_ns = spend(&later_calls);
    return decision;
}
