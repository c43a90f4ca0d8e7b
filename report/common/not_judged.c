#include "report/common/not_judged.h"

#include "analyzer/findings/kinds.h"
#include "report/common/terminal.h"
#include "support/units.h"

bool print_not_judged(FILE *out, const struct analysis *analysis, const char *heading)
{
    bool has_any = false;
    array_each (omission, &analysis->omissions) {
        if (!omission_hides_something(omission))
            continue;
        if (!has_any)
            print_line(out, STYLE_PROBLEM "%s", heading);
        has_any = true;
        print_line(out, "  - %s", omission->text);
    }
    return has_any;
}

static json_t *json_kinds(kind_set kinds)
{
    json_t *list = json_array();
    for (size_t i = 0; i < detector_count; i++) {
        if (kinds & kind_of(detectors[i]))
            json_array_append_new(list, json_string(detectors[i]->kind));
    }
    return list;
}

static json_t *json_unless_zero(json_int_t number)
{
    return number != 0 ? json_integer(number) : json_null();
}

json_t *json_not_judged(const struct analysis *analysis)
{
    json_t *list = json_array();
    array_each (omission, &analysis->omissions) {
        if (!omission_hides_something(omission))
            continue;
        json_t *site = json_site(analysis->recording, omission->path ? omission->path->events[0] : NO_EVENT);
        json_array_append_new(list,
                              json_pack("{ss so so so so so}", "cause", omission->cause, "text",
                                        json_text(omission->text), "kinds", json_kinds(omission->kinds),
                                        "calls", json_unless_zero((json_int_t)omission->calls), "at_stake_ns",
                                        json_unless_zero(omission->at_stake_ns), "site", site));
    }
    return list;
}

json_t *json_warnings(const struct analysis *analysis)
{
    json_t *list = json_array();
    array_each (omission, &analysis->omissions) {
        if (!omission->path)
            json_array_append_new(list, json_text(omission->text));
    }
    return list;
}

const char *describe_no_findings(struct arena *arena, const struct analysis *analysis)
{
    const struct left_out *left_out = &analysis->left_out;
    bool shows_all =
        left_out->filtered + left_out->in_baseline + left_out->intended + left_out->accepted_doubts == 0;
    if (!analysis_judged_all(analysis))
        return shows_all ? "No finding, but there may be waste in what was not judged."
                         : "No other finding, but there may be waste in what was not judged.";
    const char *where = omissions_hidden_kinds(analysis, true) != 0 ? " in the recorded part" : "";
    if (!shows_all)
        return arena_format(arena, "Nothing else worth fixing%s.", where);
    return arena_format(arena, "Nothing worth fixing%s: no finding would save %s or more.", where,
                        DURATION(analysis->least_saving_ns));
}
