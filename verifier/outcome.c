#include "verifier/outcome.h"

#include "verifier/plans.h"

static const char one_input_caveat[] = "only one input was tried, so an edit that is wrong for another would "
                                       "pass: repeat --run for each kind of "
                                       "input, as in --run './app small.in' --run './app odd.in'";

// Without --run there is the recorded command.
static size_t count_inputs(const string_array *commands)
{
    size_t count = 0;
    array_each (command, commands) {
        const char *const *first = commands->items;
        while (!same_string(*first, *command))
            first++;
        count += first == command;
    }
    return GREATER(count, 1);
}

static void keep_trial(struct outcome *outcome, const struct trial *trial, const struct reference *reference)
{
    outcome->has_passed = true;
    outcome->trial = *trial;
    outcome->trial.caveats = (caveat_list){0};
    outcome->input_count = count_inputs(&reference->runner.workspace->request->run_commands);
    outcome->caveats.count = 0;
    if (outcome->input_count == 1)
        array_push(&outcome->caveats, one_input_caveat);
    array_each (caveat, &trial->caveats)
        array_push(&outcome->caveats, arena_string(&outcome->arena, caveat->text));
    array_each (caveat, &reference->caveats)
        array_push(&outcome->caveats, arena_string(&outcome->arena, *caveat));
}

bool outcome_hold_trial(struct outcome *outcome, struct reference *reference, const char **failure,
                        struct error *error)
{
    struct trial trial;
    bool was_held = trial_hold(&trial, reference, error);
    *failure = trial.failure;
    if (was_held && !trial.failure)
        keep_trial(outcome, &trial, reference);
    array_free(&trial.caveats);
    return was_held;
}

void outcome_reject(struct outcome *outcome, const struct finding *finding, const char *action,
                    const char *reason)
{
    struct arena *arena = &outcome->arena;
    struct rejection rejection = {finding, action ? arena_string(arena, action) : NULL,
                                  arena_string(arena, reason)};
    array_push(&outcome->rejections, rejection);
}

const int64_t *outcome_predicted_saving_ns(const struct outcome *outcome)
{
    if (outcome->unedited)
        return &outcome->unedited->saving_ns;
    return outcome->plan ? &outcome->plan->saving_ns : NULL;
}

void outcome_free(struct outcome *outcome)
{
    plan_delete(outcome->plan);
    text_free(&outcome->own_diff);
    array_free(&outcome->rejections);
    array_free(&outcome->caveats);
    arena_free(&outcome->arena);
}
