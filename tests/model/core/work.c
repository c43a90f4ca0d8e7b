#include "work.h"

#include <stdlib.h>
#include <string.h>

#include "settings.h"

struct work *work_new(enum work_kind kind, void (*run)(struct work *work), size_t detail_bytes)
{
    struct work *work = calloc(1, sizeof *work + detail_bytes);
    if (!work)
        give_up("the host is out of memory");
    work->kind = kind;
    work->run = run;
    work->detail_bytes = detail_bytes;
    return work;
}

struct work *work_copy(const struct work *work)
{
    struct work *copy = work_new(work->kind, work->run, work->detail_bytes);
    return memcpy(copy, work, sizeof *work + work->detail_bytes);
}

void frontier_join(struct frontier *frontier, const struct frontier *other)
{
    for (size_t i = 0; i < MOST_STREAMS; i++) {
        if (other->counts[i] > frontier->counts[i])
            frontier->counts[i] = other->counts[i];
    }
    if (other->end_ns > frontier->end_ns)
        frontier->end_ns = other->end_ns;
}
