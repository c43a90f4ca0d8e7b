#include "report/ci/baseline.h"

#include <errno.h>
#include <string.h>

#include "analyzer/ci/blind_places.h"
#include "analyzer/findings/kinds.h"
#include "analyzer/findings/selection.h"
#include "report/common/json_values.h"
#include "support/path.h"
#include "support/replacement.h"

#define VERSION_FIELD "cuadvise_baseline"
#define DOUBTS_FIELD "not_judged"
#define WRITE_ADVICE "`cuadvise analyze --write-baseline FILE` makes one"

enum {
    BASELINE_VERSION = 1,
    LARGEST_BASELINE_BYTES = 1 << 26,
};

static bool read_finding(struct baseline *baseline, json_t *entry, known_finding_list *list)
{
    struct known_finding known = {"", "", "", "", "", ""};
    if (json_unpack(entry, "{ss ss s?s s?s s?s s?s}", "id", &known.id, "kind", &known.kind, "api", &known.api,
                    "file", &known.file, "function", &known.function, "source", &known.source) != 0)
        return false;
    const char **texts[] = {&known.id, &known.kind, &known.api, &known.file, &known.function, &known.source};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        *texts[i] = arena_string(&baseline->arena, *texts[i]);
    array_push(list, known);
    return true;
}

static bool read_list(struct baseline *baseline, const json_t *entries, known_finding_list *list,
                      const char *path, struct error *error)
{
    for (size_t i = 0; i < json_array_size(entries); i++) {
        if (!read_finding(baseline, json_array_get(entries, i), list))
            return fail(error,
                        "%s %zu in %s lacks its id or kind, or has a field that is no string: "
                        "mend it, or delete the file and write it again",
                        list == &baseline->findings ? "finding" : "unjudged call", i + 1, path);
    }
    return true;
}

static bool read_document(struct baseline *baseline, const json_t *document, const char *path,
                          struct error *error)
{
    json_int_t version = json_integer_value(json_object_get(document, VERSION_FIELD));
    json_t *entries = json_object_get(document, "findings");
    if (version > BASELINE_VERSION)
        return fail(error,
                    "%s is a baseline of version %lld, and this cuadvise reads version %d: upgrade cuadvise",
                    path, version, BASELINE_VERSION);
    if (version != BASELINE_VERSION || !json_is_array(entries))
        return fail(error, "%s is not a baseline: " WRITE_ADVICE, path);
    return read_list(baseline, entries, &baseline->findings, path, error) &&
           read_list(baseline, json_object_get(document, DOUBTS_FIELD), &baseline->doubts, path, error);
}

static bool read_text(struct baseline *baseline, const struct text *text, const char *path,
                      struct error *error)
{
    const char *start = without_byte_order_mark(text_string(text));
    json_error_t problem;
    json_t *document = json_loadb(start, text->count - (size_t)(start - text_string(text)), 0, &problem);
    if (!document)
        return fail(error, "%s is not a baseline, as line %d is not JSON in UTF-8 (%s): " WRITE_ADVICE, path,
                    problem.line, problem.text);
    bool is_read = read_document(baseline, document, path, error);
    json_decref(document);
    return is_read;
}

bool baseline_read(struct baseline *baseline, const char *path, struct error *error)
{
    struct text text = {0};
    *baseline = (struct baseline){0};
    bool is_read = file_read_up_to(path, LARGEST_BASELINE_BYTES, &text)
                       ? read_text(baseline, &text, path, error)
                       : fail(error, "cannot read the baseline %s: %s; " WRITE_ADVICE, path, strerror(errno));
    text_free(&text);
    return is_read;
}

void baseline_free(struct baseline *baseline)
{
    array_free(&baseline->findings);
    array_free(&baseline->doubts);
    arena_free(&baseline->arena);
}

static int compare_findings(const void *left_pointer, const void *right_pointer)
{
    const struct known_finding *left = left_pointer;
    const struct known_finding *right = right_pointer;
    int order = strcmp(left->file, right->file);
    order = order != 0 ? order : strcmp(left->function, right->function);
    order = order != 0 ? order : strcmp(left->id, right->id);
    order = order != 0 ? order : strcmp(left->source, right->source);
    order = order != 0 ? order : strcmp(left->api, right->api);
    return order != 0 ? order : strcmp(left->kind, right->kind);
}

// It frees the list.
static json_t *format_entries(known_finding_list findings)
{
    json_t *entries = json_array();
    array_sort(&findings, compare_findings);
    array_each (known, &findings)
        json_array_append_new(entries,
                              json_pack("{ss ss so so so so}", "id", known->id, "kind", known->kind, "api",
                                        json_text(known->api), "file", json_text(known->file), "function",
                                        json_text(known->function), "source", json_text(known->source)));
    array_free(&findings);
    return entries;
}

// All of them, however little they cost in this run, so that the file does not depend on times.
static known_finding_list known_doubts_of(struct analysis *analysis)
{
    known_finding_list doubts = {0};
    array_each (doubt, &analysis->doubts) {
        if (!doubt->path->is_intended)
            array_push(&doubts, known_doubt_of(analysis, doubt));
    }
    return doubts;
}

static struct text format_baseline(struct analysis *analysis)
{
    json_t *document = json_pack("{si so so}", VERSION_FIELD, BASELINE_VERSION, "findings",
                                 format_entries(known_findings_of(analysis)), DOUBTS_FIELD,
                                 format_entries(known_doubts_of(analysis)));
    struct text text = {0};
    json_append(&text, document, JSON_INDENT(2));
    text_append(&text, "\n");
    json_decref(document);
    return text;
}

void baseline_print(FILE *out, struct analysis *analysis)
{
    struct text text = format_baseline(analysis);
    fputs(text_string(&text), out);
    text_free(&text);
}

// A baseline with a merge conflict in it is no JSON, and is still to be replaced.
static bool may_replace(const char *path, struct text *before, struct error *error)
{
    FILE *created = fopen(path, "wxe");
    if (created)
        fclose(created);
    else if (errno != EEXIST)
        return fail(error, "cannot write %s: %s", path, strerror(errno));
    if (!file_read_up_to(path, LARGEST_BASELINE_BYTES, before) ||
        (before->count > 0 && !strstr(text_string(before), "\"" VERSION_FIELD "\"")))
        return fail(error, "%s exists and is not a baseline, so it was left as it is: name another file",
                    path);
    return true;
}

bool baseline_write(struct analysis *analysis, const char *path, struct error *error)
{
    struct text before = {0};
    bool is_written = may_replace(path, &before, error);
    if (is_written) {
        const char *resolved = path_resolve(&analysis->arena, path);
        struct replacement replacement = {resolved ? resolved : path, &before, format_baseline(analysis)};
        is_written = replace_files(&(replacement_list){&replacement, 1}, error);
        text_free(&replacement.after);
    }
    text_free(&before);
    return is_written;
}

// Where an accepted finding's calls are now unknown, they can be no worse than was accepted.
static known_finding_list accepted_doubts(const struct baseline *baseline, const bool *is_found)
{
    known_finding_list accepted = {0};
    array_each (doubt, &baseline->doubts)
        array_push(&accepted, *doubt);
    for (size_t i = 0; i < baseline->findings.count; i++) {
        struct known_finding known = baseline->findings.items[i];
        if (is_found[i] || !kind_rests_on_evidence(known.kind))
            continue;
        known.kind = known_doubt_kind(kind_matches(known.kind, "sync") ? DOUBTED_WAIT : DOUBTED_BYTES);
        array_push(&accepted, known);
    }
    return accepted;
}

static void accept_doubts(const struct baseline *baseline, struct analysis *analysis, const bool *is_found)
{
    known_finding_list accepted = accepted_doubts(baseline, is_found);
    known_finding_list doubts = {0};
    array_each (doubt, &analysis->doubts)
        array_push(&doubts, known_doubt_of(analysis, doubt));
    size_t *matches = known_findings_match(&accepted, &doubts);
    for (size_t i = 0; i < doubts.count; i++) {
        struct doubt *doubt = &analysis->doubts.items[i];
        doubt->is_left_out |= matches[i] != NO_MATCH;
        analysis->left_out.accepted_doubts += doubt->is_listed && matches[i] != NO_MATCH;
    }
    free(matches);
    array_free(&doubts);
    array_free(&accepted);
}

static size_t count_gone(const struct baseline *baseline, struct analysis *analysis, const bool *is_found)
{
    struct blind_places places;
    size_t count = 0;
    blind_places_find(&places, analysis, NULL);
    for (size_t i = 0; i < baseline->findings.count; i++)
        count += !is_found[i] && !blind_places_hide(&places, &baseline->findings.items[i]);
    blind_places_free(&places);
    return count;
}

size_t baseline_apply(const struct baseline *baseline, struct analysis *analysis)
{
    known_finding_list findings = known_findings_of(analysis);
    size_t *matches = known_findings_match(&baseline->findings, &findings);
    bool *is_accepted = allocate(findings.count, sizeof *is_accepted);
    bool *is_found = allocate(baseline->findings.count, sizeof *is_found);
    for (size_t i = 0; i < findings.count; i++) {
        is_accepted[i] = matches[i] != NO_MATCH;
        if (is_accepted[i])
            is_found[matches[i]] = true;
    }
    analysis->left_out.in_baseline = leave_findings_out(analysis, is_accepted);
    accept_doubts(baseline, analysis, is_found);
    size_t gone = count_gone(baseline, analysis, is_found);
    free(is_found);
    free(is_accepted);
    free(matches);
    array_free(&findings);
    return gone;
}
