#include "analyzer/model/event_subset.h"

#include "support/memory.h"

void event_subset_init(struct event_subset *subset, size_t event_count)
{
    subset->word_count = event_count / 64 + 1;
    subset->words = allocate(subset->word_count, sizeof *subset->words);
    subset->members_before = allocate(subset->word_count, sizeof *subset->members_before);
}

void event_subset_free(struct event_subset *subset)
{
    free(subset->words);
    free(subset->members_before);
}

void event_subset_add(struct event_subset *subset, uint32_t event)
{
    subset->words[event / 64] |= 1ULL << event % 64;
}

size_t event_subset_finish(struct event_subset *subset)
{
    uint32_t count = 0;
    for (size_t i = 0; i < subset->word_count; i++) {
        subset->members_before[i] = count;
        count += (uint32_t)__builtin_popcountll(subset->words[i]);
    }
    return (size_t)count + 1;
}
