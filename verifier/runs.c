#include "verifier/runs.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "delay_protocol.h"
#include "run_protocol.h"
#include "support/path.h"
#include "verifier/tree.h"

#define DELAY_REPORT "delays"
#define FIXES_LOG "fixes"

static const char *const stream_files[] = {[STANDARD_OUTPUT] = "stdout", [STANDARD_ERROR] = "stderr"};

size_t runner_output_count(const struct runner *runner)
{
    return FIRST_OUTPUT_FILE + runner->workspace->request->output_paths.count;
}

const char *runner_output_name(const struct runner *runner, size_t output)
{
    if (output >= FIRST_OUTPUT_FILE)
        return runner->workspace->request->output_paths.items[output - FIRST_OUTPUT_FILE];
    return output == STANDARD_OUTPUT ? "standard output" : "standard error";
}

static const char *output_path(struct runner *runner, size_t output)
{
    struct workspace *workspace = runner->workspace;
    if (output < FIRST_OUTPUT_FILE)
        return workspace_file(workspace, stream_files[output]);
    return path_join(&workspace->arena, workspace->folder,
                     workspace_map(workspace, runner_output_name(runner, output)));
}

// A file left by an earlier run would pass for this one's.
static bool remove_output_files(struct runner *runner, struct error *error)
{
    struct workspace *workspace = runner->workspace;
    for (size_t output = FIRST_OUTPUT_FILE; output < runner_output_count(runner); output++) {
        const char *path = output_path(runner, output);
        const char *folder = path_resolve(&workspace->arena, path_folder(&workspace->arena, path));
        if (!path_inside(workspace->tree,
                         folder ? path_join(&workspace->arena, folder, path_name(path)) : path))
            return fail(error,
                        "--output %s lies outside the tree that is copied, %s: have the program write it "
                        "there, or give --root",
                        runner_output_name(runner, output), workspace->root);
        if (unlink(path) != 0 && errno == EISDIR)
            return fail(error, "--output %s is a folder: name each file in it",
                        runner_output_name(runner, output));
    }
    return true;
}

static const struct text *read_output(struct runner *runner, const char *path)
{
    struct text contents = {0};
    if (!file_read(path, &contents)) {
        text_free(&contents);
        return NULL;
    }
    array_each (known, &runner->outputs) {
        if ((*known)->count == contents.count &&
            memcmp(text_string(*known), text_string(&contents), contents.count) == 0) {
            text_free(&contents);
            return *known;
        }
    }
    struct text *kept = allocate(1, sizeof *kept);
    *kept = contents;
    array_push(&runner->outputs, kept);
    return kept;
}

static struct delay_report read_delay_report(struct workspace *workspace)
{
    struct delay_report report = {0};
    struct text lines = {0};
    file_read(workspace_file(workspace, DELAY_REPORT), &lines);
    for (char *rest = lines.items; rest;) {
        const char *line = strsep(&rest, "\n");
        report.delay_count += same_string(line, DELAY_LINE_DELAY);
        report.stream_count += same_string(line, DELAY_LINE_STREAM);
        if (starts_with(line, DELAY_LINE_PROBLEM))
            report.problem = arena_string(&workspace->arena, line + strlen(DELAY_LINE_PROBLEM));
    }
    text_free(&lines);
    unlink(workspace_file(workspace, DELAY_REPORT));
    return report;
}

const char *delay_report_excuse(const struct delay_report *report)
{
    return report->problem ? report->problem
                           : "it gave no work to a GPU, or ran without the variable CUDA_INJECTION64_PATH "
                             "that verify sets";
}

static string_array usual_settings(const struct workspace *workspace)
{
    string_array settings = {0};
    array_each (setting, &workspace->settings)
        array_push(&settings, *setting);
    return settings;
}

// Loading a kernel at its first launch may wait for the GPU, which would hide a missing wait just before it.
static void add_delay_settings(struct workspace *workspace, string_array *settings, int seed)
{
    struct arena *arena = &workspace->arena;
    array_push(settings, arena_format(arena, "CUDA_INJECTION64_PATH=%s", workspace->request->delay_library));
    array_push(settings, arena_format(arena, DELAY_SEED_VARIABLE "=%d", seed));
    array_push(settings,
               arena_format(arena, DELAY_REPORT_VARIABLE "=%s", workspace_file(workspace, DELAY_REPORT)));
    if (!getenv("CUDA_MODULE_LOADING"))
        array_push(settings, "CUDA_MODULE_LOADING=EAGER");
}

static void add_fix_settings(struct workspace *workspace, string_array *settings)
{
    array_each (setting, &workspace->request->unedited->settings)
        array_push(settings, *setting);
    array_push(settings,
               arena_format(&workspace->arena, RUN_LOG_VARIABLE "=%s", workspace_file(workspace, FIXES_LOG)));
}

static const char *read_fixes_log(struct workspace *workspace)
{
    struct text lines = {0};
    file_read(workspace_file(workspace, FIXES_LOG), &lines);
    const char *log = arena_string(&workspace->arena, text_string(&lines));
    text_free(&lines);
    unlink(workspace_file(workspace, FIXES_LOG));
    return log;
}

static bool run_and_count(struct workspace *workspace, const struct process_request *run, enum step_kind kind,
                          struct process_result *result, struct error *error)
{
    struct text line = {0};
    countdown_announce(&workspace->countdown, &line);
    if (line.count > 0)
        workspace_tell(workspace, "%s", line.items);
    text_free(&line);
    if (!process_run(run, result, error))
        return false;
    countdown_note(&workspace->countdown, kind, run->command, result->duration_ns);
    return true;
}

enum step_kind runner_step_kind(int delay_seed)
{
    return delay_seed == NO_DELAYS ? STEP_PLAIN_RUN : STEP_DELAYED_RUN;
}

bool runner_observe(struct runner *runner, const struct run_command *command, int delay_seed,
                    int64_t limit_ns, struct observation *observation, struct error *error)
{
    struct workspace *workspace = runner->workspace;
    struct process_request run = {
        .command = command->text,
        .folder = command->folder,
        .settings = usual_settings(workspace),
        .input = workspace->request->input_path,
        .output = output_path(runner, STANDARD_OUTPUT),
        .errors = output_path(runner, STANDARD_ERROR),
        .limit_ns = limit_ns,
    };
    if (delay_seed != NO_DELAYS)
        add_delay_settings(workspace, &run.settings, delay_seed);
    if (workspace->request->unedited && workspace->in_use == VARIANT_PATCHED)
        add_fix_settings(workspace, &run.settings);
    bool ran = remove_output_files(runner, error) &&
               run_and_count(workspace, &run, runner_step_kind(delay_seed), &observation->process, error);
    array_free(&run.settings);
    if (!ran)
        return false;
    observation->delays = read_delay_report(workspace);
    observation->fixes_log = read_fixes_log(workspace);
    observation->outputs =
        arena_allocate(&workspace->arena, runner_output_count(runner), sizeof(struct text *));
    for (size_t output = 0; !observation->process.timed_out && output < runner_output_count(runner); output++)
        observation->outputs[output] = read_output(runner, output_path(runner, output));
    return true;
}

static bool write_outputs(struct runner *runner, const struct observation *observation, const char *folder,
                          struct error *error)
{
    tree_remove(folder);
    mkdir(folder, S_IRWXU);
    for (size_t output = 0; output < runner_output_count(runner); output++) {
        const struct text *contents = observation->outputs[output];
        const char *name = path_name(output_path(runner, output));
        const char *path = path_join(&runner->workspace->arena, folder, name);
        if (contents && path_is_file(path))
            return fail(error,
                        "--check gets the outputs in one folder, and two are named %s: give --output only "
                        "one of them",
                        name);
        if (contents && !file_replace(path, text_string(contents), contents->count, S_IRUSR | S_IWUSR, error))
            return false;
    }
    return true;
}

bool runner_check(struct runner *runner, const struct run_command *command,
                  const struct observation *expected, const struct observation *actual, const char **failure,
                  struct error *error)
{
    struct workspace *workspace = runner->workspace;
    struct arena *arena = &workspace->arena;
    const char *expected_folder = workspace_file(workspace, "expected");
    const char *actual_folder = workspace_file(workspace, "actual");
    struct process_request check = {
        .command = workspace->request->check_command,
        .folder = workspace->folder,
        .settings = usual_settings(workspace),
        .input = path_join(arena, actual_folder, stream_files[STANDARD_OUTPUT]),
        .output = workspace_file(workspace, "check.log"),
    };
    array_push(&check.settings, arena_format(arena, "CUADVISE_EXPECTED=%s", expected_folder));
    array_push(&check.settings, arena_format(arena, "CUADVISE_ACTUAL=%s", actual_folder));
    array_push(&check.settings, arena_format(arena, "CUADVISE_RUN=%s", command->shown));
    struct process_result result;
    bool ran = write_outputs(runner, expected, expected_folder, error) &&
               write_outputs(runner, actual, actual_folder, error) && process_run(&check, &result, error);
    array_free(&check.settings);
    if (ran)
        countdown_note(&workspace->countdown, STEP_CHECK, check.command, result.duration_ns);
    struct text log = {0};
    file_read(check.output, &log);
    *failure = ran && result.status != 0 ? quote_last_lines(arena, &log) : NULL;
    text_free(&log);
    return ran;
}

void runner_free(struct runner *runner)
{
    array_each (output, &runner->outputs) {
        text_free(*output);
        free(*output);
    }
    array_free(&runner->outputs);
}
