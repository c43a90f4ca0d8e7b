#include "verifier/reference.h"

#include "support/path.h"
#include "verifier/commands.h"

#define SECONDS(count) ((count)*1000000000LL)

enum {
    FIRST_PLAIN_RUNS = 3,
    HANG_FACTOR = 10,
    HANG_MARGIN_SECONDS = 10,
    DELAYED_HANG_MARGIN_SECONDS = 60, // loading all kernels of a large library takes its time
    FIRST_SHELL_STATUS = 126,         // from here on: cannot be run, not found, ended by a signal
};

static int64_t longest_ns(const observation_list *runs)
{
    int64_t longest = 0;
    array_each (run, runs)
        longest = GREATER(longest, run->process.duration_ns);
    return longest;
}

int64_t reference_limit_ns(const struct reference *reference, const struct case_reference *known,
                           int delay_seed)
{
    const struct evidence *evidence = &known->evidence;
    int64_t chosen_ns = reference->runner.workspace->request->timeout_ns;
    if (chosen_ns > 0 || evidence->plain.count == 0)
        return chosen_ns;
    if (delay_seed == NO_DELAYS)
        return HANG_FACTOR * longest_ns(&evidence->plain) + SECONDS(HANG_MARGIN_SECONDS);
    return HANG_FACTOR * GREATER(longest_ns(&evidence->plain), longest_ns(&evidence->delayed)) +
           SECONDS(DELAYED_HANG_MARGIN_SECONDS);
}

// Two programs that both stop at once for want of a GPU agree, and prove nothing. Further commands may try
// the paths for bad input.
static bool is_usable_status(const struct reference *reference, const struct case_reference *known,
                             int status)
{
    if (known->evidence.plain.count > 0)
        return status == known->evidence.plain.items[0].process.status;
    if (known != reference->cases.items)
        return status < FIRST_SHELL_STATUS;
    return status == 0 ||
           (status == reference->runner.workspace->request->noted.exit_status && status < FIRST_SHELL_STATUS);
}

static bool take_plain_run(struct reference *reference, struct case_reference *known,
                           const struct observation *run, struct error *error)
{
    struct evidence *evidence = &known->evidence;
    struct workspace *workspace = reference->runner.workspace;
    if (run->process.timed_out || !is_usable_status(reference, known, run->process.status))
        return fail(error,
                    "the original has to run well%s in a copy of %s, which takes a GPU, and a --root that "
                    "holds the files that it names by relative paths; but `%s` %s",
                    evidence->plain.count > 0 ? " each time" : "", workspace->root, evidence->command.shown,
                    describe_end(&workspace->arena, run));
    array_push(&evidence->plain, *run);
    const char *failure = NULL;
    if (workspace->request->check_command &&
        !runner_check(&reference->runner, &evidence->command, evidence->plain.items, run, &failure, error))
        return false;
    return !failure || fail(error, "the original has to pass --check, but `%s` fails it%s",
                            evidence->command.shown, failure);
}

static void add_caveat(struct reference *reference, const char *caveat)
{
    array_each (known, &reference->caveats) {
        if (same_string(*known, caveat))
            return;
    }
    array_push(&reference->caveats, caveat);
}

// What the delays change in the original is not the patch's doing.
static bool take_delayed_run(struct reference *reference, struct case_reference *known, int seed,
                             const struct observation *run, struct error *error)
{
    struct evidence *evidence = &known->evidence;
    struct workspace *workspace = reference->runner.workspace;
    const char *mismatch;
    if (!judge_run(&reference->runner, evidence, STANDARD_DELAYED, run, NULL, &mismatch, error))
        return false;
    bool ended_well = !run->process.timed_out && is_usable_status(reference, known, run->process.status);
    known->takes_seed[seed] = ended_well && !(mismatch && workspace->request->check_command);
    if (known->takes_seed[seed])
        array_push(&evidence->delayed, *run);
    if (mismatch)
        add_caveat(
            reference,
            arena_format(
                &workspace->arena,
                "the original depends on timing, or has a race of its own, so %s: with delays, `%s` %s",
                known->takes_seed[seed] ? "delayed runs were compared only in the rest"
                                        : "some delayed runs were left out",
                evidence->command.shown, mismatch));
    return true;
}

bool reference_extend(struct reference *reference, struct case_reference *known, int delay_seed,
                      struct error *error)
{
    struct observation run;
    if (!workspace_use(reference->runner.workspace, VARIANT_ORIGINAL, error) ||
        !runner_observe(&reference->runner, &known->evidence.command, delay_seed,
                        reference_limit_ns(reference, known, delay_seed), &run, error))
        return false;
    return delay_seed == NO_DELAYS ? take_plain_run(reference, known, &run, error)
                                   : take_delayed_run(reference, known, delay_seed, &run, error);
}

static void note_lack_of_delays(struct reference *reference, struct case_reference *known, const char *reason)
{
    known->takes_seed[0] = false;
    add_caveat(reference,
               arena_format(&reference->runner.workspace->arena,
                            "NO delays were injected into `%s`, so a missing wait may have gone unseen: %s",
                            known->evidence.command.shown, reason));
}

void reference_expect_runs(struct reference *reference, const struct case_reference *known, int delay_seed,
                           size_t count)
{
    countdown_expect(&reference->runner.workspace->countdown, runner_step_kind(delay_seed),
                     known->evidence.command.text, count);
}

// Until the original has had its first delays, it is taken to bear them.
static size_t count_delayed_runs(const struct verify_request *request, const struct case_reference *known)
{
    size_t count = known->tried_seed_count == 0 && path_is_file(request->delay_library);
    for (int seed = 0; seed < known->tried_seed_count; seed++)
        count += known->takes_seed[seed];
    return count;
}

// A build is followed by a run without its products, which has to fail.
void reference_expect_trial(struct reference *reference)
{
    struct workspace *workspace = reference->runner.workspace;
    const struct verify_request *request = workspace->request;
    if (request->build_command)
        countdown_expect(&workspace->countdown, STEP_BUILD, request->build_command, 1);
    array_each (known, &reference->cases) {
        size_t timed_count = known == reference->cases.items ? 2 * request->timed_runs : 0;
        reference_expect_runs(reference, known, NO_DELAYS, (request->build_command ? 2 : 1) + timed_count);
        reference_expect_runs(reference, known, 0, count_delayed_runs(request, known));
    }
}

static void expect_study_and_trial(struct reference *reference)
{
    struct workspace *workspace = reference->runner.workspace;
    countdown_start_stage(&workspace->countdown);
    array_each (known, &reference->cases) {
        reference_expect_runs(reference, known, NO_DELAYS, FIRST_PLAIN_RUNS);
        reference_expect_runs(reference, known, 0, count_delayed_runs(workspace->request, known));
    }
    reference_expect_trial(reference);
}

static int seed_count_for(size_t stream_count)
{
    int count = 1;
    for (size_t told_apart = 1; told_apart < stream_count && count < MOST_DELAY_SEEDS; told_apart *= 2)
        count += 2;
    return count;
}

bool reference_cover_streams(struct reference *reference, struct case_reference *known, size_t stream_count,
                             struct error *error)
{
    // The first seed is expected from the start. Each further one is a run of each program.
    for (int seed = GREATER(known->tried_seed_count, 1); seed < seed_count_for(stream_count); seed++)
        reference_expect_runs(reference, known, seed, 2);
    while (known->tried_seed_count < seed_count_for(stream_count)) {
        if (!reference_extend(reference, known, known->tried_seed_count++, error))
            return false;
    }
    return true;
}

static bool try_delays(struct reference *reference, struct case_reference *known, struct error *error)
{
    if (!path_is_file(reference->runner.workspace->request->delay_library)) {
        note_lack_of_delays(reference, known, "this cuadvise was built without the CUDA Toolkit");
        return true;
    }
    if (!reference_cover_streams(reference, known, 1, error))
        return false;
    if (!known->takes_seed[0]) {
        note_lack_of_delays(reference, known, "the original does not run well with them");
        return true;
    }
    struct delay_report report = known->evidence.delayed.items[0].delays;
    if (report.delay_count == 0) {
        note_lack_of_delays(reference, known, delay_report_excuse(&report));
        return true;
    }
    if (report.problem)
        add_caveat(reference, arena_format(&reference->runner.workspace->arena,
                                           "some work was not delayed: %s", report.problem));
    return reference_cover_streams(reference, known, report.stream_count, error);
}

static bool study(struct reference *reference, struct case_reference *known, struct error *error)
{
    workspace_tell(reference->runner.workspace, "running the original: %s", known->evidence.command.shown);
    for (int i = 0; i < FIRST_PLAIN_RUNS; i++) {
        if (!reference_extend(reference, known, NO_DELAYS, error))
            return false;
    }
    return try_delays(reference, known, error);
}

static bool is_ever_written(const struct reference *reference, size_t output, size_t least_bytes)
{
    array_each (known, &reference->cases) {
        const struct text *contents = known->evidence.plain.items[0].outputs[output];
        if (contents && contents->count >= least_bytes)
            return true;
    }
    return false;
}

static bool check_outputs(struct reference *reference, struct error *error)
{
    bool has_output = reference->runner.workspace->request->check_command;
    for (size_t output = 0; output < runner_output_count(&reference->runner); output++) {
        if (!is_ever_written(reference, output, 0))
            return fail(error,
                        "the original does not write %s: give --output the path from the current folder",
                        runner_output_name(&reference->runner, output));
        has_output = has_output || is_ever_written(reference, output, 1);
    }
    if (!has_output)
        add_caveat(
            reference,
            "the program prints nothing, so ONLY its exit status was compared: name its files with --output");
    return true;
}

static bool build_original(struct workspace *workspace, struct error *error)
{
    const char *command = workspace->request->build_command;
    const char *failure;
    if (!command)
        return workspace_renew(workspace, VARIANT_ORIGINAL, error);
    workspace_tell(workspace, "building the original: %s", command);
    if (!workspace_renew(workspace, VARIANT_ORIGINAL, error) || !workspace_build(workspace, &failure, error))
        return false;
    if (failure)
        return fail(error,
                    "the original does not build in a copy of %s. --build has to configure too, where the "
                    "build needs that, and --root has to hold all that it reads:%s",
                    workspace->root, failure);
    if (workspace->products[VARIANT_ORIGINAL].count == 0)
        return fail(error,
                    "`%s` made no program or library in the scratch copy: give --build a command that does, "
                    "inside the tree",
                    command);
    return true;
}

bool reference_make(struct reference *reference, struct workspace *workspace, struct error *error)
{
    *reference = (struct reference){.runner.workspace = workspace};
    command_list commands = {0};
    bool is_well = commands_find(workspace, &commands, error) && build_original(workspace, error);
    array_each (command, &commands)
        array_push(&reference->cases, (struct case_reference){.evidence.command = *command});
    array_free(&commands);
    expect_study_and_trial(reference);
    array_each (known, &reference->cases)
        is_well = is_well && study(reference, known, error);
    return is_well && check_outputs(reference, error);
}

void reference_free(struct reference *reference)
{
    array_each (known, &reference->cases) {
        array_free(&known->evidence.plain);
        array_free(&known->evidence.delayed);
    }
    array_free(&reference->cases);
    array_free(&reference->caveats);
    runner_free(&reference->runner);
}
