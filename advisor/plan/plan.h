// Chooses an edit for each finding, so that all of them are right together.
#pragma once

#include "advisor/edit/text_edits.h"
#include "advisor/parse/parser.h"
#include "advisor/prove/gpu_usage.h"
#include "analyzer/findings/analysis.h"

struct plan_request {
    const char *recording_path;
    const bool *is_wanted; // for each finding, or NULL for all
    bool allows_likely;
    struct parse_settings settings;
};

enum fix_state {
    FIX_NOT_WANTED,
    FIX_ADVICE,    // there is no edit: `reason` says why
    FIX_HELD_BACK, // there is one in the likely tier, which was not asked for
    FIX_LIKELY,
    FIX_SAFE,
};

struct fix {
    enum fix_state state;
    const char *action;            // what the edit does, if there is one
    const char *reason;            // why there is no edit, or why it is not safe
    const char *assumption;        // what it rests on, unless it is safe
    const struct finding *made_by; // another finding, if that one's edit fixes this one too
    int64_t saving_ns;             // what it adds to the edits before it
    const char *held_back_reason;  // why an edit that saves more is left to the likely tier, or NULL
};

struct plan {
    struct arena arena;
    const struct analysis *analysis;
    struct fix *fixes; // for each finding
    text_edit_list edits;
    change_list changes;         // what they do to the recorded calls
    int64_t saving_ns;           // of exactly these edits, made together
    int64_t held_back_saving_ns; // what the edits that were held back would add
    struct sources sources;
    struct program program;
    unit_array units;
    struct flow flow;
    struct gpu_usage usage;
    struct map parsed_patches; // by a hash of their edits: whether they parsed as they should
    const char *parse_problem; // why no source could be parsed, or NULL
};

// Why no edit can be made for a finding, as far as that is known without the sources. Otherwise NULL.
const char *finding_obstacle(struct arena *arena, const struct analysis *analysis,
                             const struct finding *finding);

void plan_make(struct plan *plan, const struct analysis *analysis, const struct plan_request *request);

// Makes a new choice, for some of the findings that plan_make was asked for, without parsing again.
void plan_again(struct plan *plan, const bool *is_wanted, bool allows_likely);

void plan_free(struct plan *plan);
