#include "analyzer/findings/explanation.h"

#include <string.h>

#include "analyzer/model/calls.h"
#include "analyzer/model/places.h"
#include "support/text.h"

static bool is_judged_as_copy(enum operation operation)
{
    return operation == OP_COPY || operation == OP_MEMSET;
}

struct path_verdicts count_verdicts(const struct analysis *analysis, const struct call_path *path)
{
    bool as_copies = is_judged_as_copy(path->operation);
    struct path_verdicts verdicts = {0};
    for (size_t i = 0; i < path->count; i++) {
        uint32_t event = path->events[i];
        enum verdict_state state =
            as_copies ? analysis_copy(analysis, event)->state : analysis_wait(analysis, event)->state;
        enum reason reason =
            as_copies ? analysis_copy(analysis, event)->reason : analysis_wait(analysis, event)->reason;
        verdicts.counts[state]++;
        if (state != VERDICT_NONE && verdicts.by_reason[reason].count++ == 0) {
            verdicts.by_reason[reason].reason = reason;
            verdicts.by_reason[reason].example = event;
        }
    }
    return verdicts;
}

struct tally commonest_reason(const struct path_verdicts *verdicts, enum verdict_state state)
{
    struct tally commonest = {0};
    for (int reason = 0; reason < REASON_COUNT; reason++) {
        if (reason_state(reason) == state && verdicts->by_reason[reason].count > commonest.count)
            commonest = verdicts->by_reason[reason];
    }
    return commonest;
}

static const char *quoted(struct analysis *analysis, const char *name, const char *fallback)
{
    return name ? arena_format(&analysis->arena, "`%s`", name) : fallback;
}

const char *name_allocation(struct analysis *analysis, uint32_t allocation)
{
    uint32_t allocated = analysis->lifetimes[allocation].allocated;
    bool is_named = allocated != NO_EVENT && analysis_event(analysis, allocated)->operation == OP_ALLOCATE;
    return quoted(analysis,
                  is_named ? event_argument(&analysis->arena, analysis->recording, allocated, 0) : NULL,
                  "the buffer");
}

const char *place_apart_from(struct analysis *analysis, uint32_t event, uint32_t other)
{
    const struct recording *recording = analysis->recording;
    const char *place = event_place(&analysis->arena, recording, event);
    if (event == NO_EVENT)
        return place;
    uint32_t stack = analysis_event(analysis, event)->stack;
    uint32_t other_stack = analysis_event(analysis, other)->stack;
    size_t site = stack_site_depth(recording, stack);
    size_t other_depth = stack_site_depth(recording, other_stack);
    for (size_t depth = site;
         depth < stack_depth(recording, stack) && other_depth < stack_depth(recording, other_stack);
         depth++, other_depth++) {
        const struct frame *frame = stack_frame_at(recording, stack, depth);
        if (frame_place_key(frame) == frame_place_key(stack_frame_at(recording, other_stack, other_depth)))
            continue;
        if (depth == site || !stack_frame_is_users(recording, stack, depth))
            break;
        return arena_format(&analysis->arena, "%s by way of %s", place,
                            frame_place(&analysis->arena, recording, frame));
    }
    return place;
}

static const char *fill_in(struct analysis *analysis, enum reason reason, const char *what, const char *where)
{
    struct text sentence = {0};
    for (const char *phrase = reason_phrase(reason); *phrase;) {
        size_t length = phrase[0] == '{' ? strcspn(phrase, "}") + 1 : strcspn(phrase, "{");
        if (starts_with(phrase, "{what}"))
            text_append(&sentence, what);
        else if (starts_with(phrase, "{where}"))
            text_append(&sentence, where);
        else
            text_append_bytes(&sentence, phrase, length);
        phrase += length;
    }
    const char *result = arena_string(&analysis->arena, text_string(&sentence));
    text_free(&sentence);
    return result;
}

const char *explain_wait(struct analysis *analysis, uint32_t event)
{
    const struct wait_verdict *verdict = analysis_wait(analysis, event);
    return fill_in(analysis, verdict->reason, name_allocation(analysis, verdict->allocation),
                   place_apart_from(analysis, verdict->witness, event));
}

const char *explain_verdict(struct analysis *analysis, uint32_t event)
{
    if (!is_judged_as_copy(analysis_event(analysis, event)->operation))
        return explain_wait(analysis, event);
    const char *what =
        quoted(analysis, event_argument(&analysis->arena, analysis->recording, event, 0), "the destination");
    return fill_in(analysis, analysis_copy(analysis, event)->reason, what,
                   place_apart_from(analysis, analysis_copy(analysis, event)->witness, event));
}

uint32_t verdict_witness(const struct analysis *analysis, uint32_t event)
{
    bool is_copy = is_judged_as_copy(analysis_event(analysis, event)->operation);
    uint32_t witness =
        is_copy ? analysis_copy(analysis, event)->witness : analysis_wait(analysis, event)->witness;
    return witness == event ? NO_EVENT : witness;
}

bool path_has_verdicts(const struct analysis *analysis, const struct call_path *path)
{
    bool is_judged = is_judged_as_copy(path->operation) ||
                     event_is_explicit_wait(analysis_event(analysis, path->events[0]));
    return is_judged && count_verdicts(analysis, path).counts[VERDICT_NONE] < path->count;
}
