#include "collector/evidence/pointers.h"

#include "inject/spin_lock.h"

#define ADDRESS_MASK ((1ULL << ADDRESS_BITS) - 1)

enum {
    NEAR_BYTES = 64 << 10,
    REGION_SHIFT = 32, // a region is 4 GiB of the address space, so its number is two bytes of an address
    FIRST_HIGH_REGION = 1 << 8,
};

typedef uint16_t region_vector __attribute__((vector_size(16)));

struct region_span {
    uint16_t first;
    uint16_t count;
} __attribute__((aligned(4)));

// Whether an allocation ever lay in or near each region. The spans enclose those, for testing many words at
// once: pools lie at low addresses, and all else at high ones.
static bool is_used_region[1 << (ADDRESS_BITS - REGION_SHIFT)];
static _Atomic struct region_span low_span;
static _Atomic struct region_span high_span;
static struct spin_lock regions_lock;

// How far from an allocation a number still looks like an address: 32 GiB where the driver puts most, and 3
// MiB at the pools' 0x302000000, where a size could be as large. Below 4 GiB any count would.
static uint64_t stray_distance(uint64_t address)
{
    return address >> REGION_SHIFT == 0 ? 0 : address >> 12;
}

RACES_BY_DESIGN static void use_region(uint16_t region)
{
    _Atomic struct region_span *span = region < FIRST_HIGH_REGION ? &low_span : &high_span;
    spin_lock(&regions_lock);
    struct region_span old = *span;
    unsigned first = old.count == 0 || region < old.first ? region : old.first;
    unsigned end = region < old.first + old.count ? (unsigned)old.first + old.count : region + 1U;
    *span = (struct region_span){(uint16_t)first, (uint16_t)(end - first)};
    is_used_region[region] = true;
    spin_unlock(&regions_lock);
}

// An array has only a handle, which is an address in the host's heap.
RACES_BY_DESIGN void pointers_note_allocation(const struct allocation *allocation)
{
    if (allocation->kind == MEMORY_ARRAY)
        return;
    uint64_t first = (allocation->start - stray_distance(allocation->start)) >> REGION_SHIFT;
    uint64_t last = (allocation->end + stray_distance(allocation->end)) >> REGION_SHIFT;
    for (uint64_t region = first; region <= last; region++) {
        if (!is_used_region[(uint16_t)region])
            use_region((uint16_t)region);
    }
}

// Where memory lies below 4 GiB, every small integer would pass, at each of its bytes.
RACES_BY_DESIGN bool may_be_pointer(uint64_t word, bool is_aligned)
{
    uint16_t region = (uint16_t)(word >> REGION_SHIFT);
    return is_used_region[region] && (region != 0 || (is_aligned && word != 0 && word <= ADDRESS_MASK));
}

// Of the 16 words that start at this address and after it. One vector has the regions of those at even bytes.
RACES_BY_DESIGN static inline bool has_word_in(uintptr_t address, struct region_span low,
                                               struct region_span high)
{
    region_vector even;
    region_vector odd;
    uint64_t halves[2];
    memcpy(&even, (const char *)address + REGION_SHIFT / 8, sizeof even);
    memcpy(&odd, (const char *)address + REGION_SHIFT / 8 + 1, sizeof odd);
    region_vector hits = (region_vector)((even - low.first < low.count) | (odd - low.first < low.count) |
                                         (even - high.first < high.count) | (odd - high.first < high.count));
    memcpy(halves, &hits, sizeof halves);
    return (halves[0] | halves[1]) != 0;
}

RACES_BY_DESIGN uintptr_t pointers_find_candidate(uintptr_t start, uintptr_t from, uintptr_t limit)
{
    const size_t step = sizeof(region_vector);
    struct region_span low = low_span;
    struct region_span high = high_span;
    while (from < limit) {
        while (from + step <= limit && !has_word_in(from, low, high))
            from += step;
        for (size_t i = 0; i < step && from < limit; i++, from++) {
            if (may_be_pointer(word_at(from), (from - start) % sizeof(uint64_t) == 0))
                return from;
        }
    }
    return limit;
}

static void add_target(struct pointer_targets *targets, const struct allocation *allocation)
{
    targets->allocations[targets->count++] = *allocation;
}

static bool is_near(const struct allocation *allocation, uint64_t distance)
{
    return distance <= NEAR_BYTES && distance <= allocation->end - allocation->start;
}

// Allocations lie side by side, so `data - 1` points to the last item of the one before. The other way round
// is not guessed: `data + 1` is far more common than a pointer past the end of the one before.
static void read_inside(uint64_t address, const struct allocation *holder, bool may_be_end,
                        struct pointer_targets *targets)
{
    struct allocation other;
    add_target(targets, holder);
    targets->is_certain = true;
    targets->is_inner = address != holder->start;
    if (!targets->is_inner) {
        if (may_be_end && address_map_find(address - 1, &other))
            add_target(targets, &other);
    } else if (holder->end - address <= NEAR_BYTES && address_map_next(holder->end, &other)) {
        uint64_t distance = other.start - address;
        if (is_near(&other, distance) && distance <= address - holder->start)
            add_target(targets, &other);
    }
}

static void consider_neighbour(uint64_t address, const struct allocation *neighbour, uint64_t distance,
                               struct pointer_targets *targets)
{
    if (neighbour->kind == MEMORY_ARRAY || distance > stray_distance(address))
        return;
    if (is_near(neighbour, distance))
        add_target(targets, neighbour);
    targets->is_stray = !targets->is_certain;
}

static void read_between(uint64_t address, const struct allocation *next, struct pointer_targets *targets)
{
    struct allocation previous;
    if (address_map_previous(address, &previous)) {
        targets->is_certain = address == previous.end;
        consider_neighbour(address, &previous, address - previous.end, targets);
    }
    if (next)
        consider_neighbour(address, next, next->start - address, targets);
    targets->is_certain &= targets->count > 0;
}

static void read_address(uint64_t address, bool may_be_end, struct pointer_targets *targets)
{
    struct allocation next;
    bool has_next = address_map_next(address, &next);
    *targets = (struct pointer_targets){0};
    if (has_next && next.start <= address)
        read_inside(address, &next, may_be_end, targets);
    else
        read_between(address, has_next ? &next : NULL, targets);
}

void pointer_find_tagged_targets(uint64_t word, struct pointer_targets *targets)
{
    read_address(word & ADDRESS_MASK, false, targets);
    targets->is_certain = false;
    targets->is_inner = false;
    targets->is_stray = false;
}

// With five levels of page tables, a program can ask for addresses of more than 48 bits.
void pointer_find_targets(uint64_t word, bool may_be_end, struct pointer_targets *targets)
{
    read_address(word, may_be_end, targets);
    if (word > ADDRESS_MASK && !targets->is_certain)
        pointer_find_tagged_targets(word, targets);
}
