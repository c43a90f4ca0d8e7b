#include "analyzer/findings/detectors/detectors.h"

#include "support/map.h"

enum {
    LEAST_REPEATS = 2
};

static const struct object_class {
    enum operation create;
    enum operation destroy;
    const char *noun;
} classes[] = {
    {OP_CONTEXT_CREATE, OP_CONTEXT_DESTROY, "context"},
    {OP_MODULE_LOAD, OP_MODULE_UNLOAD, "module"},
    {OP_STREAM_CREATE, OP_STREAM_DESTROY, "stream"},
    {OP_EVENT_CREATE, OP_EVENT_DESTROY, "event"},
};

// Modules are not told apart: any unload is taken to end one of this path's.
static uint32_t object_of(const struct object_class *class, const struct event *event)
{
    switch (class->create) {
    case OP_CONTEXT_CREATE:
        return event->context;
    case OP_STREAM_CREATE:
        return event->stream;
    default:
        return event->object;
    }
}

static void find_repeats(const struct analysis *analysis, const struct object_class *class,
                         struct finding *finding)
{
    const struct call_path *path = finding->path;
    struct map live_counts = {0};
    id_array destroys = {0};
    const id_array *endings = &analysis->event_lists.endings;
    size_t next_ending = count_ids_below(endings, path->events[0]);
    for (size_t next_creation = 0; next_creation < path->count;) {
        bool creates =
            next_ending == endings->count || path->events[next_creation] < endings->items[next_ending];
        if (creates && is_first_in_process(analysis, path, next_creation))
            destroys.count = 0;
        uint32_t i = creates ? path->events[next_creation++] : endings->items[next_ending++];
        const struct event *event = analysis_event(analysis, i);
        if ((!creates && event->operation != class->destroy) || !event_took_effect(event))
            continue;
        uint32_t live = map_get(&live_counts, object_of(class, event));
        map_put(&live_counts, object_of(class, event), creates ? live + 1 : live - (live > 0));
        if (!creates && live > 0)
            array_push(&destroys, i);
        if (creates && destroys.count > 0) {
            finding_add(finding, (struct change){.event = i, .flags = CHANGE_DROP});
            array_push(&finding->changes, drop_call(analysis, destroys.items[--destroys.count]));
        }
    }
    array_free(&destroys);
    map_free(&live_counts);
}

static bool detect(struct analysis *analysis, const struct call_path *path, struct finding *finding)
{
    const struct object_class *class = classes;
    while (class < classes + COUNT_OF(classes) && class->create != path->operation)
        class ++;
    if (class == classes + COUNT_OF(classes) || path->count <= LEAST_REPEATS)
        return false;
    find_repeats(analysis, class, finding);
    if (finding->affected_calls < LEAST_REPEATS)
        return false;
    finding->related = (struct related_place){"destroys it", finding->changes.items[1].event};
    finding_set_evidence(analysis, finding, "it made a new %s, after the last had been destroyed at %s",
                         class->noun, place_of(analysis, finding->related.event));
    finding->advice = arena_format(&analysis->arena, "make the %s once, and keep it", class->noun);
    return true;
}

const struct detector setup_repeated = {"setup.repeated", "repeated set-up", detect};
