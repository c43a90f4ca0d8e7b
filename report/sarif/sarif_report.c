#include "report/sarif/sarif_report.h"
#include "report/analysis/finding_text.h"

#include <ctype.h>

#include "analyzer/findings/omissions.h"
#include "analyzer/model/places.h"
#include "report/common/code_change.h"
#include "report/common/json_values.h"
#include "report/sarif/sarif_fixes.h"
#include "report/sarif/sarif_locations.h"
#include "report/sarif/sarif_message.h"
#include "support/units.h"

#define SARIF_SCHEMA \
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

enum {
    RELATED_LOCATION_ID = 1,
    PACKAGE_LOCATION_ID,
};

struct sarif_run {
    struct analysis *analysis;
    const struct group_patches *patches;
    struct sarif_files files;
    json_t *rules;
    struct map rule_numbers; // counted from 1, by kind
};

// "CopyRoundTrip" for "copy.round_trip"
static json_t *rule_name(const char *kind)
{
    struct text name = {0};
    for (const char *next = kind; *next; next++) {
        bool starts_word = next == kind || !isalnum((unsigned char)next[-1]);
        if (isalnum((unsigned char)*next))
            text_format(&name, "%c", starts_word ? toupper((unsigned char)*next) : *next);
    }
    json_t *value = json_string(text_string(&name));
    text_free(&name);
    return value;
}

static json_t *make_rule(const struct detector *detector)
{
    struct text title = {0};
    struct text description = {0};
    struct text help = {0};
    sarif_append_sentence(&title, "%s", detector->title);
    sarif_append_sentence(&description, "%s, seen in a recorded run of the program", detector->title);
    sarif_append_sentence(&description, "its saving is predicted by replaying that run with the fix made");
    sarif_append_sentence(&help, "with the recording, `cuadvise suggest ID` describes the fix, and "
                                 "`cuadvise suggest --patch ID...` prints a diff that is right for several "
                                 "findings together");
    json_t *rule = json_pack("{ss so}", "id", detector->kind, "name", rule_name(detector->kind));
    json_object_set_new(rule, "shortDescription", sarif_take_message(&title));
    json_object_set_new(rule, "fullDescription", sarif_take_message(&description));
    json_object_set_new(rule, "help", sarif_take_message(&help));
    json_object_set_new(rule, "properties", json_pack("{s[ss]}", "tags", "performance", "cuda"));
    return rule;
}

// A kind's rule is added with its first result.
static json_int_t rule_index(struct sarif_run *run, const struct detector *detector)
{
    uint64_t key = hash_string(detector->kind);
    if (map_get(&run->rule_numbers, key) == 0) {
        json_array_append_new(run->rules, make_rule(detector));
        map_put(&run->rule_numbers, key, (uint32_t)json_array_size(run->rules));
    }
    return map_get(&run->rule_numbers, key) - 1;
}

static bool matters_for_time(const struct analysis *analysis, const struct finding *finding)
{
    return analysis->groups.items[finding->group].most_saving_ns >= analysis->least_saving_ns;
}

static void append_saving(struct text *message, struct analysis *analysis, const struct finding *finding)
{
    const struct finding_group *group = &analysis->groups.items[finding->group];
    bool pays_in_group =
        finding->most_saving_ns < analysis->least_saving_ns && matters_for_time(analysis, finding);
    struct saving saving = pays_in_group ? (struct saving){group->saving_ns, group->most_saving_ns}
                                         : (struct saving){finding->saving_ns, finding->most_saving_ns};
    sarif_append_sentence(message, "%s: %sthe fix %s", finding->detector->title,
                          pays_in_group ? "with the others of its group, " : "",
                          describe_saving(analysis, saving, finding->is_rough));
}

static void append_calls(struct text *message, struct analysis *analysis, const struct call_path *path)
{
    const struct recording *recording = analysis->recording;
    const char *library = stack_library_call(&analysis->arena, recording, path->stack);
    sarif_append_sentence(message, "%zu call%s of %s%s%s from %s", path->count, PLURAL(path->count),
                          recording->names.items[path->name], library ? " inside " : "",
                          library ? library : "", stack_callers(&analysis->arena, recording, path->stack));
}

// The program's end is no place.
static bool has_related_location(const struct analysis *analysis, const struct finding *finding)
{
    return finding->related.role && finding->related.event != NO_EVENT &&
           stack_depth(analysis->recording, analysis_event(analysis, finding->related.event)->stack) > 0;
}

// SARIF has no line 0, which Python gives to some of its instructions.
static const struct frame *package_line(const struct analysis *analysis, const struct finding *finding)
{
    const struct frame *frame = stack_package_frame(analysis->recording, finding->path->stack);
    return frame && frame->line > 0 ? frame : NULL;
}

static void append_code_change(struct text *message, struct analysis *analysis, const struct advice_row *row)
{
    if (row)
        sarif_append_words(
            message, arena_format(&analysis->arena, "\n\nBefore:\n%s\nAfter:\n%s", row->before, row->after));
}

// Code scanning shows a related location only if the message links to it.
static json_t *result_message(struct analysis *analysis, const struct finding *finding)
{
    struct text message = {0};
    append_saving(&message, analysis, finding);
    append_calls(&message, analysis, finding->path);
    sarif_append_sentence(&message, "evidence: %s", finding->evidence);
    sarif_append_sentence(&message, "fix: %s", finding->advice);
    if (has_related_location(analysis, finding))
        text_format(&message, " Related: [%s](%d).", finding->related.role, RELATED_LOCATION_ID);
    if (package_line(analysis, finding))
        text_format(&message, " Made at: [a line of a package](%d).", PACKAGE_LOCATION_ID);
    sarif_append_sentence(&message, "ID: %s", finding->id);
    append_code_change(&message, analysis, finding->framework_row);
    return sarif_take_message(&message);
}

static void add_related(json_t *result, json_t *location, int id, const char *role)
{
    if (!json_object_get(result, "relatedLocations"))
        json_object_set_new(result, "relatedLocations", json_array());
    json_object_set_new(location, "id", json_integer(id));
    json_object_set_new(location, "message", sarif_message(role));
    json_array_append_new(json_object_get(result, "relatedLocations"), location);
}

static void add_related_locations(json_t *result, struct sarif_run *run, const struct finding *finding)
{
    const struct frame *frame = package_line(run->analysis, finding);
    if (has_related_location(run->analysis, finding))
        add_related(result, sarif_call_location(&run->files, finding->related.event), RELATED_LOCATION_ID,
                    finding->related.role);
    if (frame)
        add_related(result, sarif_line_location(&run->files, frame), PACKAGE_LOCATION_ID, "makes the call");
}

static json_t *result_properties(const struct analysis *analysis, const struct finding *finding,
                                 const struct fix *fix)
{
    json_t *properties = json_object();
    json_object_set_new(properties, "id", json_string(finding->id));
    json_object_set_new(properties, "saving_ns", json_integer(finding->saving_ns));
    json_object_set_new(properties, "saving_is_rough", json_boolean(finding->is_rough));
    json_object_set_new(properties, "group", json_integer((json_int_t)finding->group));
    json_object_set_new(properties, "most_saving_ns", json_integer(finding->most_saving_ns));
    json_object_set_new(properties, "group_saving_ns",
                        json_integer(analysis->groups.items[finding->group].saving_ns));
    json_object_set_new(properties, "calls", json_integer((json_int_t)finding->path->count));
    json_object_set_new(properties, "affected_calls", json_integer((json_int_t)finding->affected_calls));
    if (finding->framework_row) {
        json_object_set_new(properties, "framework", json_string(finding->framework_row->framework));
        json_object_set_new(properties, "code_change", json_code_change(finding->framework_row));
    }
    if (fix->state < FIX_LIKELY && fix->reason)
        json_object_set_new(properties, "no_fix_reason", json_text(fix->reason));
    return properties;
}

static json_t *make_result(struct sarif_run *run, const struct finding *finding)
{
    struct analysis *analysis = run->analysis;
    const struct fix *fix = &run->patches->fixes[finding - analysis->findings.items];
    json_t *stacks = sarif_stacks(&run->files, finding->path->stack);
    json_t *patch = fix->state >= FIX_LIKELY ? sarif_fix(&run->files, run->patches, finding->group) : NULL;
    json_t *result = json_pack("{ss sI ss}", "ruleId", finding->detector->kind, "ruleIndex",
                               rule_index(run, finding->detector), "level",
                               matters_for_time(analysis, finding) ? "warning" : "note");
    json_object_set_new(result, "message", result_message(analysis, finding));
    json_object_set_new(result, "locations",
                        json_pack("[o]", sarif_call_location(&run->files, finding->path->events[0])));
    add_related_locations(result, run, finding);
    if (stacks)
        json_object_set_new(result, "stacks", stacks);
    if (patch)
        json_object_set_new(result, "fixes", json_pack("[o]", patch));
    json_object_set_new(result, "partialFingerprints", json_pack("{ss}", "findingId/v1", finding->id));
    json_object_set_new(result, "properties", result_properties(analysis, finding, fix));
    return result;
}

static json_t *make_invocations(const struct analysis *analysis)
{
    json_t *notifications = json_array();
    array_each (omission, &analysis->omissions)
        json_array_append_new(notifications,
                              json_pack("{ss so s{ss} s{sb}}", "level", "warning", "message",
                                        sarif_message(omission->text), "descriptor", "id", omission->cause,
                                        "properties", "not_judged", omission_hides_something(omission)));
    return json_pack("[{sb so}]", "executionSuccessful", true, "toolExecutionNotifications", notifications);
}

static json_t *make_run(struct sarif_run *run)
{
    const struct analysis *analysis = run->analysis;
    json_t *results = json_array();
    array_each (finding, &analysis->findings)
        json_array_append_new(results, make_result(run, finding));
    json_t *object = json_pack("{s{s{ss ss so}}}", "tool", "driver", "name", "cuadvise", "semanticVersion",
                               CUADVISE_VERSION, "rules", run->rules);
    json_object_set_new(object, "invocations", make_invocations(analysis));
    sarif_files_describe(&run->files, object);
    json_object_set_new(object, "results", results);
    json_object_set_new(object, "properties", json_pack("{sI}", "time_ns", (json_int_t)analysis->run_ns));
    return object;
}

void report_analysis_sarif(FILE *out, struct analysis *analysis, const struct report_options *options)
{
    struct sarif_run run = {.analysis = analysis, .patches = options->patches, .rules = json_array()};
    sarif_files_init(&run.files, analysis->recording, &options->patches->plan.sources);
    json_print(
        out, json_pack("{ss ss s[o]}", "$schema", SARIF_SCHEMA, "version", "2.1.0", "runs", make_run(&run)));
    map_free(&run.rule_numbers);
    sarif_files_free(&run.files);
}
