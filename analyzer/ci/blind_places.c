#include "analyzer/ci/blind_places.h"

#include "analyzer/findings/kinds.h"
#include "analyzer/findings/omissions.h"

static uint64_t line_of(struct analysis *analysis, const struct call_path *path)
{
    struct known_finding known = known_path(analysis, path, "", "");
    return known_line_key(&known);
}

static void list_lines(struct map *lines, struct analysis *analysis)
{
    array_each (path, &analysis->paths.list)
        map_put(lines, line_of(analysis, path), 1);
}

static void add_doubt(struct blind_places *places, uint64_t place, kind_set kinds)
{
    for (size_t i = 0; i < detector_count; i++) {
        if (kinds & kind_of(detectors[i]))
            map_put(&places->doubted, hash_pair(place, hash_string(detectors[i]->kind)), 1);
    }
}

void blind_places_find(struct blind_places *places, struct analysis *analysis, struct analysis *other)
{
    struct map other_lines = {0};
    *places = (struct blind_places){omissions_hidden_kinds(analysis, false)};
    places->is_partial = omissions_hidden_kinds(analysis, true) != places->everywhere;
    places->everywhere |= analysis->untried.kinds;
    if (places->is_partial) {
        places->everywhere |= kinds_matching("alloc.unused alloc.leaked");
        list_lines(&places->reached, analysis);
    }
    if (other)
        list_lines(&other_lines, other);
    array_each (doubt, &analysis->doubts) {
        uint64_t line = line_of(analysis, doubt->path);
        add_doubt(places, line, doubt->kinds);
        if (other && !map_get(&other_lines, line))
            add_doubt(places, hash_string(analysis->recording->names.items[doubt->path->name]), doubt->kinds);
    }
    map_free(&other_lines);
}

void blind_places_free(struct blind_places *places)
{
    map_free(&places->doubted);
    map_free(&places->reached);
}

bool blind_places_hide(const struct blind_places *places, const struct known_finding *finding)
{
    uint64_t kind = hash_string(finding->kind);
    uint64_t line = known_line_key(finding);
    return places->everywhere & kinds_matching(finding->kind) ||
           map_get(&places->doubted, hash_pair(line, kind)) ||
           map_get(&places->doubted, hash_pair(hash_string(finding->api), kind)) ||
           (places->is_partial && !map_get(&places->reached, line));
}
