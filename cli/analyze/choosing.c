#include "cli/analyze/choosing.h"

#include <ctype.h>
#include <string.h>

#include "analyzer/findings/doubts.h"
#include "cli/common/cli.h"
#include "cli/common/file_pattern.h"
#include "cli/common/kind_names.h"
#include "support/text.h"
#include "support/words.h"

static bool read_amount(const char *option, const char *text, struct amount *amount)
{
    if (amount_parse(amount, text))
        return true;
    complain("%s takes a time such as 5ms or 1.5s, or a share of the run such as 2%%, and not '%s'", option,
             text);
    return false;
}

// Of a list with commas, and without the spaces around it.
static const char *next_item(char **rest)
{
    char *item = strsep(rest, ",");
    item += strspn(item, " ");
    for (char *end = item + strlen(item); end > item && end[-1] == ' '; end--)
        end[-1] = '\0';
    return item;
}

static bool add_kind(string_array *kinds, const char *pattern)
{
    array_push(kinds, same_string(pattern, "any") || same_string(pattern, "all") ? "*" : pattern);
    return check_kind_pattern(*array_last(kinds));
}

bool choosing_take_kinds(void *field, const struct given_option *given)
{
    struct choosing *choosing = field;
    char *rest = arena_string(&choosing->arena, given->value);
    bool is_good = true;
    while (is_good && rest)
        is_good = add_kind(&choosing->filter.kinds, next_item(&rest));
    return is_good;
}

bool choosing_take_least_saving(void *field, const struct given_option *given)
{
    struct choosing *choosing = field;
    choosing->least_saving = given->value;
    return read_amount("--min-saving", given->value, &choosing->filter.least_saving);
}

static bool set_limit(struct gate *gate, const char *amount)
{
    if (gate->has_limit) {
        complain("--fail-on was given two limits: give one time or share, beside any kinds");
        return false;
    }
    gate->has_limit = true;
    return read_amount("--fail-on", amount, &gate->limit);
}

bool choosing_take_gate(void *field, const struct given_option *given)
{
    struct choosing *choosing = field;
    char *rest = arena_string(&choosing->arena, given->value);
    bool is_good = true;
    while (is_good && rest) {
        const char *item = next_item(&rest);
        bool is_amount = isdigit((unsigned char)item[0]) || item[0] == '.';
        is_good = is_amount ? set_limit(&choosing->gate, item) : add_kind(&choosing->gate.kinds, item);
    }
    return is_good;
}

bool choosing_read_baseline(struct choosing *choosing)
{
    struct error error;
    if (!choosing->baseline_path || baseline_read(&choosing->baseline, choosing->baseline_path, &error))
        return true;
    complain("%s", error.message);
    return false;
}

static bool find_files(struct choosing *choosing, const struct recording *recording)
{
    array_each (pattern, &choosing->filter.files) {
        *pattern = file_pattern_find(&choosing->arena, recording, *pattern);
        if (!*pattern)
            return false;
    }
    return true;
}

bool choosing_prints_baseline(const struct choosing *choosing)
{
    return choosing->new_baseline_path && same_string(choosing->new_baseline_path, "-");
}

static bool write_baseline(const struct choosing *choosing, struct analysis *analysis)
{
    const char *path = choosing->new_baseline_path;
    struct error error;
    if (choosing_prints_baseline(choosing)) {
        baseline_print(stdout, analysis);
        return true;
    }
    if (!baseline_write(analysis, path, &error)) {
        complain("%s", error.message);
        return false;
    }
    complain("wrote %zu finding%s to %s", analysis->findings.count, PLURAL(analysis->findings.count), path);
    return true;
}

bool choosing_apply(struct choosing *choosing, struct analysis *analysis)
{
    if (!find_files(choosing, analysis->recording))
        return false;
    if (choosing->new_baseline_path && !write_baseline(choosing, analysis))
        return false;
    size_t gone = choosing->baseline_path ? baseline_apply(&choosing->baseline, analysis) : 0;
    if (gone > 0 && !choosing->new_baseline_path)
        complain(
            "this run lacks %zu of the findings in %s: if they were fixed, --write-baseline keeps them from "
            "coming back unseen",
            gone, choosing->baseline_path);
    filter_apply(&choosing->filter, analysis);
    if (choosing->baseline_path || filter_is_set(&choosing->filter))
        doubts_restate(analysis);
    gate_check(&choosing->gate, analysis);
    return true;
}

static void add_option(struct arena *arena, struct text *options, const char *name, const char *value)
{
    if (value)
        text_format(options, " --%s %s", name, quote_word(arena, value));
}

const char *choosing_describe(struct choosing *choosing, size_t most_groups)
{
    struct arena *arena = &choosing->arena;
    struct text options = {0};
    array_each (kind, &choosing->filter.kinds)
        add_option(arena, &options, "kind", *kind);
    array_each (file, &choosing->filter.files)
        add_option(arena, &options, "file", *file);
    add_option(arena, &options, "min-saving", choosing->least_saving);
    add_option(arena, &options, "baseline", choosing->baseline_path);
    if (most_groups > 0 && most_groups < SIZE_MAX)
        text_format(&options, " --top %zu", most_groups);
    const char *words = options.count > 0 ? arena_string(arena, options.items + 1) : NULL;
    text_free(&options);
    return words;
}

size_t choosing_keep_largest(struct analysis *analysis, size_t most_groups)
{
    if (most_groups == 0 || most_groups >= analysis->groups.count)
        return 0;
    bool *is_left_out = allocate(analysis->findings.count, sizeof *is_left_out);
    for (size_t i = analysis->groups.items[most_groups].first; i < analysis->findings.count; i++)
        is_left_out[i] = true;
    size_t count = leave_findings_out(analysis, is_left_out);
    free(is_left_out);
    return count;
}

int choosing_conclude(const struct choosing *choosing)
{
    const struct gate *gate = &choosing->gate;
    array_each (reason, &gate->reasons)
        complain("%s: %s", gate->is_blind ? "the gate cannot decide" : "the gate failed", *reason);
    if (gate->has_doubts)
        complain(
            "to accept calls that cannot be judged, write a baseline with --write-baseline, or mark them "
            "with a comment `cuadvise: intended`");
    if (gate_is_set(gate) && gate_passed(gate))
        complain("the gate passed");
    if (gate->is_blind)
        return EXIT_BAD_INPUT;
    return gate_passed(gate) ? EXIT_DONE : EXIT_CHECK_FAILED;
}

void choosing_free(struct choosing *choosing)
{
    filter_free(&choosing->filter);
    gate_free(&choosing->gate);
    baseline_free(&choosing->baseline);
    arena_free(&choosing->arena);
}
