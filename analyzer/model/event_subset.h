// Numbers some of a recording's events, so that an array with something for each of them need not have an
// item for every event. It takes a bit and a half for each event.
#pragma once

#include <stddef.h>
#include <stdint.h>

struct event_subset {
    uint64_t *words;
    uint32_t *members_before; // for each word
    size_t word_count;
};

void event_subset_init(struct event_subset *subset, size_t event_count);
void event_subset_free(struct event_subset *subset);

void event_subset_add(struct event_subset *subset, uint32_t event);

// Call it after the last addition. Returns how many items an array needs: one for each member, and item 0.
size_t event_subset_finish(struct event_subset *subset);

// Members count from 1, and all other events have slot 0.
static inline uint32_t event_subset_slot(const struct event_subset *subset, uint32_t event)
{
    uint64_t up_to_it = subset->words[event / 64] << (63 - event % 64);
    return up_to_it >> 63 ? subset->members_before[event / 64] + (uint32_t)__builtin_popcountll(up_to_it) : 0;
}
