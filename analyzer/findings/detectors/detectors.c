#include "analyzer/findings/detectors/detectors.h"

enum {
    LOOK_AHEAD_EVENTS = 4096
};

void finding_add(struct finding *finding, struct change change)
{
    finding->affected_calls++;
    array_push(&finding->changes, change);
}

bool finding_is_typical(const struct finding *finding)
{
    return finding->affected_calls > 0 && TYPICAL_ONE_IN * finding->affected_calls >= finding->path->count;
}

void finding_set_evidence(struct analysis *analysis, struct finding *finding, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *observation = arena_format_list(&analysis->arena, format, arguments);
    va_end(arguments);
    finding->evidence = arena_format(&analysis->arena, "in %zu of %zu call%s %s", finding->affected_calls,
                                     finding->path->count, PLURAL(finding->path->count), observation);
}

struct change drop_call(const struct analysis *analysis, uint32_t event)
{
    bool is_relied_on = analysis_wait(analysis, event)->state > VERDICT_NEEDLESS;
    return (struct change){.event = event, .flags = CHANGE_DROP | (is_relied_on ? CHANGE_KEEP_WAIT : 0)};
}

bool find_needless_copies(struct analysis *analysis, struct finding *finding, enum reason first,
                          enum reason last)
{
    const struct call_path *path = finding->path;
    for (size_t i = 0; i < path->count; i++) {
        const struct copy_verdict *verdict = analysis_copy(analysis, path->events[i]);
        if (verdict->state == VERDICT_NEEDLESS && verdict->reason >= first && verdict->reason <= last)
            finding_add(finding, drop_call(analysis, path->events[i]));
        finding->unknown_calls += verdict->state == VERDICT_UNKNOWN;
    }
    if (!finding_is_typical(finding))
        return false;
    uint32_t example = finding->changes.items[0].event;
    finding_set_evidence(analysis, finding, "%s", explain_verdict(analysis, example));
    finding->related.event = analysis_copy(analysis, example)->witness;
    return true;
}

bool is_partly_read(const struct analysis *analysis, uint32_t index)
{
    const struct event *event = analysis_event(analysis, index);
    const struct copy_verdict *verdict = analysis_copy(analysis, index);
    return verdict->state > VERDICT_NEEDLESS && verdict->reason != REASON_CUT_SHORT &&
           verdict->reason != REASON_OTHER_PROCESS && verdict->read_share <= WHOLE_SHARE / 3 &&
           copy_direction(analysis->recording, event) == DIRECTION_DOWNLOAD;
}

bool has_needless_copies(const struct analysis *analysis, const struct call_path *path)
{
    size_t count = 0;
    for (size_t i = 0; i < path->count; i++)
        count += analysis_copy(analysis, path->events[i])->state == VERDICT_NEEDLESS ||
                 is_partly_read(analysis, path->events[i]);
    return TYPICAL_ONE_IN * count >= path->count;
}

uint32_t next_on_thread(const struct analysis *analysis, uint32_t event)
{
    const struct recording *recording = analysis->recording;
    size_t end = LESSER(recording->events.count, (size_t)event + LOOK_AHEAD_EVENTS);
    for (uint32_t next = event + 1; next < end; next++) {
        if (recording->events.items[next].thread == recording->events.items[event].thread &&
            !event_is_probe(recording, &recording->events.items[next]))
            return next;
    }
    return NO_EVENT;
}

uint32_t previous_on_thread(const struct analysis *analysis, uint32_t event)
{
    for (uint32_t previous = event; previous-- > event - LESSER(event, LOOK_AHEAD_EVENTS);) {
        if (analysis_event(analysis, previous)->thread == analysis_event(analysis, event)->thread &&
            !event_is_probe(analysis->recording, analysis_event(analysis, previous)))
            return previous;
    }
    return NO_EVENT;
}

uint32_t next_waiting_call(const struct analysis *analysis, uint32_t event)
{
    uint32_t next = next_on_thread(analysis, event);
    while (next != NO_EVENT && !analysis_timing(analysis, next).waits)
        next = next - event < FURTHEST_LOOK_AHEAD ? next_on_thread(analysis, next) : NO_EVENT;
    return next;
}

bool is_called_from_users_module(const struct recording *recording, const struct call_path *path)
{
    const struct frame *site = stack_site(recording, path->stack);
    if (!site ||
        !(site->flags & FRAME_IN_EXECUTABLE || recording->files.items[site->file].flags & FILE_IS_USERS))
        return false;
    return site->module ==
           stack_frame_at(recording, path->stack, stack_first_shown(recording, path->stack))->module;
}

// A library's workspace is not the user's to remove.
bool allocation_is_unused(const struct analysis *analysis, uint32_t event)
{
    const struct recording *recording = analysis->recording;
    const struct event *call = analysis_event(analysis, event);
    const struct lifetime *lifetime = &analysis->lifetimes[call->object];
    return call->object != 0 && recording->allocations.items[call->object].kind == MEMORY_DEVICE &&
           lifetime->last_use == NO_EVENT && !lifetime->may_be_used_unseen &&
           event_has_evidence(recording, call) &&
           !(event_process_flags(recording, call) & PROCESS_CUT_SHORT) &&
           is_called_from_users_module(recording, analysis_path_of(analysis, event));
}

bool is_first_in_process(const struct analysis *analysis, const struct call_path *path, size_t position)
{
    return position == 0 || event_process(analysis->recording, path->events[position]) !=
                                event_process(analysis->recording, path->events[position - 1]);
}
