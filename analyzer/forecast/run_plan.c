#include "analyzer/forecast/run_plan.h"

#include "analyzer/forecast/run_changes.h"
#include "analyzer/model/places.h"
#include "support/memory.h"

static const struct frame *native_frame_of(const struct recording *recording, uint32_t stack)
{
    const struct frame *site = stack_site(recording, stack);
    if (site && !(site->flags & FRAME_SCRIPT))
        return site;
    for (size_t depth = stack_first_shown(recording, stack); depth < stack_depth(recording, stack); depth++) {
        if (!(stack_frame_at(recording, stack, depth)->flags & FRAME_SCRIPT))
            return stack_frame_at(recording, stack, depth);
    }
    return NULL;
}

static struct run_site *site_of(struct run_plan *plan, struct map *numbers, const struct recording *recording,
                                uint32_t stack)
{
    const struct frame *call = native_frame_of(recording, stack);
    const struct frame *shown = stack_site(recording, stack);
    if (!call || call->module == 0)
        return NULL;
    uint64_t key = hash_pair(call->module, call->offset);
    if (map_get(numbers, key) == 0) {
        array_push(&plan->sites, (struct run_site){0, call, shown});
        map_put(numbers, key, (uint32_t)plan->sites.count);
    }
    struct run_site *site = &plan->sites.items[map_get(numbers, key) - 1];
    // Many lines of a script come to one place in a library.
    if (frame_place_key(site->shown) != frame_place_key(shown))
        site->shown = call;
    return site;
}

static int compare_weights(const void *left, const void *right)
{
    int64_t first = ((const struct run_site *)left)->weight_ns;
    int64_t second = ((const struct run_site *)right)->weight_ns;
    return (first < second) - (first > second);
}

static void list_sites(struct run_plan *plan, const struct analysis *analysis, const uint8_t *fixes_by_event)
{
    const struct recording *recording = analysis->recording;
    struct map numbers = {0};
    uint32_t *stacks_sites = allocate(recording->stacks.count, sizeof *stacks_sites);
    for (uint32_t i = 0; i < recording->events.count; i++) {
        uint32_t stack = analysis_event(analysis, i)->stack;
        if (fixes_by_event[i] == 0)
            continue;
        const struct run_site *new_site =
            stacks_sites[stack] ? NULL : site_of(plan, &numbers, recording, stack);
        if (new_site)
            stacks_sites[stack] = (uint32_t)(new_site - plan->sites.items) + 1;
        if (stacks_sites[stack] == 0)
            continue;
        plan->sites.items[stacks_sites[stack] - 1].fixes |= fixes_by_event[i];
        plan->sites.items[stacks_sites[stack] - 1].weight_ns +=
            (int64_t)analysis_event(analysis, i)->duration_ns;
    }
    if (plan->sites.count > 0)
        qsort(plan->sites.items, plan->sites.count, sizeof *plan->sites.items, compare_weights);
    plan->sites.count = LESSER(plan->sites.count, MOST_RUN_SITES);
    free(stacks_sites);
    map_free(&numbers);
}

struct run_plan run_plan_make(const struct analysis *analysis, unsigned fixes)
{
    struct run_plan plan = {0};
    uint8_t *fixes_by_event = run_changes_find(analysis, fixes, &plan.changes);
    list_sites(&plan, analysis, fixes_by_event);
    free(fixes_by_event);
    return plan;
}

void run_plan_free(struct run_plan *plan)
{
    array_free(&plan->sites);
    array_free(&plan->changes);
}

int64_t run_plan_saving_ns(const struct run_plan *plan, const struct analysis *analysis)
{
    return analysis_saving_ns(analysis, &plan->changes);
}

int64_t run_saving_for_ns(const struct analysis *analysis, const bool *is_chosen)
{
    bool *is_concerned = allocate(analysis->recording->events.count, sizeof *is_concerned);
    for (size_t i = 0; i < analysis->findings.count; i++) {
        array_each (change, &analysis->findings.items[i].changes)
            is_concerned[change->event] |= is_chosen[i];
    }
    change_list changes = {0};
    free(run_changes_find(analysis, EVERY_FIX, &changes));
    size_t count = 0;
    array_each (change, &changes) {
        if (is_concerned[change->event])
            changes.items[count++] = *change;
    }
    changes.count = count;
    int64_t saving_ns = analysis_saving_ns(analysis, &changes);
    array_free(&changes);
    free(is_concerned);
    return saving_ns;
}
