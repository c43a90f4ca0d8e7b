#include "report/html/html_lanes.h"

#include "analyzer/findings/spread.h"

struct stream_place {
    uint32_t device;
    uint32_t context;
};

// For each lane. A stream's GPU is known only from its work.
static struct stream_place *find_places(struct arena *arena, const struct timeline *timeline)
{
    const struct recording *recording = timeline->analysis->recording;
    struct stream_place *places = arena_allocate(arena, timeline->lanes.count, sizeof *places);
    array_each (item, &timeline->items) {
        if (!timeline->lanes.items[item->lane].is_stream)
            continue;
        const struct event *event = &recording->events.items[item->event];
        places[item->lane] = (struct stream_place){recording->works.items[event->first_work].device,
                                                   recording->streams.items[event->stream].context};
    }
    return places;
}

// What two streams of one process differ in.
struct variety {
    bool of_devices;
    bool of_contexts; // on one GPU
};

static bool differs_from_first(struct map *firsts, uint64_t key, uint32_t value)
{
    if (map_get(firsts, key) == 0)
        map_put(firsts, key, value + 1);
    return map_get(firsts, key) != value + 1;
}

static struct variety find_variety(const struct timeline *timeline, const struct stream_place *places)
{
    struct variety variety = {0};
    struct map devices = {0};
    struct map contexts = {0};
    for (size_t i = 0; i < timeline->lanes.count; i++) {
        uint32_t process = timeline->lanes.items[i].process;
        if (!timeline->lanes.items[i].is_stream)
            continue;
        variety.of_devices |= differs_from_first(&devices, process, places[i].device);
        variety.of_contexts |=
            differs_from_first(&contexts, hash_pair(process, places[i].device), places[i].context);
    }
    map_free(&devices);
    map_free(&contexts);
    return variety;
}

static const char *stream_name(struct arena *arena, const struct recording *recording, uint32_t stream,
                               struct stream_place place, struct variety variety)
{
    const char *name = recording->streams.items[stream].kind == STREAM_LEGACY
                           ? "Default stream"
                           : arena_format(arena, "Stream %u", stream);
    if (variety.of_devices)
        name = arena_format(arena, "%s, GPU %u", name, place.device);
    if (variety.of_contexts)
        name = arena_format(arena, "%s, context %u", name, place.context);
    return name;
}

json_t *html_lanes(struct arena *arena, const struct timeline *timeline)
{
    const struct recording *recording = timeline->analysis->recording;
    const struct stream_place *places = find_places(arena, timeline);
    struct variety variety = find_variety(timeline, places);
    json_t *lanes = json_array();
    for (size_t i = 0; i < timeline->lanes.count; i++) {
        const struct timeline_lane *lane = &timeline->lanes.items[i];
        const char *name = lane->is_stream
                               ? stream_name(arena, recording, lane->number, places[i], variety)
                               : arena_format(arena, "Thread %u", recording->threads.items[lane->number].tid);
        const struct rank *rank = rank_of_process(recording, lane->process);
        if (rank)
            name = arena_format(arena, "Rank %u: %s", rank->number, name);
        else if (recording->processes.count > 1)
            name = arena_format(arena, "%u: %s", recording->processes.items[lane->process].pid, name);
        json_array_append_new(lanes, json_pack("{ss sb}", "name", name, "isStream", lane->is_stream));
    }
    return lanes;
}
