#include "analyzer/forecast/what_if.h"

#include <fnmatch.h>
#include <string.h>

#include "analyzer/model/calls.h"
#include "analyzer/model/places.h"
#include "analyzer/replay/pinning.h"
#include "support/map.h"
#include "support/text.h"

static bool parse_speed(struct what_if *what_if, const char *text, struct error *error)
{
    const double most = 1000;
    char *end;
    what_if->speed = strtod(text, &end);
    bool is_number = end != text && (*end == '\0' || same_string(end, "x"));
    if (is_number && what_if->speed >= 1 / most && what_if->speed <= most)
        return true;
    return fail(error, "'%s' needs a speed from 0.001 to 1000, such as 2 for twice as fast", what_if->text);
}

bool what_if_parse(struct what_if *what_if, struct arena *arena, const char *text, struct error *error)
{
    const char *equals = strrchr(text, '=');
    *what_if = (struct what_if){.text = text};
    if (same_string(text, "free-launches")) {
        what_if->kind = WHAT_IF_FREE_LAUNCHES;
        return true;
    }
    if (same_string(text, "pinned") || starts_with(text, "pinned:")) {
        what_if->kind = WHAT_IF_PINNED;
        what_if->subject = starts_with(text, "pinned:") ? text + strlen("pinned:") : NULL;
        return true;
    }
    if (equals && starts_with(text, "link=")) {
        what_if->kind = WHAT_IF_LINK;
        return parse_speed(what_if, text + strlen("link="), error);
    }
    if (equals && starts_with(text, "kernel:")) {
        const char *pattern = text + strlen("kernel:");
        what_if->kind = WHAT_IF_KERNEL;
        what_if->subject = arena_format(arena, "%.*s", (int)(equals - pattern), pattern);
        return parse_speed(what_if, equals + 1, error);
    }
    return fail(
        error, "unknown what-if '%s': use kernel:NAME=SPEED, link=SPEED, pinned[:FILE:LINE] or free-launches",
        text);
}

struct application {
    const struct what_if *what_if;
    struct analysis *analysis;
    struct map answers; // by name or stack: 1 if it is not the subject, and 2 if it is
};

static bool names_kernel(struct application *application, uint32_t name)
{
    struct analysis *analysis = application->analysis;
    const char *full = analysis->recording->names.items[name];
    const char *pattern = application->what_if->subject;
    return same_string(pattern, full) ||
           fnmatch(pattern, short_function_name(&analysis->arena, full), 0) == 0;
}

static bool names_place(struct application *application, uint32_t stack)
{
    struct analysis *analysis = application->analysis;
    const char *in_any_folder = arena_format(&analysis->arena, "/%s", application->what_if->subject);
    for (size_t depth = 0; depth < stack_depth(analysis->recording, stack); depth++) {
        const struct frame *frame = stack_frame_at(analysis->recording, stack, depth);
        const char *place = frame_place(&analysis->arena, analysis->recording, frame);
        if (same_string(place, application->what_if->subject) || ends_with(place, in_any_folder))
            return true;
    }
    return false;
}

static bool is_subject(struct application *application, uint32_t key,
                       bool (*names)(struct application *, uint32_t))
{
    if (!application->what_if->subject)
        return true;
    if (map_get(&application->answers, key) == 0)
        map_put(&application->answers, key, 1 + names(application, key));
    return map_get(&application->answers, key) == 2;
}

static int64_t gain_ns(const struct what_if *what_if, int64_t time_ns)
{
    return time_ns - (int64_t)((double)time_ns / what_if->speed);
}

// The kernels of a graph may overlap, and then each has its share of the whole graph's time.
static bool speed_up_kernels(struct application *application, struct change *change)
{
    const struct recording *recording = application->analysis->recording;
    const struct event *event = &recording->events.items[change->event];
    double named_ns = 0;
    double all_ns = 0;
    for (size_t i = 0; i < event->work_count; i++) {
        const struct work *work = &recording->works.items[event->first_work + i];
        all_ns += (double)work->duration_ns;
        if (work->kind == WORK_KERNEL && is_subject(application, work->name, names_kernel))
            named_ns += (double)work->duration_ns;
    }
    if (named_ns == 0)
        return false;
    int64_t work_ns = change_work_ns(recording, change);
    change->work_ns =
        work_ns - gain_ns(application->what_if, (int64_t)(named_ns * LESSER((double)work_ns / all_ns, 1)));
    change->flags |= CHANGE_WORK;
    return true;
}

// A pageable copy goes as fast as the host stages it, whatever the link.
static bool speed_up_link(struct application *application, struct change *change)
{
    const struct analysis *analysis = application->analysis;
    const struct event *event = analysis_event(analysis, change->event);
    struct call_timing call = analysis_timing(analysis, change->event);
    if (!copy_host_side(analysis->recording, event) || event->work_count == 0)
        return false;
    if (copy_is_pageable(analysis->recording, event) && !(change->flags & CHANGE_WORK))
        return false;
    int64_t work_ns = change_work_ns(analysis->recording, change);
    int64_t saved_ns = gain_ns(application->what_if, work_ns);
    change->work_ns = work_ns - saved_ns;
    change->flags |= CHANGE_WORK;
    if (call.waits && !(change->flags & CHANGE_NO_WAIT)) {
        change->own_ns = GREATER((change->flags & CHANGE_OWN ? change->own_ns : call.own_ns) - saved_ns, 0);
        change->flags |= CHANGE_OWN;
    }
    return true;
}

static bool make_launch_free(struct application *application, struct change *change)
{
    if (analysis_event(application->analysis, change->event)->operation != OP_LAUNCH)
        return false;
    change->own_ns = 0;
    change->flags |= CHANGE_OWN;
    return true;
}

// Leaves one change for each event, at its index.
static void spread(change_list *changes, size_t event_count)
{
    change_list all = {0};
    for (uint32_t i = 0; i < event_count; i++)
        array_push(&all, (struct change){.event = i});
    for (size_t i = 0; event_count > 0 && i < changes->count; i++)
        change_combine(&all.items[changes->items[i].event], &changes->items[i]);
    array_free(changes);
    *changes = all;
}

static size_t pin(struct application *application, change_list *changes)
{
    const struct analysis *analysis = application->analysis;
    id_array copies = {0};
    for (uint32_t i = 0; i < analysis->recording->events.count; i++) {
        const struct event *event = analysis_event(analysis, i);
        if (event_took_effect(event) && copy_is_pageable(analysis->recording, event) &&
            !(changes->items[i].flags & CHANGE_DROP) && is_subject(application, event->stack, names_place))
            array_push(&copies, i);
    }
    size_t count = copies.count;
    pin_copies(analysis->recording, &analysis->timing, &copies, changes);
    array_free(&copies);
    return count;
}

size_t what_if_apply(const struct what_if *what_if, struct analysis *analysis, change_list *changes)
{
    static bool (*const appliers[WHAT_IF_KIND_COUNT])(struct application *, struct change *) = {
        [WHAT_IF_LINK] = speed_up_link,
        [WHAT_IF_KERNEL] = speed_up_kernels,
        [WHAT_IF_FREE_LAUNCHES] = make_launch_free,
    };
    struct application application = {.what_if = what_if, .analysis = analysis};
    size_t count = 0;
    spread(changes, analysis->recording->events.count);
    if (what_if->kind == WHAT_IF_PINNED) {
        count = pin(&application, changes);
    } else {
        array_each (change, changes)
            count += event_took_effect(analysis_event(analysis, change->event)) &&
                     appliers[what_if->kind](&application, change);
    }
    map_free(&application.answers);
    return count;
}
