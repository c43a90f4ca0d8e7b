#include "verifier/verification.h"

#include <errno.h>
#include <string.h>

#include "advisor/edit/diff.h"
#include "support/path.h"
#include "verifier/narrowing.h"
#include "verifier/plans.h"

struct verifier {
    struct outcome *outcome;
    const struct verify_request *request;
    struct error *error;
    struct workspace workspace;
    struct reference reference;
    struct plan *whole_plan; // NULL for what is verified as a whole
};

static bool verify_plan(struct verifier *verifier)
{
    return reference_make(&verifier->reference, &verifier->workspace, verifier->error) &&
           narrow_plan(verifier->outcome, verifier->whole_plan, &verifier->reference, verifier->error);
}

// The diff is applied first, so that one that does not fit costs no build.
static bool verify_as_a_whole(struct verifier *verifier)
{
    const char *diff_path = verifier->request->diff_path;
    struct workspace *workspace = &verifier->workspace;
    struct error *error = verifier->error;
    const char *failure;
    if (!workspace_renew(workspace, VARIANT_PATCHED, error) ||
        (diff_path && !workspace_apply_diff(workspace, &verifier->outcome->own_diff, error)) ||
        !reference_make(&verifier->reference, workspace, error))
        return false;
    workspace_tell(workspace, "trying %s", diff_path ? diff_path : "the fixes of `cuadvise run`");
    if (!workspace_use(workspace, VARIANT_PATCHED, error) ||
        !outcome_hold_trial(verifier->outcome, &verifier->reference, &failure, error))
        return false;
    if (failure)
        outcome_reject(verifier->outcome, NULL, NULL, failure);
    return true;
}

static bool find_root(struct verifier *verifier, const char **root)
{
    struct arena *arena = &verifier->outcome->arena;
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

static bool verify_in_scratch(struct verifier *verifier)
{
    const char *root;
    if (!find_root(verifier, &root))
        return false;
    interruptions_hold();
    bool has_verdict = workspace_open(&verifier->workspace, verifier->request, root, verifier->error) &&
                       (verifier->whole_plan ? verify_plan(verifier) : verify_as_a_whole(verifier));
    reference_free(&verifier->reference);
    workspace_close(&verifier->workspace);
    interruptions_release();
    return has_verdict;
}

bool verification_run(struct outcome *outcome, const struct verify_request *request, struct error *error)
{
    struct verifier verifier = {.outcome = outcome, .request = request, .error = error};
    *outcome = (struct outcome){.unedited = request->unedited};
    if (request->unedited)
        return request->unedited->settings.count == 0 || verify_in_scratch(&verifier);
    if (request->diff_path) {
        if (!file_read(request->diff_path, &outcome->own_diff))
            return fail(error, "cannot read %s: %s; give --diff an ordinary file", request->diff_path,
                        strerror(errno));
        if (outcome->own_diff.count == 0)
            return fail(error, "%s is empty: give --diff a unified diff", request->diff_path);
        return verify_in_scratch(&verifier);
    }
    verifier.whole_plan = plan_new(request, request->plan.is_wanted);
    if (verifier.whole_plan->edits.count == 0) {
        outcome->plan = verifier.whole_plan;
        return true;
    }
    bool has_verdict = verify_in_scratch(&verifier);
    if (outcome->plan != verifier.whole_plan)
        plan_delete(verifier.whole_plan);
    return has_verdict;
}
