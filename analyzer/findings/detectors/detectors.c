#include "analyzer/findings/detectors/detectors.h"

#include "support/text.h"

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

// A clock is not worth a word if the GPU was idle, or if it is read once, as after a warm-up.
void advise_on_dropped_waits(struct analysis *analysis, struct finding *finding)
{
    size_t timed_count = 0;
    array_each (change, &finding->changes) {
        const struct wait_verdict *verdict = analysis_wait(analysis, change->event);
        if (!(change->flags & CHANGE_KEEP_WAIT) || verdict->state != VERDICT_NEEDED ||
            (verdict->reason == REASON_CLOCK &&
             (analysis_timing(analysis, change->event).blocked_ns == 0 || timed_count++ == 0)))
            continue;
        finding->advice = arena_format(
            &analysis->arena, "%s. The call at %s also waits for the GPU: leave a wait there, as %s",
            finding->advice, place_of(analysis, change->event), explain_wait(analysis, change->event));
        return;
    }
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

// If nothing reads the first copy, that one is the waste.
static bool repeats_a_copy_that_stays(const struct analysis *analysis, uint32_t index)
{
    uint32_t first = analysis_first_copy(analysis, index);
    return first != NO_EVENT && analysis_copy(analysis, index)->state != VERDICT_NEEDLESS &&
           (analysis_copy(analysis, first)->state != VERDICT_NEEDLESS ||
            analysis_copy(analysis, first)->reason == REASON_DUPLICATE);
}

bool find_repeated_copies(struct analysis *analysis, struct finding *finding, enum direction direction)
{
    for (size_t i = 0; i < finding->path->count; i++) {
        uint32_t index = finding->path->events[i];
        if (repeats_a_copy_that_stays(analysis, index) &&
            copy_direction(analysis->recording, analysis_event(analysis, index)) == direction)
            finding_add(finding, drop_call(analysis, index));
    }
    return finding_is_typical(finding);
}

// Reads that are spread over the buffer lift few of its pieces too. Two places, as at both ends, still count.
static bool reads_a_part(const struct copy_verdict *verdict)
{
    return verdict->read_share <= WHOLE_SHARE / 12 ||
           (verdict->read_share <= WHOLE_SHARE / 3 &&
            verdict->read_to - verdict->read_from <= WHOLE_SHARE / 3);
}

bool is_partly_read(const struct analysis *analysis, uint32_t index)
{
    const struct event *event = analysis_event(analysis, index);
    const struct copy_verdict *verdict = analysis_copy(analysis, index);
    return verdict->state > VERDICT_NEEDLESS && verdict->reason != REASON_CUT_SHORT &&
           verdict->reason != REASON_OTHER_PROCESS && reads_a_part(verdict) &&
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

const char *advise_on_librarys_object(struct analysis *analysis, uint32_t making, uint32_t destroying,
                                      const char *what)
{
    const struct library_class *class = library_role_of(analysis, destroying).class;
    const char *library = library_call_of(analysis, making);
    const char *destroyer = library_call_of(analysis, destroying);
    if (class && library_role_of(analysis, destroying).role == ROLE_DESTROYS)
        return arena_format(&analysis->arena, "make the %s once%s, and keep it", class->noun,
                            class->has_a_size ? " for each size" : "");
    if (destroyer && same_string(library, destroyer))
        return arena_format(
            &analysis->arena,
            "%s needs %s for the length of each call: call it less often, or use a form of it "
            "that takes a workspace or keeps its state",
            library, what);
    return arena_format(&analysis->arena, "call %s once, and keep what it makes", library);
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
