#include "verifier/trial.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "run_protocol.h"
#include "support/path.h"
#include "verifier/tree.h"

enum {
    CONFIRMING_RUNS = 2
};

struct proceedings {
    struct trial *trial;
    struct reference *reference;
    struct runner *runner;
    struct workspace *workspace;
    struct error *error;
};

static bool run_patched(struct proceedings *proceedings, const struct case_reference *known, int seed,
                        struct observation *run)
{
    return workspace_use(proceedings->workspace, VARIANT_PATCHED, proceedings->error) &&
           runner_observe(proceedings->runner, &known->evidence.command, seed,
                          reference_limit_ns(proceedings->reference, known, seed), run, proceedings->error);
}

static bool judge(struct proceedings *proceedings, const struct case_reference *known, int seed,
                  const struct observation *run, const char **mismatch)
{
    bool is_plain = seed == NO_DELAYS;
    return judge_run(proceedings->runner, &known->evidence, is_plain ? STANDARD_PLAIN : STANDARD_DELAYED, run,
                     is_plain ? &proceedings->trial->caveats : NULL, mismatch, proceedings->error);
}

// A few runs of the original may agree by chance, so it is asked again before the patch is blamed.
static bool confirm(struct proceedings *proceedings, struct case_reference *known, int seed,
                    const struct observation *run, const char **mismatch)
{
    for (int i = 0; i < CONFIRMING_RUNS; i++) {
        reference_expect_runs(proceedings->reference, known, seed, 1);
        if (!reference_extend(proceedings->reference, known, seed, proceedings->error))
            return false;
        if (seed != NO_DELAYS && !known->takes_seed[seed]) {
            *mismatch = NULL;
            return true;
        }
    }
    return proceedings->workspace->request->check_command || judge(proceedings, known, seed, run, mismatch);
}

// These return false on an error. A mismatch sets the trial's failure.
static bool try_run(struct proceedings *proceedings, struct case_reference *known, int seed,
                    struct observation *run)
{
    struct trial *trial = proceedings->trial;
    const char *mismatch;
    if (!run_patched(proceedings, known, seed, run) || !judge(proceedings, known, seed, run, &mismatch) ||
        (mismatch && !confirm(proceedings, known, seed, run, &mismatch)))
        return false;
    trial->plain_run_count += seed == NO_DELAYS;
    trial->delayed_run_count += run->delays.delay_count > 0;
    trial->delay_count += run->delays.delay_count;
    if (mismatch)
        trial->failure = arena_format(&proceedings->workspace->arena, "%s`%s` %s",
                                      seed == NO_DELAYS ? "" : "with delays in the GPU's streams, ",
                                      known->evidence.command.shown, mismatch);
    return true;
}

static bool is_changed(const struct workspace *workspace, const struct product *product)
{
    return !products_include(&workspace->products[VARIANT_ORIGINAL], product);
}

// An empty file takes each one's place, so that a command such as `make run` does not build it again.
static bool hide_changed_products(struct workspace *workspace, bool hides, struct error *error)
{
    array_each (product, &workspace->products[VARIANT_PATCHED]) {
        if (!is_changed(workspace, product))
            continue;
        const char *path = path_join(&workspace->arena, workspace->tree, product->name);
        const char *hidden = arena_format(&workspace->arena, "%s.hidden", path);
        if (rename(hides ? path : hidden, hides ? hidden : path) != 0 && errno != ENOENT)
            return fail(error, "cannot rename %s: %s", path, strerror(errno));
        if (hides && !file_replace(path, "", 0, S_IRUSR | S_IWUSR, error))
            return false;
    }
    return true;
}

// A command may run its program through any launcher or script. If it passes without the patched files, it
// does not run them.
static bool check_that_patch_runs(struct proceedings *proceedings, const struct case_reference *known)
{
    struct workspace *workspace = proceedings->workspace;
    struct error *error = proceedings->error;
    struct observation run;
    const char *mismatch;
    if (!workspace_use(workspace, VARIANT_PATCHED, error) || !hide_changed_products(workspace, true, error) ||
        !run_patched(proceedings, known, NO_DELAYS, &run) ||
        !hide_changed_products(workspace, false, error) ||
        !judge_run(proceedings->runner, &known->evidence, STANDARD_PLAIN, &run, NULL, &mismatch, error))
        return false;
    return mismatch ||
           fail(
               error,
               "`%s` passes even without what the build made from the patched sources, so this check could "
               "not fail: give --run a command that runs the program in the scratch copy, by a relative path",
               known->evidence.command.shown);
}

static void add_caveat(struct proceedings *proceedings, const char *text)
{
    array_push(&proceedings->trial->caveats, (struct caveat){.key = hash_string(text), .text = text});
}

// Further commands may try the paths for bad input, on which there is nothing to fix.
static bool check_that_fixes_act(struct proceedings *proceedings, const struct case_reference *known,
                                 const struct observation *run)
{
    const char *command = known->evidence.command.shown;
    if (strstr(run->fixes_log, RUN_LINE_PREFIX RUN_LINE_TOTAL))
        return true;
    if (known != proceedings->reference->cases.items) {
        add_caveat(proceedings,
                   arena_format(&proceedings->workspace->arena, "no call of `%s` was changed", command));
        return true;
    }
    return fail(proceedings->error,
                "no call of `%s` was changed, so this check could not fail: record it again, and see what "
                "`cuadvise run` says of it",
                command);
}

// The first seed delays every stream, so its run shows whether the delays reach the patched program, and how
// many streams that has.
static bool try_first_seed(struct proceedings *proceedings, struct case_reference *known)
{
    struct observation run;
    if (!try_run(proceedings, known, 0, &run))
        return false;
    if (run.delays.delay_count == 0)
        add_caveat(
            proceedings,
            arena_format(
                &proceedings->workspace->arena,
                "NO delays were injected into the patched `%s`, so a missing wait may have gone unseen: %s",
                known->evidence.command.shown, delay_report_excuse(&run.delays)));
    return proceedings->trial->failure ||
           reference_cover_streams(proceedings->reference, known, run.delays.stream_count,
                                   proceedings->error);
}

static bool try_delays(struct proceedings *proceedings, struct case_reference *known)
{
    if (known->takes_seed[0] && !try_first_seed(proceedings, known))
        return false;
    for (int seed = 1; !proceedings->trial->failure && seed < known->tried_seed_count; seed++) {
        struct observation run;
        if (known->takes_seed[seed] && !try_run(proceedings, known, seed, &run))
            return false;
    }
    return true;
}

static bool try_case(struct proceedings *proceedings, struct case_reference *known)
{
    struct observation run;
    if (!try_run(proceedings, known, NO_DELAYS, &run))
        return false;
    if (proceedings->trial->failure)
        return true;
    bool could_fail = proceedings->workspace->request->unedited
                          ? check_that_fixes_act(proceedings, known, &run)
                          : check_that_patch_runs(proceedings, known);
    return could_fail && try_delays(proceedings, known);
}

static int by_length(const void *left, const void *right)
{
    return COMPARE(*(const int64_t *)left, *(const int64_t *)right);
}

static int64_t sort_for_median(int64_t *durations, size_t count)
{
    qsort(durations, count, sizeof *durations, by_length);
    return (durations[(count - 1) / 2] + durations[count / 2]) / 2;
}

// The two take turns at going first, so that a machine that warms up favours neither.
static bool time_pair(struct proceedings *proceedings, bool patched_first, int64_t *original_ns,
                      int64_t *saving_ns)
{
    struct case_reference *timed = proceedings->reference->cases.items;
    struct observation run;
    if ((patched_first && !try_run(proceedings, timed, NO_DELAYS, &run)) ||
        !reference_extend(proceedings->reference, timed, NO_DELAYS, proceedings->error))
        return false;
    *original_ns = array_last(&timed->evidence.plain)->process.duration_ns;
    if (!patched_first && !try_run(proceedings, timed, NO_DELAYS, &run))
        return false;
    *saving_ns = *original_ns - run.process.duration_ns;
    return true;
}

static bool measure(struct proceedings *proceedings)
{
    unsigned count = proceedings->workspace->request->timed_runs;
    int64_t *originals = arena_allocate(&proceedings->workspace->arena, count, sizeof *originals);
    int64_t *savings = arena_allocate(&proceedings->workspace->arena, count, sizeof *savings);
    for (unsigned i = 0; i < count && !proceedings->trial->failure; i++) {
        if (!time_pair(proceedings, i % 2 == 1, &originals[i], &savings[i]))
            return false;
    }
    struct measurement *measurement = &proceedings->trial->measurement;
    measurement->pair_count = count;
    measurement->original_ns = sort_for_median(originals, count);
    measurement->saving_ns = sort_for_median(savings, count);
    measurement->least_saving_ns = savings[0];
    measurement->most_saving_ns = savings[count - 1];
    return true;
}

static bool check_that_patch_is_built(const struct workspace *workspace, struct error *error)
{
    array_each (product, &workspace->products[VARIANT_PATCHED]) {
        if (is_changed(workspace, product))
            return true;
    }
    return fail(error,
                "`%s` makes the same program from the patched sources as from the original ones, so this "
                "check could not fail: give --build a command that compiles the patched files",
                workspace->request->build_command);
}

static bool build_patched(struct trial *trial, struct workspace *workspace, struct error *error)
{
    const char *failure;
    if (!workspace_build(workspace, &failure, error))
        return false;
    if (failure)
        trial->failure = arena_format(&workspace->arena, "the program does not build%s", failure);
    return failure || check_that_patch_is_built(workspace, error);
}

bool trial_hold(struct trial *trial, struct reference *reference, struct error *error)
{
    struct workspace *workspace = reference->runner.workspace;
    struct proceedings proceedings = {trial, reference, &reference->runner, workspace, error};
    *trial = (struct trial){0};
    countdown_start_stage(&workspace->countdown);
    reference_expect_trial(reference);
    if (workspace->request->build_command && !build_patched(trial, workspace, error))
        return false;
    array_each (known, &reference->cases) {
        if (!trial->failure && !try_case(&proceedings, known))
            return false;
    }
    return trial->failure || measure(&proceedings);
}
