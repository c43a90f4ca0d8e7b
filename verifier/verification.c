#include "verifier/verification.h"

#include <errno.h>
#include <string.h>

#include "advisor/diff.h"
#include "support/path.h"
#include "support/units.h"

struct verifier {
    struct verification *result;
    const struct verify_request *request;
    struct error *error;
    struct workspace workspace;
    struct baseline baseline;
    caveat_list caveats; // of the trial that passed last
    struct plan *whole_plan;
    bool *is_kept; // for each finding
    // Narrowing often arrives at a patch that has had its trial.
    struct map outcome_numbers;
    string_array outcomes;
};

bool plan_has_edit_for(const struct plan *plan, size_t finding)
{
    return plan->fixes[finding].state >= FIX_LIKELY && !plan->fixes[finding].made_by;
}

size_t plan_count_edits(const struct plan *plan)
{
    size_t count = 0;
    for (size_t i = 0; i < plan->analysis->findings.count; i++)
        count += plan_has_edit_for(plan, i);
    return count;
}

static struct plan *new_plan(const struct verify_request *request, const bool *is_wanted)
{
    struct plan_request narrowed = request->plan;
    struct plan *plan = allocate(1, sizeof *plan);
    narrowed.is_wanted = is_wanted;
    plan_make(plan, request->analysis, &narrowed);
    return plan;
}

static void delete_plan(struct plan *plan)
{
    if (plan)
        plan_free(plan);
    free(plan);
}

static void reject(struct verifier *verifier, const struct finding *finding, const char *action,
                   const char *reason)
{
    struct arena *arena = &verifier->result->arena;
    struct rejection rejection = {finding, action ? arena_string(arena, action) : NULL,
                                  arena_string(arena, reason)};
    array_push(&verifier->result->rejections, rejection);
}

static bool hold_trial(struct verifier *verifier, const char **failure)
{
    struct trial trial;
    bool was_held = trial_hold(&trial, &verifier->baseline, verifier->error);
    *failure = trial.failure;
    if (!was_held || trial.failure) {
        array_free(&trial.caveats);
        return was_held;
    }
    array_free(&verifier->caveats);
    verifier->caveats = trial.caveats;
    trial.caveats = (caveat_list){0};
    verifier->result->trial = trial;
    verifier->result->has_passed = true;
    return true;
}

static uint64_t key_of_patch(const struct verifier *verifier, const struct plan *plan)
{
    struct text diff = {0};
    diff_write(&diff, &plan->edits, verifier->workspace.root);
    uint64_t key = hash_string(text_string(&diff));
    text_free(&diff);
    return key;
}

// Takes the plan. If it passes a trial, it becomes the result.
static bool try_plan(struct verifier *verifier, struct plan *plan, const char **failure)
{
    struct workspace *workspace = &verifier->workspace;
    uint64_t key = key_of_patch(verifier, plan);
    uint32_t number = map_get(&verifier->outcome_numbers, key);
    bool is_new = number == 0 && plan->edits.count > 0;
    bool is_well = true;
    *failure = number > 0 ? verifier->outcomes.items[number - 1] : NULL;
    if (is_new) {
        workspace_tell(workspace, "trying %zu of %zu edit%s", plan_count_edits(plan),
                       plan_count_edits(verifier->whole_plan),
                       PLURAL(plan_count_edits(verifier->whole_plan)));
        is_well = workspace_renew(workspace, VARIANT_PATCHED, verifier->error) &&
                  workspace_apply_edits(workspace, &plan->edits, verifier->error) &&
                  hold_trial(verifier, failure);
        array_push(&verifier->outcomes, *failure);
        map_put(&verifier->outcome_numbers, key, (uint32_t)verifier->outcomes.count);
    }
    if (is_new && is_well && !*failure) {
        delete_plan(verifier->result->plan);
        verifier->result->plan = plan;
    } else if (plan != verifier->whole_plan) {
        delete_plan(plan);
    }
    return is_well;
}

// A finding that another's edit fixes goes with that one.
static void mark_kept(struct verifier *verifier, const uint32_t *findings, size_t count, bool is_kept)
{
    const struct analysis *analysis = verifier->request->analysis;
    for (size_t i = 0; i < count; i++) {
        for (size_t other = 0; other < analysis->findings.count; other++) {
            if (other == findings[i] ||
                verifier->whole_plan->fixes[other].made_by == &analysis->findings.items[findings[i]])
                verifier->is_kept[other] = is_kept;
        }
    }
}

static bool split(struct verifier *verifier, const uint32_t *findings, size_t count, const char *failure);

// Edits rely on each other, so each set is planned anew. It is tried with all that was kept before, which
// makes the last trial that passes one of the final patch.
static bool try_adding(struct verifier *verifier, const uint32_t *findings, size_t count)
{
    const char *failure;
    mark_kept(verifier, findings, count, true);
    if (!try_plan(verifier, new_plan(verifier->request, verifier->is_kept), &failure))
        return false;
    mark_kept(verifier, findings, count, !failure);
    return !failure || split(verifier, findings, count, failure);
}

static bool split(struct verifier *verifier, const uint32_t *findings, size_t count, const char *failure)
{
    if (count > 1)
        return try_adding(verifier, findings, count / 2) &&
               try_adding(verifier, findings + count / 2, count - count / 2);
    reject(verifier, &verifier->request->analysis->findings.items[findings[0]],
           verifier->whole_plan->fixes[findings[0]].action, failure);
    return true;
}

static void reject_stranded_edits(struct verifier *verifier, const id_array *findings)
{
    const struct plan *passed = verifier->result->plan;
    array_each (finding, findings) {
        if (verifier->is_kept[*finding] && (!passed || passed->fixes[*finding].state < FIX_LIKELY))
            reject(verifier, &verifier->request->analysis->findings.items[*finding],
                   verifier->whole_plan->fixes[*finding].action,
                   "it is possible, or pays, only with an edit that was dropped");
    }
}

static bool verify_plan(struct verifier *verifier)
{
    const struct analysis *analysis = verifier->request->analysis;
    const char *failure;
    if (!baseline_make(&verifier->baseline, &verifier->workspace, verifier->error) ||
        !try_plan(verifier, verifier->whole_plan, &failure))
        return false;
    if (!failure)
        return true;
    id_array findings = {0};
    for (uint32_t i = 0; i < analysis->findings.count; i++) {
        if (plan_has_edit_for(verifier->whole_plan, i))
            array_push(&findings, i);
    }
    verifier->is_kept = arena_allocate(&verifier->result->arena, analysis->findings.count, sizeof(bool));
    bool is_well = findings.count == 0 || split(verifier, findings.items, findings.count, failure);
    reject_stranded_edits(verifier, &findings);
    array_free(&findings);
    return is_well;
}

// The diff is applied first, so that one that does not fit costs no build.
static bool verify_own_diff(struct verifier *verifier)
{
    struct workspace *workspace = &verifier->workspace;
    struct error *error = verifier->error;
    const char *failure;
    if (!workspace_renew(workspace, VARIANT_PATCHED, error) ||
        !workspace_apply_diff(workspace, &verifier->result->own_diff, error) ||
        !baseline_make(&verifier->baseline, workspace, error))
        return false;
    workspace_tell(workspace, "trying %s", verifier->request->diff_path);
    if (!workspace_use(workspace, VARIANT_PATCHED, error) || !hold_trial(verifier, &failure))
        return false;
    if (failure)
        reject(verifier, NULL, NULL, failure);
    return true;
}

static bool find_root(struct verifier *verifier, const char **root)
{
    struct arena *arena = &verifier->result->arena;
    const char *chosen = verifier->request->root;
    *root = path_resolve(arena, arena_format(arena, "%s/.", chosen ? chosen : "."));
    if (!*root)
        return fail(verifier->error, "cannot use %s as the tree's root: %s; give --root a folder",
                    chosen ? chosen : "the current folder", strerror(errno));
    if (!verifier->whole_plan)
        return true;
    const char *needed = diff_root(arena, &verifier->whole_plan->edits, *root);
    if (chosen && !same_string(needed, *root))
        return fail(verifier->error, "some edited files lie outside --root %s: give it %s", chosen, needed);
    *root = needed;
    return true;
}

static void gather_caveats(struct verifier *verifier)
{
    struct verification *result = verifier->result;
    array_each (caveat, &verifier->caveats)
        array_push(&result->caveats, arena_string(&result->arena, caveat->text));
    array_each (caveat, &verifier->baseline.caveats)
        array_push(&result->caveats, arena_string(&result->arena, *caveat));
}

static bool verify_in_scratch(struct verifier *verifier)
{
    const char *root;
    if (!find_root(verifier, &root))
        return false;
    interruptions_hold();
    bool has_verdict = workspace_open(&verifier->workspace, verifier->request, root, verifier->error) &&
                       (verifier->whole_plan ? verify_plan(verifier) : verify_own_diff(verifier));
    gather_caveats(verifier);
    array_free(&verifier->caveats);
    array_free(&verifier->outcomes);
    map_free(&verifier->outcome_numbers);
    baseline_free(&verifier->baseline);
    workspace_close(&verifier->workspace);
    interruptions_release();
    return has_verdict;
}

bool verification_run(struct verification *verification, const struct verify_request *request,
                      struct error *error)
{
    struct verifier verifier = {.result = verification, .request = request, .error = error};
    *verification = (struct verification){0};
    if (request->diff_path) {
        if (!file_read(request->diff_path, &verification->own_diff))
            return fail(error, "cannot read %s: %s; give --diff an ordinary file", request->diff_path,
                        strerror(errno));
        if (verification->own_diff.count == 0)
            return fail(error, "%s is empty: give --diff a unified diff", request->diff_path);
        return verify_in_scratch(&verifier);
    }
    verifier.whole_plan = new_plan(request, request->plan.is_wanted);
    if (verifier.whole_plan->edits.count == 0) {
        verification->plan = verifier.whole_plan;
        return true;
    }
    bool has_verdict = verify_in_scratch(&verifier);
    if (verification->plan != verifier.whole_plan)
        delete_plan(verifier.whole_plan);
    return has_verdict;
}

void verification_free(struct verification *verification)
{
    delete_plan(verification->plan);
    text_free(&verification->own_diff);
    array_free(&verification->rejections);
    array_free(&verification->caveats);
    arena_free(&verification->arena);
}
