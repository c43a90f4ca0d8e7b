#include "analyzer/findings/kinds.h"

#include <fnmatch.h>
#include <limits.h>
#include <string.h>

#include "analyzer/findings/detectors/detectors.h"
#include "support/text.h"

// detectors/manual.txt, in which a line "=== KIND" starts each kind's part.
extern const char kinds_manual[];

const struct detector *const detectors[] = {
    &sync_unnecessary, &sync_wide,          &sync_early,   &sync_readback,     &copy_duplicate,
    &copy_round_trip,  &copy_reupload,      &copy_refetch, &copy_unread,       &copy_partial,
    &copy_pageable,    &copy_small,         &copy_strided, &memset_unread,     &sync_hidden,
    &alloc_unused,     &alloc_repeated,     &alloc_leaked, &managed_migrating, &setup_repeated,
    &launch_bound,     &sync_shared_stream,
};

const size_t detector_count = COUNT_OF(detectors);
_Static_assert(COUNT_OF(detectors) <= CHAR_BIT * sizeof(kind_set), "every kind needs a bit");

bool kind_matches(const char *kind, const char *pattern)
{
    return fnmatch(pattern, kind, 0) == 0 || (starts_with(kind, pattern) && kind[strlen(pattern)] == '.');
}

bool kind_is_among(const char *kind, const string_array *patterns)
{
    array_each (pattern, patterns) {
        if (kind_matches(kind, *pattern))
            return true;
    }
    return false;
}

kind_set kind_of(const struct detector *detector)
{
    size_t position = 0;
    while (detectors[position] != detector)
        position++;
    return (kind_set)1 << position;
}

kind_set kinds_among(const string_array *patterns)
{
    kind_set kinds = 0;
    for (size_t i = 0; i < detector_count; i++)
        kinds |= (kind_set)kind_is_among(detectors[i]->kind, patterns) << i;
    return kinds;
}

kind_set kinds_matching(const char *patterns)
{
    kind_set kinds = 0;
    for (size_t i = 0; i < detector_count; i++)
        kinds |= (kind_set)matches_any(detectors[i]->kind, patterns) << i;
    return kinds;
}

bool kind_rests_on_evidence(const char *kind)
{
    return matches_any(kind, KINDS_THAT_NEED_EVIDENCE);
}

const char *kind_manual(struct arena *arena, const char *kind)
{
    const char *heading = arena_format(arena, "=== %s\n", kind);
    const char *start = strstr(kinds_manual, heading);
    if (!start)
        return NULL;
    start += strlen(heading);
    const char *end = strstr(start, "\n=== ");
    return arena_substring(arena, start, end ? (size_t)(end - start) : strlen(start));
}
