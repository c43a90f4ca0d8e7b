// What GPU work has touched which memory, for finding the work that a later access conflicts with.
#pragma once

#include "analyzer/order/wait_ledger.h"
#include "support/map.h"

struct access {
    uint64_t start;
    uint64_t end;
    bool writes;
};

// Operations of one stream that touched the same bytes in the same way.
struct pending_access {
    struct access access;
    struct work_span work;
};

typedef ARRAY(struct pending_access) pending_accesses;

// When a list grows long, a stream's entries are merged into one that spans them, which only adds conflicts.
void pending_accesses_add(pending_accesses *list, struct access access, struct work_span work);

// Gives the entries of merged streams to their heirs.
void pending_accesses_follow_heirs(pending_accesses *list, const uint32_t *heirs);

// Operations that may touch anything, with one entry for each stream. A zeroed list is empty.
struct pending_operations {
    pending_accesses list;
    struct map positions; // by stream, counted from 1
};

void pending_operations_add(struct pending_operations *operations, uint32_t stream, uint32_t index);
void pending_operations_follow_heirs(struct pending_operations *operations, const uint32_t *heirs);
void pending_operations_free(struct pending_operations *operations);

static inline bool accesses_conflict(struct access first, struct access second)
{
    return (first.writes || second.writes) && first.start < second.end && second.start < first.end;
}

#define ANY_ACCESS ((struct access){0, UINT64_MAX, true})
