#include "report/html/html_verdicts.h"

#include "analyzer/findings/explanation.h"
#include "analyzer/model/calls.h"
#include "report/common/json_values.h"

struct html_verdicts html_verdicts_begin(struct analysis *analysis)
{
    return (struct html_verdicts){analysis, json_pack("[[]]")};
}

json_t *html_verdicts_end(struct html_verdicts *verdicts)
{
    map_free(&verdicts->numbers);
    return verdicts->entries;
}

// An explanation names places, and not events, so it is the same for all events of one stack.
static uint64_t stack_key(const struct analysis *analysis, uint32_t event)
{
    return event == NO_EVENT ? UINT64_MAX : analysis_event(analysis, event)->stack;
}

static uint64_t wait_key(const struct analysis *analysis, const struct wait_verdict *wait)
{
    if (wait->state == VERDICT_NONE)
        return 0;
    uint64_t buffer = stack_key(analysis, analysis->lifetimes[wait->allocation].allocated);
    return hash_pair(hash_pair(wait->reason, buffer), stack_key(analysis, wait->witness));
}

static uint64_t copy_key(const struct analysis *analysis, const struct copy_verdict *copy)
{
    return copy->state == VERDICT_NONE ? 0 : hash_pair(copy->reason, stack_key(analysis, copy->witness));
}

static void add_verdict(json_t *entry, const char *subject, enum verdict_state state, const char *reason)
{
    json_array_append_new(entry, json_pack("{ss ss so}", "subject", subject, "state",
                                           verdict_state_name(state), "reason", json_text(reason)));
}

static json_t *make_entry(struct analysis *analysis, uint32_t index)
{
    const struct event *event = analysis_event(analysis, index);
    enum verdict_state of_bytes = analysis_copy(analysis, index)->state;
    enum verdict_state of_waiting = analysis_wait(analysis, index)->state;
    json_t *entry = json_array();
    if (of_bytes != VERDICT_NONE && (event->operation == OP_COPY || event->operation == OP_MEMSET))
        add_verdict(entry, event->operation == OP_COPY ? "copy" : "fill", of_bytes,
                    explain_verdict(analysis, index));
    if (of_waiting != VERDICT_NONE)
        add_verdict(entry, event_is_explicit_wait(event) ? "wait" : "implicit wait", of_waiting,
                    explain_wait(analysis, index));
    return entry;
}

uint32_t html_verdicts_find(struct html_verdicts *verdicts, uint32_t event)
{
    struct analysis *analysis = verdicts->analysis;
    uint64_t of_waiting = wait_key(analysis, analysis_wait(analysis, event));
    uint64_t of_bytes = copy_key(analysis, analysis_copy(analysis, event));
    if (of_waiting == 0 && of_bytes == 0)
        return 0;
    uint64_t key = hash_pair(analysis_path_number(analysis, event), hash_pair(of_waiting, of_bytes));
    uint32_t number = map_get(&verdicts->numbers, key);
    if (number == 0) {
        number = (uint32_t)json_array_size(verdicts->entries);
        json_array_append_new(verdicts->entries, make_entry(analysis, event));
        map_put(&verdicts->numbers, key, number);
    }
    return number;
}
