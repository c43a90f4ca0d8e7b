#include "analyzer/findings/detectors/detectors.h"

#include "support/map.h"
#include "support/text.h"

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

// The first context is often made on another line than those that follow a reset.
static uint32_t reset_before(const struct analysis *analysis, size_t ending_count,
                             const struct call_path *path)
{
    const struct recording *recording = analysis->recording;
    const uint32_t *endings = analysis->event_lists.endings.items;
    uint32_t process = event_process(recording, path->events[0]);
    for (size_t i = ending_count; i-- > 0 && event_process(recording, endings[i]) == process;) {
        const struct event *event = analysis_event(analysis, endings[i]);
        if (event->operation == OP_CONTEXT_DESTROY && event_took_effect(event))
            return endings[i];
    }
    return NO_EVENT;
}

static void find_repeats(const struct analysis *analysis, const struct object_class *class,
                         struct finding *finding)
{
    const struct call_path *path = finding->path;
    struct map live_counts = {0};
    id_array destroys = {0};
    const id_array *endings = &analysis->event_lists.endings;
    size_t next_ending = count_ids_below(endings, path->events[0]);
    uint32_t reset =
        class->create == OP_CONTEXT_CREATE ? reset_before(analysis, next_ending, path) : NO_EVENT;
    if (reset != NO_EVENT)
        array_push(&destroys, reset);
    for (size_t next_creation = 0; next_creation < path->count;) {
        bool creates =
            next_ending == endings->count || path->events[next_creation] < endings->items[next_ending];
        if (creates && next_creation > 0 && is_first_in_process(analysis, path, next_creation))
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

static const char *advise(struct analysis *analysis, const struct finding *finding, const char *noun)
{
    uint32_t making = finding->changes.items[0].event;
    uint32_t destroying = finding->related.event;
    const char *name = analysis->recording->names.items[analysis_event(analysis, destroying)->name];
    if (matches_any(name, "cudaDeviceReset cudaThreadExit cuDevicePrimaryCtxReset*"))
        return arena_format(&analysis->arena,
                            "remove the %s at %s, or call it once at the end; then free what it used to free",
                            name, place_of(analysis, destroying));
    if (library_call_of(analysis, making))
        return advise_on_librarys_object(analysis, making, destroying,
                                         arena_format(&analysis->arena, "its own %s", noun));
    return arena_format(&analysis->arena, "make the %s once, and keep it", noun);
}

static bool detect_cudas_object(struct analysis *analysis, struct finding *finding)
{
    const struct object_class *class = classes;
    while (class < classes + COUNT_OF(classes) && class->create != finding->path->operation)
        class ++;
    if (class == classes + COUNT_OF(classes) || finding->path->count < LEAST_REPEATS)
        return false;
    find_repeats(analysis, class, finding);
    if (finding->affected_calls < LEAST_REPEATS)
        return false;
    finding->related = (struct related_place){"destroys it", array_last(&finding->changes)->event};
    finding_set_evidence(analysis, finding, "it made a new %s, after the last had been destroyed at %s",
                         class->noun, place_of(analysis, finding->related.event));
    finding->advice = advise(analysis, finding, class->noun);
    return true;
}

// The host's time between two of its events is the library's own.
static void drop_library_call(const struct analysis *analysis, struct library_stretch call,
                              change_list *changes)
{
    for (uint32_t i = call.first; i <= call.last; i++) {
        const struct event *event = analysis_event(analysis, i);
        if (event->thread != analysis_event(analysis, call.first)->thread)
            continue;
        struct change change = drop_call(analysis, i);
        change.extra_ns = i == call.first ? 0 : -analysis_timing(analysis, i).gap_ns;
        array_push(changes, change);
    }
}

// What the last object allocated only when it was first used, the new one allocates later too.
static void drop_late_allocations(const struct analysis *analysis, const struct remade_object *object,
                                  change_list *changes)
{
    for (uint32_t i = object->destroying.first; i <= object->destroying.last; i++) {
        const struct event *event = analysis_event(analysis, i);
        if (event->operation != OP_FREE || event->object == 0 ||
            library_role_of(analysis, i).role != ROLE_DESTROYS)
            continue;
        uint32_t allocated = analysis->lifetimes[event->object].allocated;
        uint32_t again = allocated == NO_EVENT
                             ? NO_EVENT
                             : call_path_event_after(analysis_path_of(analysis, allocated), i);
        if (again != NO_EVENT && again > object->making.last)
            array_push(changes, (struct change){.event = again, .flags = CHANGE_DROP});
    }
}

static bool detect_librarys_object(struct analysis *analysis, struct finding *finding)
{
    const struct remade_object *last = NULL;
    array_each (object, &analysis->library_objects.remade) {
        if (analysis_path_of(analysis, object->chief_event) != finding->path)
            continue;
        finding->affected_calls++;
        drop_library_call(analysis, object->making, &finding->changes);
        drop_library_call(analysis, object->destroying, &finding->changes);
        drop_late_allocations(analysis, object, &finding->changes);
        last = object;
    }
    if (finding->affected_calls < LEAST_REPEATS || !last)
        return false;
    const char *noun = library_role_of(analysis, last->chief_event).class->noun;
    finding->related = (struct related_place){"destroys it", last->destroying.first};
    finding->evidence = arena_format(
        &analysis->arena, "%zu times, %s set up a new %s, after %s at %s had destroyed the last",
        finding->affected_calls, library_call_of(analysis, last->chief_event), noun,
        library_call_of(analysis, finding->related.event), place_of(analysis, finding->related.event));
    finding->advice = advise_on_librarys_object(analysis, last->chief_event, finding->related.event, noun);
    return true;
}

static bool detect(struct analysis *analysis, const struct call_path *path, struct finding *finding)
{
    enum library_role role = library_role_of(analysis, path->events[0]).role;
    bool is_found = role == ROLE_MAKES ? detect_librarys_object(analysis, finding)
                                       : role == ROLE_NONE && detect_cudas_object(analysis, finding);
    if (is_found)
        advise_on_dropped_waits(analysis, finding);
    return is_found;
}

const struct detector setup_repeated = {"setup.repeated", "repeated set-up", detect};
