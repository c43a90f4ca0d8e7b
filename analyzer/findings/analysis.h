// Everything that the analyzer concludes from one recording. analyze.h makes it.
#pragma once

#include "analyzer/findings/library_objects.h"
#include "analyzer/model/event_lists.h"
#include "analyzer/model/lifetimes.h"
#include "analyzer/model/paths.h"
#include "analyzer/model/verdict_table.h"
#include "analyzer/replay/replay.h"

struct advice_row;
struct analysis;
struct finding;
struct loop_plan;
struct rank_summary;
struct shared_stream;

struct detector {
    const char *kind;
    const char *title;
    // Fills in a finding for this path and returns true, if it has one.
    bool (*detect)(struct analysis *analysis, const struct call_path *path, struct finding *finding);
};

// A bit for each of the detectors: see kinds.h.
typedef uint64_t kind_set;

#define EVERY_KIND (~(kind_set)0)

// Beside MPI, nothing records how processes that run side by side wait for each other. If they never do, only
// a saving in the last to end shortens the run. If they do, a saving in any of them may.
struct saving {
    int64_t run_ns;
    int64_t most_ns; // no less
};

// The two replays that bound a saving: see saving_range.h.
enum range_end {
    RANGE_AS_RECORDED,
    RANGE_LEAN,
    RANGE_END_COUNT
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
    const struct loop_plan *loop; // that it is about, or NULL
    change_list changes;          // what the fix would do to the run
    int64_t saving_ns;            // of this fix alone
    int64_t most_saving_ns;       // see struct saving
    size_t fix_path_count;        // in its group, the findings that one edit fixes, with itself
    struct saving fix_saving;     // of those together
    uint32_t partner;             // an event whose findings may only pay with this one, or NO_EVENT
    bool joins_partner;           // its group takes in those findings, whatever they save
    uint32_t grouping_stack;      // unless 0, it is grouped by this stack's function, and not by its own line
    bool is_rough;                // the saving rests on an estimate, or on few calls
    bool matters_without_saving;
    const struct advice_row *framework_row; // that its advice comes from, or NULL
};

// Findings at one line, or ones that only pay together. They are neighbours in `findings`, the best first.
struct finding_group {
    size_t first;
    size_t count;
    int64_t saving_ns; // of all its fixes together
    int64_t most_saving_ns;
};

// Something that limits what the analysis can say: see omissions.h.
struct omission {
    const char *cause; // its name in JSON
    const char *text;
    kind_set kinds;               // those that it may hide
    bool distorts_savings;        // and may do no more than that
    bool is_window;               // the user chose it
    int64_t at_stake_ns;          // the most that the hidden findings could save, or 0 if nobody can tell
    const struct call_path *path; // the heaviest that it is about, or NULL if it is about the whole recording
    size_t calls;                 // on those paths
};

enum doubted {
    DOUBTED_WAIT,
    DOUBTED_SIDE_EFFECT, // the waiting of a call that has another purpose
    DOUBTED_BYTES,
};

// A call path whose unknown verdicts could hide a finding: see doubts.h.
struct doubt {
    const struct call_path *path;
    enum doubted doubted;
    kind_set kinds;
    enum reason reason; // the commonest
    uint32_t example;
    size_t calls; // that are unknown
    int64_t weight_ns;
    bool is_left_out; // by a filter, a baseline or a comment
    bool is_listed;   // an omission stands for it
};

// Counts of findings that are not on the list.
struct left_out {
    size_t filtered;
    size_t in_baseline;
    size_t intended;
    size_t accepted_doubts; // by the baseline, of those that were listed
};

// Fixes for which no replay was left.
struct untried {
    size_t count;
    kind_set kinds;
    int64_t weight_ns;
};

struct analysis {
    const struct recording *recording;
    const struct rank_summary *other_ranks; // of the job, whose calls are not in the recording
    size_t other_rank_count;
    struct arena arena;
    struct call_paths paths;
    struct lifetime *lifetimes; // for each allocation
    struct verdicts verdicts;
    struct timing timing;
    int64_t end_ns;                         // of the unchanged replay
    int64_t run_ns;                         // the same, from the moment that the first context stood
    struct process_times *processes;        // in that replay; NULL for a single process that is no rank
    int64_t range_ends_ns[RANGE_END_COUNT]; // like `end_ns`
    int64_t least_saving_ns;
    int64_t least_wanted_ns; // by a filter
    size_t trials_left;      // replays that detectors may still ask for
    struct untried untried;
    struct event_lists event_lists;
    struct library_objects library_objects;
    const struct shared_stream *shared_stream;
    struct map first_copies; // see repeated_copies.h
    ARRAY(struct loop_plan) loop_plans;
    ARRAY(struct finding) findings;
    ARRAY(struct finding_group) groups; // by saving, the largest first
    struct left_out left_out;
    ARRAY(struct finding) intended_findings; // without their IDs and changes
    ARRAY(struct finding) minor_findings;    // that save too little for the list, without their changes
    id_array paths_left_out;                 // of findings that were taken off the list: see selection.h
    ARRAY(struct omission) omissions;        // those about call paths come last
    ARRAY(struct doubt) doubts;              // the heaviest first
};

void analysis_free(struct analysis *analysis);

// What the run would save with these changes. Negative if it would take longer.
int64_t analysis_saving_ns(const struct analysis *analysis, const change_list *changes);

// Sorts the selection.
struct saving analysis_predict(const struct analysis *analysis, change_selection *changes);

// Replays the unchanged run, and sets the times that rest on that.
void analysis_time_run(struct analysis *analysis);

// A rank's time for its own work, after its start-up.
int64_t analysis_busy_ns(const struct analysis *analysis, uint32_t process);

// The most that they may save, for a detector, which gets 0 if the changes are too small to matter, or if the
// run is too long to replay for all of them.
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

// The first copy of the bytes that this one moves again from the same source, or NO_EVENT.
static inline uint32_t analysis_first_copy(const struct analysis *analysis, uint32_t event)
{
    return map_get(&analysis->first_copies, event) - 1;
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
