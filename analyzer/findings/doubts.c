#include "analyzer/findings/doubts.h"

#include "analyzer/findings/detectors/detectors.h"
#include "analyzer/findings/explanation.h"
#include "analyzer/findings/kinds.h"
#include "analyzer/findings/omissions.h"
#include "analyzer/findings/selection.h"
#include "sampling.h"
#include "support/text.h"

#define ANY_REASON REASON_COUNT

struct judgement {
    enum verdict_state state;
    enum reason reason;
};

static bool blocks_on_the_side(const struct analysis *analysis, uint32_t index)
{
    return !(analysis_event(analysis, index)->flags & EVENT_BLOCKING) &&
           analysis_timing(analysis, index).blocked_ns > 0;
}

static struct judgement judgement_of(const struct analysis *analysis, enum doubted doubted, uint32_t index)
{
    if (doubted == DOUBTED_BYTES)
        return (struct judgement){analysis_copy(analysis, index)->state,
                                  analysis_copy(analysis, index)->reason};
    if (doubted == DOUBTED_SIDE_EFFECT && !blocks_on_the_side(analysis, index))
        return (struct judgement){VERDICT_NONE, REASON_NONE};
    return (struct judgement){analysis_wait(analysis, index)->state, analysis_wait(analysis, index)->reason};
}

static bool may_be_needless(const struct analysis *analysis, const struct doubt *doubt, uint32_t index)
{
    enum verdict_state state = judgement_of(analysis, doubt->doubted, index).state;
    return state == VERDICT_UNKNOWN || state == VERDICT_NEEDLESS;
}

static uint32_t witness_of(const struct analysis *analysis, const struct doubt *doubt)
{
    return doubt->doubted == DOUBTED_BYTES ? analysis_copy(analysis, doubt->example)->witness
                                           : analysis_wait(analysis, doubt->example)->witness;
}

// Those of all the touches of the call whose memory was not watched or compared.
static unsigned witness_flags(const struct analysis *analysis, const struct doubt *doubt)
{
    uint32_t index = doubt->doubted == DOUBTED_BYTES ? doubt->example : witness_of(analysis, doubt);
    return event_touch_flags(analysis->recording, analysis_event(analysis, index));
}

// Older recordings do not mark the calls that were skipped. There, their share has to tell.
static bool is_needed_by_sample(const struct analysis *analysis, const struct doubt *doubt,
                                const size_t *state_counts)
{
    bool may_be_skipped = doubt->reason == REASON_NOT_CHECKED || doubt->reason == REASON_UNWATCHED;
    return may_be_skipped && !(witness_flags(analysis, doubt) & (TOUCH_SKIPPED | TOUCH_PROBED)) &&
           state_counts[VERDICT_NEEDED] >= CHECKS_BEFORE_SAMPLING &&
           CHECKED_ONE_IN * state_counts[VERDICT_NEEDED] >= doubt->path->count &&
           state_counts[VERDICT_NEEDLESS] < state_counts[VERDICT_NEEDED] / TYPICAL_ONE_IN;
}

static void examine(struct analysis *analysis, struct doubt doubt)
{
    size_t state_counts[VERDICT_STATE_COUNT] = {0};
    size_t reason_counts[REASON_COUNT] = {0};
    for (size_t i = doubt.path->count; i-- > 0;) {
        uint32_t index = doubt.path->events[i];
        struct judgement judgement = judgement_of(analysis, doubt.doubted, index);
        state_counts[judgement.state]++;
        if (may_be_needless(analysis, &doubt, index))
            doubt.weight_ns += analysis_event_weight_ns(analysis, index);
        if (judgement.state == VERDICT_UNKNOWN &&
            ++reason_counts[judgement.reason] >= reason_counts[doubt.reason]) {
            doubt.reason = judgement.reason;
            doubt.example = index;
        }
    }
    doubt.calls = state_counts[VERDICT_UNKNOWN];
    if (doubt.calls > 0 &&
        TYPICAL_ONE_IN * (doubt.calls + state_counts[VERDICT_NEEDLESS]) >= doubt.path->count &&
        !is_needed_by_sample(analysis, &doubt, state_counts))
        array_push(&analysis->doubts, doubt);
}

// For each path, the kinds of its findings. A wait that could be narrowed or moved may yet be needless.
static kind_set *kinds_found(const struct analysis *analysis)
{
    kind_set *found = allocate(analysis->paths.list.count, sizeof *found);
    kind_set partial = kinds_matching("sync.early sync.wide");
    array_each (finding, &analysis->findings)
        found[finding->path - analysis->paths.list.items] |= kind_of(finding->detector) & ~partial;
    return found;
}

static int compare_weights(const void *left, const void *right)
{
    return COMPARE(((const struct doubt *)right)->weight_ns, ((const struct doubt *)left)->weight_ns);
}

void doubts_find(struct analysis *analysis)
{
    const struct {
        enum doubted doubted;
        uint64_t operations;
        kind_set kinds;
    } questions[] = {
        {DOUBTED_WAIT, 1 << OP_DEVICE_WAIT | 1 << OP_STREAM_WAIT | 1 << OP_EVENT_WAIT,
         kinds_matching("sync.unnecessary sync.early sync.wide")},
        {DOUBTED_SIDE_EFFECT, 1 << OP_COPY | 1 << OP_FREE, kinds_matching("sync.hidden")},
        {DOUBTED_BYTES, 1 << OP_COPY,
         kinds_matching("copy.duplicate copy.round_trip copy.unread copy.partial")},
        {DOUBTED_BYTES, 1 << OP_MEMSET, kinds_matching("memset.unread")},
    };
    kind_set *found = kinds_found(analysis);
    kind_set hidden = omissions_hidden_kinds(analysis, false);
    array_each (path, &analysis->paths.list) {
        for (size_t i = 0; i < COUNT_OF(questions); i++) {
            if (questions[i].operations >> path->operation & 1 && questions[i].kinds & ~hidden &&
                !(questions[i].kinds & found[path - analysis->paths.list.items]))
                examine(analysis, (struct doubt){path, questions[i].doubted, questions[i].kinds,
                                                 .is_left_out = path->is_intended});
        }
    }
    free(found);
    array_sort(&analysis->doubts, compare_weights);
    doubts_restate(analysis);
}

static void add_changes(const struct analysis *analysis, const struct doubt *doubt, change_list *changes)
{
    for (size_t i = 0; i < doubt->path->count; i++) {
        uint32_t index = doubt->path->events[i];
        struct change change = {index, doubt->doubted == DOUBTED_WAIT ? CHANGE_DROP : CHANGE_NO_WAIT};
        if (may_be_needless(analysis, doubt, index))
            array_push(changes, doubt->doubted == DOUBTED_BYTES ? drop_call(analysis, index) : change);
    }
}

static int64_t most_saving_ns(const struct analysis *analysis, kind_set kinds, enum reason without)
{
    change_list changes = {0};
    change_selection selection = {0};
    array_each (doubt, &analysis->doubts) {
        if (doubt->is_listed && doubt->kinds & kinds && doubt->reason != without)
            add_changes(analysis, doubt, &changes);
    }
    change_selection_add(&selection, &changes);
    array_each (finding, &analysis->findings)
        change_selection_add(&selection, &finding->changes);
    int64_t saving_ns = analysis_predict(analysis, &selection).most_ns;
    array_free(&selection);
    array_free(&changes);
    return saving_ns;
}

int64_t doubts_most_saving_ns(const struct analysis *analysis, kind_set kinds)
{
    return most_saving_ns(analysis, kinds, ANY_REASON);
}

static const char *why_unwatched(const struct analysis *analysis, uint32_t work)
{
    const struct recording *recording = analysis->recording;
    const struct event *event = analysis_event(analysis, work);
    uint32_t flags = event_process_flags(recording, event);
    unsigned touch_flags = event_touch_flags(recording, event);
    if (event_is_probe(recording, event))
        return "the source of an upload is compared only up to a few waits later, and for one thread";
    if (flags & PROCESS_NO_WATCHPOINTS && copy_direction(recording, event) == DIRECTION_DOWNLOAD &&
        event_bytes(recording, event) < LEAST_GUARDED_DOWNLOAD_BYTES)
        return "small downloads need hardware watchpoints: allow perf_event_open, as with `sysctl "
               "kernel.perf_event_paranoid=2`, and record again";
    if (touch_flags & (TOUCH_PROBED | TOUCH_SKIPPED))
        return "only a sample of such calls is, and it did not show the host using the bytes every time";
    if (flags & PROCESS_NO_GUARDS || (flags & PROCESS_NO_PAGEABLE_GUARDS && touch_flags & TOUCH_PAGEABLE))
        return "watching could have harmed this program, as a warning says";
    if (flags & PROCESS_MANAGED_VARIABLES)
        return "__managed__ variables never are, nor managed memory on some GPUs";
    for (size_t i = 0; i < event->touch_count; i++) {
        if (recording->allocations.items[event_touch(recording, event, i)->allocation].kind == MEMORY_MANAGED)
            return "managed memory is watched only with the processor's protection keys";
    }
    return copy_host_side(recording, event) ? "small buffers, and those on a stack, may not be" : NULL;
}

static const char *name_call(struct analysis *analysis, const struct event *event)
{
    const char *const *names = analysis->recording->names.items;
    if (event->operation != OP_UNKNOWN)
        return names[event->name];
    return arena_format(&analysis->arena, "cuadvise cannot tell what %s does",
                        names[event->driver_name != 0 ? event->driver_name : event->name]);
}

static const char *explain_doubt(struct analysis *analysis, const struct doubt *doubt)
{
    bool is_of_bytes = doubt->doubted == DOUBTED_BYTES;
    const char *explanation =
        is_of_bytes ? explain_verdict(analysis, doubt->example) : explain_wait(analysis, doubt->example);
    uint32_t witness = witness_of(analysis, doubt);
    const char *detail = NULL;
    if (doubt->reason == REASON_UNWATCHED)
        detail = why_unwatched(analysis, witness);
    else if (doubt->reason == REASON_UNKNOWN_CALL)
        detail = name_call(analysis, analysis_event(analysis, witness));
    return detail ? arena_format(&analysis->arena, "%s (%s)", explanation, detail) : explanation;
}

// The heaviest of the listed doubts with this reason speaks for them all.
static void add_omission(struct analysis *analysis, const struct doubt *heaviest, int64_t at_stake_ns)
{
    struct omission omission = {reason_name(heaviest->reason), .path = heaviest->path,
                                .at_stake_ns = at_stake_ns};
    size_t path_count = 0;
    array_each (doubt, &analysis->doubts) {
        if (!doubt->is_listed || doubt->reason != heaviest->reason)
            continue;
        omission.kinds |= doubt->kinds;
        omission.calls += doubt->calls;
        path_count += doubt->path != heaviest->path;
    }
    struct arena *arena = &analysis->arena;
    const char *others =
        path_count > 0 ? arena_format(arena, " and on %zu more call path%s", path_count, PLURAL(path_count))
                       : "";
    omission.text = arena_format(
        arena, "%zu call%s, of %s at %s%s, may hide %s of waste: %s", omission.calls, PLURAL(omission.calls),
        analysis->recording->names.items[heaviest->path->name], place_of(analysis, heaviest->example), others,
        DURATION(at_stake_ns), explain_doubt(analysis, heaviest));
    array_push(&analysis->omissions, omission);
}

// Returns how many reasons the listed ones have.
static size_t list_heavy_doubts(struct analysis *analysis, const struct doubt **heaviest)
{
    size_t count = 0;
    array_each (doubt, &analysis->doubts) {
        doubt->is_listed = !doubt->is_left_out && doubt->weight_ns >= analysis->least_saving_ns;
        if (doubt->is_listed && !heaviest[doubt->reason]) {
            heaviest[doubt->reason] = doubt;
            count++;
        }
    }
    return count;
}

// A reason is at stake for what it adds to those that are still listed. Of two that cost the same time, as a
// wait and the copy after it may, one stays.
void doubts_restate(struct analysis *analysis)
{
    const struct doubt *heaviest[REASON_COUNT] = {0};
    while (analysis->omissions.count > 0 && array_last(&analysis->omissions)->path)
        analysis->omissions.count--;
    size_t reason_count = list_heavy_doubts(analysis, heaviest);
    if (reason_count == 0)
        return;
    int64_t least_ns = GREATER(analysis->least_saving_ns, analysis->least_wanted_ns);
    int64_t found_ns = total_saving(analysis).most_ns;
    int64_t all_ns = doubts_most_saving_ns(analysis, EVERY_KIND);
    for (enum reason reason = 0; reason < REASON_COUNT; reason++) {
        if (!heaviest[reason])
            continue;
        bool is_alone = reason_count == 1 || all_ns - found_ns < least_ns;
        int64_t rest_ns = is_alone ? found_ns : most_saving_ns(analysis, EVERY_KIND, reason);
        if (all_ns - found_ns >= least_ns &&
            (all_ns - rest_ns >= least_ns || rest_ns - found_ns < least_ns)) {
            add_omission(analysis, heaviest[reason], GREATER(all_ns - rest_ns, least_ns));
            continue;
        }
        array_each (doubt, &analysis->doubts)
            doubt->is_listed = doubt->is_listed && doubt->reason != reason;
        all_ns = rest_ns;
        reason_count--;
    }
}
