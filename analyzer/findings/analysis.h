// Everything that the analyzer concludes from one recording. analyze.h makes it.
#pragma once

#include "analyzer/model/event_lists.h"
#include "analyzer/model/lifetimes.h"
#include "analyzer/model/paths.h"
#include "analyzer/model/verdict_table.h"
#include "analyzer/replay/replay.h"

struct analysis;
struct finding;

struct detector {
    const char *kind;
    const char *title;
    // Fills in a finding for this path and returns true, if it has one.
    bool (*detect)(struct analysis *analysis, const struct call_path *path, struct finding *finding);
};

// Another line that a finding involves.
struct related_place {
    const char *role;
    uint32_t event;
};

enum {
    FINDING_ID_LENGTH = 6,
    TYPICAL_ONE_IN = 3, // a finding is about at least so many of its path's calls
};

struct finding {
    const struct detector *detector;
    const struct call_path *path;
    char id[FINDING_ID_LENGTH + 1];
    size_t group;
    size_t affected_calls; // those that the evidence is about
    size_t unknown_calls;
    const char *evidence;
    const char *advice;
    struct related_place related; // its role is NULL if there is none
    change_list changes;          // what the fix would do to the run
    int64_t saving_ns;            // of this fix alone
    uint32_t partner;             // an event whose findings may only pay with this one, or NO_EVENT
    bool joins_partner;           // its group takes in those findings, whatever they save
    bool is_grouped_by_function;  // and not just by its line
    bool is_rough;                // the saving rests on an estimate, or on few calls
    bool matters_without_saving;
};

// Findings at one line, or ones that only pay together. They are neighbours in `findings`, the best first.
struct finding_group {
    size_t first;
    size_t count;
    int64_t saving_ns; // of all its fixes together
};

// Counts of findings that are not on the list.
struct left_out {
    size_t filtered;
    size_t in_baseline;
    size_t intended;
};

struct analysis {
    const struct recording *recording;
    struct arena arena;
    struct call_paths paths;
    struct lifetime *lifetimes; // for each allocation
    struct verdicts verdicts;
    struct timing timing;
    int64_t end_ns; // of the unchanged replay
    int64_t run_ns; // the same, from the moment that the first context stood
    int64_t least_saving_ns;
    size_t trials_left;   // replays that detectors may still ask for
    size_t untried_fixes; // for lack of those
    struct event_lists event_lists;
    ARRAY(struct finding) findings;
    ARRAY(struct finding_group) groups; // by saving, the largest first
    struct left_out left_out;
    ARRAY(struct finding) intended_findings; // without their IDs and changes
    id_array paths_left_out;                 // of findings that were taken off the list: see selection.h
    string_array warnings;
};

void analysis_free(struct analysis *analysis);

// What the run would save with these changes. Negative if it would take longer.
int64_t analysis_saving_ns(const struct analysis *analysis, const change_list *changes);

// The same for a detector, which gets 0 if the changes are too small to matter, or if the run is too long to
// replay for all of them.
int64_t analysis_try_changes(struct analysis *analysis, const change_list *changes);

// The time of the calls that are changed, and of their GPU work: about the most that can be saved.
int64_t analysis_weight_ns(const struct analysis *analysis, const change_list *changes);
int64_t analysis_event_weight_ns(const struct analysis *analysis, uint32_t index);

static inline const struct event *analysis_event(const struct analysis *analysis, uint32_t index)
{
    return &analysis->recording->events.items[index];
}

static inline uint32_t analysis_path_number(const struct analysis *analysis, uint32_t event)
{
    return call_path_number(&analysis->paths, analysis_event(analysis, event));
}

static inline const struct call_path *analysis_path_of(const struct analysis *analysis, uint32_t event)
{
    return &analysis->paths.list.items[analysis_path_number(analysis, event)];
}

static inline const struct wait_verdict *analysis_wait(const struct analysis *analysis, uint32_t event)
{
    return wait_verdict_of(&analysis->verdicts, event);
}

static inline const struct copy_verdict *analysis_copy(const struct analysis *analysis, uint32_t event)
{
    return copy_verdict_of(&analysis->verdicts, event);
}

static inline struct call_timing analysis_timing(const struct analysis *analysis, uint32_t event)
{
    return timing_of_call(&analysis->timing, event);
}

// frame_place_key of the stack's site, or 0 if it has none.
static inline uint64_t analysis_site_key(const struct analysis *analysis, uint32_t stack)
{
    return analysis->paths.site_keys[stack];
}
