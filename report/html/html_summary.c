#include "report/html/html_summary.h"

#include "advisor/edit/diff.h"
#include "analyzer/model/places.h"
#include "analyzer/questions/overview.h"
#include "report/analysis/job_report.h"
#include "report/analysis/package_lines.h"
#include "report/common/code_change.h"
#include "report/common/not_judged.h"
#include "report/common/ranges.h"
#include "report/html/html_loop.h"
#include "support/path.h"
#include "support/words.h"

enum {
    CONTEXT_LINES = 2 // on each side of a finding's line
};

static json_t *json_line(uint32_t number, const char *text, bool is_site)
{
    return json_pack("{sI so sb}", "number", (json_int_t)number, "text", json_text(text), "isSite", is_site);
}

// Without the file as it was recorded, there is only the line that the recording keeps.
static json_t *json_source(struct analysis *analysis, const struct sources *sources, const struct frame *site)
{
    json_t *lines = json_array();
    if (!site || site->line == 0)
        return lines;
    const struct source *source = sources->by_recorded_file ? sources->by_recorded_file[site->file] : NULL;
    if (!source || source->has_changed || site->line > source->line_starts.count) {
        const char *text = analysis->recording->names.items[site->source];
        if (text[0] != '\0')
            json_array_append_new(lines, json_line(site->line, text, true));
        return lines;
    }
    uint32_t first = site->line > CONTEXT_LINES ? site->line - CONTEXT_LINES : 1;
    uint32_t last = LESSER(site->line + CONTEXT_LINES, (uint32_t)source->line_starts.count);
    for (uint32_t line = first; line <= last; line++) {
        const char *text = source_slice(&analysis->arena, source, source_line_start(source, line),
                                        source_line_start(source, line + 1));
        json_array_append_new(lines, json_line(line, text, line == site->line));
    }
    return lines;
}

static json_t *json_stack(struct analysis *analysis, uint32_t stack)
{
    const struct recording *recording = analysis->recording;
    json_t *frames = json_array();
    for (size_t depth = stack_first_shown(recording, stack); depth < stack_depth(recording, stack); depth++) {
        const struct frame *frame = stack_frame_at(recording, stack, depth);
        const char *place = frame->line > 0 ? frame_place(&analysis->arena, recording, frame)
                                            : path_name(recording->names.items[frame->module]);
        json_array_append_new(frames, json_pack("{so so sb sb}", "name",
                                                json_text(recording->names.items[frame->function]), "place",
                                                json_text(place), "isInlined", frame->flags & FRAME_INLINED,
                                                "isUsers", stack_frame_is_users(recording, stack, depth)));
    }
    return frames;
}

// The user's files on a stack, which are what --file goes by. One may come twice.
static json_t *json_files(const struct recording *recording, uint32_t stack)
{
    json_t *files = json_array();
    for (size_t depth = 0; depth < stack_depth(recording, stack); depth++) {
        if (stack_frame_is_users(recording, stack, depth))
            json_array_append_new(
                files, json_text(shown_path(recording, stack_frame_at(recording, stack, depth)->file)));
    }
    return files;
}

static void set_text(json_t *object, const char *key, const char *text)
{
    json_object_set_new(object, key, json_text(text));
}

static void set_number(json_t *object, const char *key, int64_t number)
{
    json_object_set_new(object, key, json_integer(number));
}

static json_t *json_fix(struct analysis *analysis, const struct finding *finding, const struct fix *fix)
{
    json_t *object = json_object();
    bool is_made = fix->state >= FIX_LIKELY;
    set_text(object, "tier", !is_made ? NULL : fix->state == FIX_SAFE ? "safe" : "likely");
    set_text(object, "action", fix->action);
    set_text(object, "reason", fix->reason);
    set_text(object, "assumption", fix->state == FIX_SAFE ? NULL : fix->assumption);
    set_text(object, "madeBy", fix->made_by ? fix->made_by->id : NULL);
    set_text(object, "heldBackReason", fix->held_back_reason);
    set_text(object, "example", is_made ? NULL : native_example(&analysis->arena, analysis, finding));
    json_object_set_new(object, "codeChange", json_code_change(finding->framework_row));
    json_object_set_new(object, "isHeldBack", json_boolean(fix->state == FIX_HELD_BACK));
    return object;
}

static void add_calls(json_t *object, struct analysis *analysis, const struct call_path *path)
{
    const struct recording *recording = analysis->recording;
    int64_t total_ns = 0;
    int64_t blocked_ns = 0;
    for (size_t i = 0; i < path->count; i++) {
        total_ns += (int64_t)analysis_event(analysis, path->events[i])->duration_ns;
        blocked_ns += analysis_timing(analysis, path->events[i]).blocked_ns;
    }
    const struct frame *package_frame = stack_package_frame(recording, path->stack);
    if (package_frame)
        set_text(object, "packagePlace", describe_package_line(&analysis->arena, recording, package_frame));
    set_text(object, "api", recording->names.items[path->name]);
    set_text(object, "libraryCall", stack_library_call(&analysis->arena, recording, path->stack));
    set_text(object, "callers", stack_callers(&analysis->arena, recording, path->stack));
    set_number(object, "calls", (int64_t)path->count);
    set_number(object, "timeNs", total_ns);
    set_number(object, "blockedNs", blocked_ns);
    json_object_set_new(object, "stack", json_stack(analysis, path->stack));
}

static json_t *json_finding(struct analysis *analysis, const struct group_patches *patches, size_t index)
{
    const struct finding *finding = &analysis->findings.items[index];
    struct frame shown = {0};
    const struct frame *site = finding_site(analysis, finding, &shown);
    json_t *object = json_object();
    set_text(object, "place", frame_place(&analysis->arena, analysis->recording, site));
    json_object_set_new(object, "isOfLoop", json_boolean(finding->loop));
    json_object_set_new(object, "loop", html_loop(analysis, finding));
    set_text(object, "id", finding->id);
    set_text(object, "kind", finding->detector->kind);
    set_text(object, "title", finding->detector->title);
    set_text(object, "evidence", finding->evidence);
    set_text(object, "spread", describe_spread(analysis, finding->path));
    set_text(object, "advice", finding->advice);
    set_number(object, "savingNs", finding->saving_ns);
    set_number(object, "mostSavingNs", finding->most_saving_ns);
    set_text(object, "range",
             describe_range(&analysis->arena, range_of_findings(analysis, finding, 1, finding->saving_ns)));
    set_number(object, "unknownCalls", (int64_t)finding->unknown_calls);
    json_object_set_new(object, "hasChanges", json_boolean(finding->changes.count > 0));
    json_object_set_new(object, "files", json_files(analysis->recording, finding->path->stack));
    json_object_set_new(object, "isRough", json_boolean(finding->is_rough));
    if (finding->related.role && finding->related.event != NO_EVENT) {
        set_text(object, "relatedRole", finding->related.role);
        set_text(object, "relatedPlace",
                 event_place(&analysis->arena, analysis->recording, finding->related.event));
    }
    add_calls(object, analysis, finding->path);
    json_object_set_new(object, "source", json_source(analysis, &patches->plan.sources, site));
    json_object_set_new(object, "fix", json_fix(analysis, finding, &patches->fixes[index]));
    return object;
}

static json_t *json_patch(struct arena *arena, const struct group_patch *patch)
{
    if (patch->edits.count == 0)
        return json_null();
    const char *resolved = path_resolve(arena, ".");
    const char *current = resolved ? resolved : "/";
    const char *root = diff_root(arena, &patch->edits, current);
    struct text diff = {0};
    diff_write(&diff, &patch->edits, root);
    json_t *text = json_text(text_string(&diff));
    bool is_latin_1 = json_string_length(text) != diff.count;
    json_t *object = json_pack("{so sb so sb sI}", "diff", text, "isLatin1", is_latin_1, "root",
                               json_text(same_string(root, current) ? NULL : root), "isLikely",
                               patch->is_likely, "savingNs", (json_int_t)patch->saving_ns);
    text_free(&diff);
    return object;
}

static json_t *json_groups(struct analysis *analysis, const struct group_patches *patches)
{
    json_t *groups = json_array();
    for (size_t index = 0; index < analysis->groups.count; index++) {
        const struct finding_group *group = &analysis->groups.items[index];
        json_t *findings = json_array();
        for (size_t i = group->first; i < group->first + group->count; i++)
            json_array_append_new(findings, json_finding(analysis, patches, i));
        json_array_append_new(groups, json_pack("{sI sI so so}", "savingNs", (json_int_t)group->saving_ns,
                                                "mostSavingNs", (json_int_t)group->most_saving_ns, "findings",
                                                findings, "patch",
                                                json_patch(&analysis->arena, &patches->of_group[index])));
    }
    return groups;
}

static void add_overview(json_t *summary, struct analysis *analysis, const struct report_options *options)
{
    const char *recording_option = options->recording_option;
    struct overview overview = *options->overview;
    json_t *limits = json_array();
    json_t *hints = json_array();
    for (const struct limit_share *share = overview.shares; share < overview.shares + LIMIT_COUNT; share++)
        json_array_append_new(limits,
                              json_pack("{ss ss sI}", "name", run_limit_name(share->limit), "title",
                                        run_limit_title(share->limit), "timeNs", (json_int_t)share->time_ns));
    for (const struct hint *hint = overview.hints; hint < overview.hints + overview.hint_count; hint++) {
        const char *command = arena_format(
            &analysis->arena, "cuadvise %s%s%s%s", hint->command, recording_option, hint->argument ? " " : "",
            hint->argument ? quote_word(&analysis->arena, hint->argument) : "");
        json_array_append_new(
            hints, json_pack("{so so}", "text", json_text(hint->text), "command", json_text(command)));
    }
    set_text(summary, "sharing", describe_sharing(analysis, &overview));
    set_text(summary, "balance", describe_balance(analysis));
    set_text(summary, "criticalRank", describe_critical_rank(analysis, &overview));
    json_object_set_new(summary, "limits", limits);
    json_object_set_new(summary, "hints", hints);
}

static json_t *json_omissions(const struct analysis *analysis)
{
    json_t *list = json_array();
    array_each (omission, &analysis->omissions)
        json_array_append_new(list, json_pack("{ss so}", "label",
                                              omission_hides_something(omission) ? "Not judged" : "Warning",
                                              "text", json_text(omission->text)));
    return list;
}

static json_t *json_narrowing(const struct left_out *left_out, const struct narrowing *narrowing)
{
    json_t *object = json_object();
    set_text(object, "options", narrowing->options);
    set_number(object, "filtered", (int64_t)left_out->filtered);
    set_number(object, "inBaseline", (int64_t)left_out->in_baseline);
    set_number(object, "intended", (int64_t)left_out->intended);
    set_number(object, "acceptedDoubts", (int64_t)left_out->accepted_doubts);
    set_number(object, "beyondTop", (int64_t)narrowing->beyond_top);
    set_number(object, "savingNs", narrowing->saving_of_all.run_ns);
    set_number(object, "mostSavingNs", narrowing->saving_of_all.most_ns);
    return object;
}

json_t *html_summary(struct analysis *analysis, const struct report_options *options)
{
    const struct recording *recording = analysis->recording;
    json_t *summary = json_object();
    json_t *devices = json_array();
    array_each (device, &recording->devices)
        json_array_append_new(devices, json_text(device->name));
    set_text(summary, "command", recording->runs.items[0].command);
    set_text(summary, "recordingOption", options->recording_option);
    set_text(summary, "buildOption", options->build_option);
    set_text(summary, "compilerFlags", options->compiler_flags);
    json_object_set_new(summary, "listsAll", json_boolean(options->lists_all));
    json_object_set_new(summary, "narrowing", json_narrowing(&analysis->left_out, &options->narrowing));
    set_number(summary, "runNs", analysis->run_ns);
    set_number(summary, "startUpNs", analysis->timing.start_up_ns);
    set_number(summary, "leastSavingNs", analysis->least_saving_ns);
    set_text(summary, "withoutFindings", describe_no_findings(&analysis->arena, analysis));
    json_object_set_new(summary, "devices", devices);
    json_object_set_new(summary, "omissions", json_omissions(analysis));
    json_object_set_new(summary, "groups", json_groups(analysis, options->patches));
    add_overview(summary, analysis, options);
    return summary;
}
