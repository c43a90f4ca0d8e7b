#include "analyzer/ci/known_findings.h"

#include <string.h>

#include "analyzer/model/places.h"
#include "support/path.h"

struct matching {
    const known_finding_list *earlier;
    const known_finding_list *later;
    size_t *matches;
    bool *is_taken; // for each earlier finding
};

struct known_finding known_path(struct analysis *analysis, const struct call_path *path, const char *id,
                                const char *kind)
{
    const struct recording *recording = analysis->recording;
    const char *const *names = recording->names.items;
    const struct frame *site = stack_site(recording, path->stack);
    struct known_finding known = {id, kind, names[path->name], "", "", ""};
    if (site) {
        known.file = shown_path(recording, site->file);
        known.function = short_function_name(&analysis->arena, names[site->function]);
        known.source = names[site->source] + strspn(names[site->source], " \t");
    }
    return known;
}

struct known_finding known_finding_of(struct analysis *analysis, const struct finding *finding)
{
    return known_path(analysis, finding->path, finding->id, finding->detector->kind);
}

const char *known_doubt_kind(enum doubted doubted)
{
    return doubted == DOUBTED_BYTES ? "unknown.bytes" : "unknown.wait";
}

struct known_finding known_doubt_of(struct analysis *analysis, const struct doubt *doubt)
{
    uint64_t identity = call_path_identity(&analysis->paths, analysis->recording, doubt->path);
    const char *id = arena_format(&analysis->arena, "%0*x", FINDING_ID_LENGTH,
                                  (unsigned)(identity >> (64 - 4 * FINDING_ID_LENGTH)));
    return known_path(analysis, doubt->path, id, known_doubt_kind(doubt->doubted));
}

known_finding_list known_findings_of(struct analysis *analysis)
{
    known_finding_list list = {0};
    array_each (finding, &analysis->findings)
        array_push(&list, known_finding_of(analysis, finding));
    return list;
}

static uint64_t key_of_id(const struct known_finding *finding)
{
    return hash_pair(hash_string(finding->kind), hash_string(finding->id));
}

uint64_t known_line_key(const struct known_finding *finding)
{
    uint64_t place = hash_pair(hash_string(path_name(finding->file)), hash_string(finding->function));
    return hash_pair(hash_pair(hash_string(finding->api), place), hash_of_code(finding->source));
}

static uint64_t key_of_line(const struct known_finding *finding)
{
    return hash_pair(hash_string(finding->kind), known_line_key(finding));
}

static void match_by(struct matching *matching, uint64_t (*key_of)(const struct known_finding *))
{
    // The earlier findings of one key are a chain. Positions count from 1.
    struct map firsts = {0};
    uint32_t *nexts = allocate(matching->earlier->count, sizeof *nexts);
    for (size_t i = matching->earlier->count; i-- > 0;) {
        uint64_t key = key_of(&matching->earlier->items[i]);
        nexts[i] = map_get(&firsts, key);
        if (!matching->is_taken[i])
            map_put(&firsts, key, (uint32_t)i + 1);
    }
    for (size_t i = 0; i < matching->later->count; i++) {
        uint64_t key = key_of(&matching->later->items[i]);
        uint32_t first = map_get(&firsts, key);
        if (matching->matches[i] != NO_MATCH || first == 0)
            continue;
        matching->matches[i] = first - 1;
        matching->is_taken[first - 1] = true;
        map_put(&firsts, key, nexts[first - 1]);
    }
    free(nexts);
    map_free(&firsts);
}

size_t *known_findings_match(const known_finding_list *earlier, const known_finding_list *later)
{
    struct matching matching = {earlier, later, allocate(later->count, sizeof *matching.matches),
                                allocate(earlier->count, sizeof *matching.is_taken)};
    for (size_t i = 0; i < later->count; i++)
        matching.matches[i] = NO_MATCH;
    match_by(&matching, key_of_id);
    match_by(&matching, key_of_line);
    free(matching.is_taken);
    return matching.matches;
}
