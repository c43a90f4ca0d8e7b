#include "analyzer/order/pending_accesses.h"

#include "analyzer/order/heirs.h"

enum {
    MOST_ENTRIES_FOR_A_STREAM = 64
};

static void absorb(struct pending_access *into, const struct pending_access *other)
{
    into->access.start = LESSER(into->access.start, other->access.start);
    into->access.end = GREATER(into->access.end, other->access.end);
    into->access.writes |= other->access.writes;
    into->work.first = LESSER(into->work.first, other->work.first);
    into->work.last = GREATER(into->work.last, other->work.last);
    into->work.issuer = into->work.issuer == other->work.issuer ? into->work.issuer : 0;
}

// The older half goes into one entry. That work is the most likely to be waited for already.
static void merge_older_entries(pending_accesses *list, uint32_t stream)
{
    struct pending_access *merged = NULL;
    size_t merged_count = 0;
    size_t kept = 0;
    array_each (entry, list) {
        bool is_older = entry->work.stream == stream && merged_count++ < MOST_ENTRIES_FOR_A_STREAM / 2;
        if (is_older && merged) {
            absorb(merged, entry);
            continue;
        }
        list->items[kept] = *entry;
        merged = is_older ? &list->items[kept] : merged;
        kept++;
    }
    list->count = kept;
}

static void add_access(pending_accesses *list, struct pending_access added)
{
    struct access access = added.access;
    uint32_t stream = added.work.stream;
    size_t stream_entries = 0;
    array_each (entry, list) {
        if (entry->work.stream != stream)
            continue;
        if (entry->access.start == access.start && entry->access.end == access.end &&
            entry->access.writes == access.writes) {
            absorb(entry, &added);
            return;
        }
        stream_entries++;
    }
    if (stream_entries >= MOST_ENTRIES_FOR_A_STREAM)
        merge_older_entries(list, stream);
    array_push(list, added);
}

void pending_accesses_add(pending_accesses *list, struct access access, struct work_span work)
{
    add_access(list, (struct pending_access){access, work});
}

void pending_accesses_follow_heirs(pending_accesses *list, const uint32_t *heirs)
{
    pending_accesses inherited = {0};
    size_t kept = 0;
    array_each (entry, list) {
        if (heirs[entry->work.stream] == 0)
            list->items[kept++] = *entry;
        else
            array_push(&inherited, *entry);
    }
    list->count = kept;
    array_each (entry, &inherited) {
        entry->work.stream = heir_of(heirs, entry->work.stream);
        add_access(list, *entry);
    }
    array_free(&inherited);
}

static void add_operations(struct pending_operations *operations, struct work_span work)
{
    struct pending_access added = {ANY_ACCESS, work};
    uint32_t position = map_get(&operations->positions, work.stream);
    if (position != 0) {
        absorb(&operations->list.items[position - 1], &added);
        return;
    }
    array_push(&operations->list, added);
    map_put(&operations->positions, work.stream, (uint32_t)operations->list.count);
}

void pending_operations_add(struct pending_operations *operations, uint32_t stream, uint32_t index)
{
    add_operations(operations, (struct work_span){stream, index, index});
}

void pending_operations_follow_heirs(struct pending_operations *operations, const uint32_t *heirs)
{
    struct pending_operations before = *operations;
    *operations = (struct pending_operations){0};
    array_each (entry, &before.list)
        add_operations(operations, (struct work_span){heir_of(heirs, entry->work.stream), entry->work.first,
                                                      entry->work.last});
    pending_operations_free(&before);
}

void pending_operations_free(struct pending_operations *operations)
{
    array_free(&operations->list);
    map_free(&operations->positions);
}
