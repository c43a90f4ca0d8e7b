#include "verifier/narrowing.h"

#include "advisor/edit/diff.h"
#include "support/map.h"
#include "support/units.h"
#include "verifier/plans.h"

struct tried_patch {
    uint64_t key;
    const char *failure; // or NULL
};

struct search {
    struct outcome *outcome;
    struct reference *reference;
    struct workspace *workspace;
    struct error *error;
    struct plan *whole_plan;
    bool *is_kept; // for each finding
    ARRAY(struct tried_patch) tried;
};

static uint64_t key_of_patch(const struct search *search, const struct plan *plan)
{
    struct text diff = {0};
    diff_write(&diff, &plan->edits, search->workspace->root);
    uint64_t key = hash_string(text_string(&diff));
    text_free(&diff);
    return key;
}

// The search often arrives at a patch that has had its trial.
static const struct tried_patch *find_tried(const struct search *search, uint64_t key)
{
    array_each (tried, &search->tried) {
        if (tried->key == key)
            return tried;
    }
    return NULL;
}

// Takes the plan, unless it is the whole one and fails. If it passes a trial, it becomes the outcome's.
static bool try_plan(struct search *search, struct plan *plan, const char **failure)
{
    struct workspace *workspace = search->workspace;
    uint64_t key = key_of_patch(search, plan);
    const struct tried_patch *tried = find_tried(search, key);
    bool is_new = !tried && plan->edits.count > 0;
    bool is_well = true;
    *failure = tried ? tried->failure : NULL;
    if (is_new) {
        workspace_tell(workspace, "trying %zu of %zu edit%s", plan_count_edits(plan),
                       plan_count_edits(search->whole_plan), PLURAL(plan_count_edits(search->whole_plan)));
        is_well = workspace_renew(workspace, VARIANT_PATCHED, search->error) &&
                  workspace_apply_edits(workspace, &plan->edits, search->error) &&
                  outcome_hold_trial(search->outcome, search->reference, failure, search->error);
        array_push(&search->tried, (struct tried_patch){key, *failure});
    }
    if (is_new && is_well && !*failure) {
        plan_delete(search->outcome->plan);
        search->outcome->plan = plan;
    } else if (plan != search->whole_plan) {
        plan_delete(plan);
    }
    return is_well;
}

// A finding that another's edit fixes goes with that one.
static void mark_kept(struct search *search, const uint32_t *findings, size_t count, bool is_kept)
{
    const struct analysis *analysis = search->whole_plan->analysis;
    for (size_t i = 0; i < count; i++) {
        for (size_t other = 0; other < analysis->findings.count; other++) {
            if (other == findings[i] ||
                search->whole_plan->fixes[other].made_by == &analysis->findings.items[findings[i]])
                search->is_kept[other] = is_kept;
        }
    }
}

static bool split(struct search *search, const uint32_t *findings, size_t count, const char *failure);

// Edits rely on each other, so each set is planned anew. It is tried with all that was kept before, which
// makes the last trial that passes one of the final patch.
static bool try_adding(struct search *search, const uint32_t *findings, size_t count)
{
    const char *failure;
    mark_kept(search, findings, count, true);
    if (!try_plan(search, plan_new(search->workspace->request, search->is_kept), &failure))
        return false;
    mark_kept(search, findings, count, !failure);
    return !failure || split(search, findings, count, failure);
}

static bool split(struct search *search, const uint32_t *findings, size_t count, const char *failure)
{
    if (count > 1)
        return try_adding(search, findings, count / 2) &&
               try_adding(search, findings + count / 2, count - count / 2);
    outcome_reject(search->outcome, &search->whole_plan->analysis->findings.items[findings[0]],
                   search->whole_plan->fixes[findings[0]].action, failure);
    return true;
}

static void reject_stranded_edits(struct search *search, const id_array *findings)
{
    const struct plan *passed = search->outcome->plan;
    array_each (finding, findings) {
        if (search->is_kept[*finding] && (!passed || passed->fixes[*finding].state < FIX_LIKELY))
            outcome_reject(search->outcome, &search->whole_plan->analysis->findings.items[*finding],
                           search->whole_plan->fixes[*finding].action,
                           "it is possible, or pays, only with an edit that was dropped");
    }
}

static bool drop_guilty_edits(struct search *search, const char *failure)
{
    size_t finding_count = search->whole_plan->analysis->findings.count;
    id_array findings = {0};
    for (uint32_t i = 0; i < finding_count; i++) {
        if (plan_has_edit_for(search->whole_plan, i))
            array_push(&findings, i);
    }
    if (findings.count == 0)
        return fail(search->error, "the patch fails, and has no edit that could be dropped: %s", failure);
    if (findings.count > 1) // each set that fails is tried in two halves
        workspace_tell(search->workspace,
                       "the patch failed: finding the edits at fault takes up to %zu more trials",
                       2 * (findings.count - 1));
    search->is_kept = arena_allocate(&search->workspace->arena, finding_count, sizeof *search->is_kept);
    bool is_well = split(search, findings.items, findings.count, failure);
    reject_stranded_edits(search, &findings);
    array_free(&findings);
    return is_well;
}

bool narrow_plan(struct outcome *outcome, struct plan *whole_plan, struct reference *reference,
                 struct error *error)
{
    struct search search = {outcome, reference, reference->runner.workspace, error, whole_plan};
    const char *failure;
    bool is_well =
        try_plan(&search, whole_plan, &failure) && (!failure || drop_guilty_edits(&search, failure));
    array_free(&search.tried);
    return is_well;
}
