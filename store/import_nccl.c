#include "store/import_nccl.h"

#include <string.h>

#include "support/map.h"
#include "support/text.h"

static int compare_ties(const void *left, const void *right)
{
    return COMPARE(((const struct tie *)left)->event, ((const struct tie *)right)->event);
}

// Sends and receives go to particular ranks, and a recording that starts late has missed some turns.
static uint64_t next_key(const struct recording *recording, struct map *counts, uint32_t name)
{
    const char *text = recording->names.items[name];
    if (strstr(text, "SendRecv") || array_last(&recording->processes)->flags & PROCESS_STARTS_LATE)
        return 0;
    uint32_t count = map_get(counts, name) + 1;
    map_put(counts, name, count);
    return hash_pair(hash_string(text), count) % TIE_KEY_LIMIT | 1;
}

void import_nccl_ties(struct recording *recording, size_t first_work, size_t first_tie)
{
    bool is_rank = recording->ranks.count > 0 &&
                   array_last(&recording->ranks)->process + 1 == recording->processes.count;
    struct map counts = {0};
    for (size_t i = first_work; is_rank && i < recording->works.count; i++) {
        const struct work *work = &recording->works.items[i];
        const char *name = recording->names.items[work->name];
        if (recording->events.items[work->event].operation == OP_LAUNCH &&
            (starts_with(name, "ncclDevKernel_") || starts_with(name, "ncclKernel_")))
            array_push(&recording->ties, (struct tie){next_key(recording, &counts, work->name), work->event,
                                                      TIE_ARRIVES | TIE_NEEDS});
    }
    if (recording->ties.count > first_tie)
        stable_sort(&recording->ties.items[first_tie], recording->ties.count - first_tie, sizeof(struct tie),
                    compare_ties);
    map_free(&counts);
}
