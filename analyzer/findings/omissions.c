#include "analyzer/findings/omissions.h"

#include <inttypes.h>

#include "analyzer/findings/kinds.h"
#include "analyzer/model/calls.h"
#include "analyzer/model/places.h"
#include "support/path.h"
#include "support/text.h"
#include "support/units.h"

enum {
    MOST_NAMES = 8 // in one sentence
};

static const struct {
    enum process_flag flag;
    const char *cause;
    const char *kinds;
    const char *text;
} flag_omissions[] = {
    {PROCESS_LAUNCH_BLOCKING, "launch_blocking", "*",
     "CUDA_LAUNCH_BLOCKING was set, so every launch waited and the times are unlike a real run's: unset it, "
     "and record again"},
    {PROCESS_DEVICE_DEBUG, "device_debug", "",
     "device code was built with -G, which makes kernels far slower than in a real run: build with -g alone, "
     "and record again"},
    {PROCESS_CUT_SHORT, "cut_short", "*",
     "the run was cut short, so its last GPU work may be missing, and the rest of the program never ran: let "
     "it end by itself, or record a part of it with --duration"},
    {PROCESS_HAS_GAPS, "gaps", "*", "the recording has gaps, so no wait or copy is called needless"},
    {PROCESS_NOT_PRELOADED, "not_preloaded", KINDS_THAT_NEED_EVIDENCE " alloc.leaked managed.*",
     "the collector was not preloaded, and could take no memory evidence: check that no wrapper clears "
     "LD_PRELOAD"},
    {PROCESS_LIGHT, "light", KINDS_THAT_NEED_EVIDENCE " alloc.leaked managed.*",
     "the recording has no memory evidence, so no wait or copy is called needless: record without --light "
     "for that"},
    {PROCESS_MANAGED_VARIABLES, "managed_variables", NULL,
     "the host's use of __managed__ variables, or of managed memory on a GPU without concurrent access to "
     "it, cannot be watched, so no wait for a kernel is called needless"},
};

// `kinds` is NULL for a mere warning, and empty if only the savings are wrong.
static void add(struct analysis *analysis, const char *cause, const char *kinds, const char *text)
{
    array_push(&analysis->omissions, (struct omission){cause, text, kinds ? kinds_matching(kinds) : 0,
                                                       .distorts_savings = kinds && kinds[0] == '\0'});
}

// How an onlooker ended does not matter, but one with gaps may not be what it seems.
static uint32_t flags_that_matter(const struct analysis *analysis)
{
    uint32_t flags = 0;
    for (size_t i = 0; i < analysis->recording->processes.count; i++) {
        const struct placed_process *placed = &analysis->timing.processes[i];
        uint32_t own = analysis->recording->processes.items[i].flags;
        if (own & PROCESS_ENDS_EARLY)
            own &= ~(uint32_t)PROCESS_CUT_SHORT;
        if (placed->end_event != 0)
            flags |= placed->is_onlooker ? own & PROCESS_HAS_GAPS : own;
    }
    return flags & PROCESS_NOT_PRELOADED ? flags & ~(uint32_t)PROCESS_LIGHT : flags;
}

static void add_for_flags(struct analysis *analysis)
{
    uint32_t flags = flags_that_matter(analysis);
    uint32_t status = analysis->recording->runs.items[0].exit_status;
    for (size_t i = 0; i < COUNT_OF(flag_omissions); i++) {
        if (flags & flag_omissions[i].flag)
            add(analysis, flag_omissions[i].cause, flag_omissions[i].kinds, flag_omissions[i].text);
    }
    if (flags & (PROCESS_STARTS_LATE | PROCESS_ENDS_EARLY)) {
        add(analysis, "window", "*", "only a part of the run was recorded, as was asked for");
        array_last(&analysis->omissions)->is_window = true;
    }
    if (status != 0 && !(flags & (PROCESS_CUT_SHORT | PROCESS_ENDS_EARLY)))
        add(analysis, "failed", "*",
            arena_format(&analysis->arena,
                         "the program ended with status %" PRIu32
                         ", so it may have stopped before its work was done: record a run that ends with 0",
                         status));
}

// "a, b and 3 more". It frees the list.
static const char *list_names(struct analysis *analysis, string_array *names)
{
    struct text list = {0};
    for (size_t i = 0; i < LESSER(names->count, MOST_NAMES); i++)
        text_format(&list, "%s%s", i == 0 ? "" : i + 1 == names->count ? " and " : ", ", names->items[i]);
    if (names->count > MOST_NAMES)
        text_format(&list, " and %zu more", names->count - MOST_NAMES);
    const char *result = arena_string(&analysis->arena, text_string(&list));
    text_free(&list);
    array_free(names);
    return result;
}

static const char *name_process(struct analysis *analysis, const struct process *process)
{
    return arena_format(&analysis->arena, "%s (process %" PRIu32 ")", path_name(process->executable),
                        process->pid);
}

static void add_for_processes(struct analysis *analysis)
{
    string_array unrecorded = {0};
    string_array launchers = {0};
    uint64_t lost_records = 0;
    bool uses_gpu = false;
    for (size_t i = 0; i < analysis->recording->processes.count; i++) {
        const struct process *process = &analysis->recording->processes.items[i];
        const struct placed_process *placed = &analysis->timing.processes[i];
        lost_records += process->lost_records;
        uses_gpu |= placed->gpu_calls > 0;
        if (placed->end_event == 0 && process->flags & PROCESS_HAS_GAPS)
            array_push(&unrecorded, name_process(analysis, process));
        if (placed->is_onlooker && placed->gpu_calls > 0)
            array_push(&launchers, name_process(analysis, process));
    }
    if (lost_records > 0)
        add(analysis, "lost_records", "*",
            arena_format(&analysis->arena, "%" PRIu64 " record%s could not be kept", lost_records,
                         PLURAL(lost_records)));
    if (unrecorded.count > 0)
        add(analysis, "process_not_recorded", "*",
            arena_format(&analysis->arena, "%s started CUDA, and could not be recorded",
                         list_names(analysis, &unrecorded)));
    if (launchers.count > 0)
        add(analysis, "launcher", NULL,
            arena_format(&analysis->arena,
                         "%s hardly used the GPU and then waited, as a launcher does: that time is left out",
                         list_names(analysis, &launchers)));
    if (!uses_gpu)
        add(analysis, "no_gpu_work", "*",
            "no recorded process gave the GPU any work: if the command only starts the program that does, "
            "as on another machine, put `cuadvise record` right in front of that program");
}

static void add_for_missing_ranks(struct analysis *analysis)
{
    struct map is_recorded = {0};
    string_array missing = {0};
    uint32_t job_size = 0;
    array_each (rank, &analysis->recording->ranks)
        job_size = GREATER(job_size, rank->job_size);
    array_each (rank, &analysis->recording->ranks) {
        if (rank->job_size == job_size)
            map_put(&is_recorded, rank->number + 1, 1);
    }
    for (uint32_t number = 0; number < job_size; number++) {
        if (!map_get(&is_recorded, number + 1))
            array_push(&missing, arena_format(&analysis->arena, "%" PRIu32, number));
    }
    map_free(&is_recorded);
    const char *plural = PLURAL(missing.count);
    if (missing.count > 0)
        add(analysis, "missing_ranks", "*",
            arena_format(
                &analysis->arena,
                "of a job of %" PRIu32
                ", the recording lacks rank%s %s, where a call that is needless here may "
                "be needed: if there is a file for each rank, name them all, as in -i 'cuadvise.*.db'",
                job_size, plural, list_names(analysis, &missing)));
}

static void add_for_short_ranks(struct analysis *analysis)
{
    string_array numbers = {0};
    array_each (rank, &analysis->recording->ranks) {
        uint32_t flags = analysis->recording->processes.items[rank->process].flags;
        if (flags & PROCESS_CUT_SHORT && !(flags & PROCESS_ENDS_EARLY))
            array_push(&numbers, arena_format(&analysis->arena, "%" PRIu32, rank->number));
    }
    const char *plural = PLURAL(numbers.count);
    if (numbers.count > 0)
        add(analysis, "ranks_cut_short", NULL,
            arena_format(&analysis->arena, "the run was cut short in rank%s %s", plural,
                         list_names(analysis, &numbers)));
}

static void add_for_other_ranks(struct analysis *analysis)
{
    string_array numbers = {0};
    array_each (rank, &analysis->recording->ranks) {
        if (analysis->other_rank_count > 0 && analysis->timing.processes[rank->process].end_event != 0)
            array_push(&numbers, arena_format(&analysis->arena, "%" PRIu32, rank->number));
    }
    if (numbers.count > 0)
        add(analysis, "summarized_ranks", NULL,
            arena_format(
                &analysis->arena,
                "counts of calls, savings and timelines are those of ranks %s: the other %zu were analyzed "
                "one by one, and have no call or verdict that these lack",
                list_names(analysis, &numbers), analysis->other_rank_count));
}

static void add_for_loose_calls(struct analysis *analysis)
{
    const int64_t notable_one_in = 20;
    const struct job_order *job = &analysis->timing.job;
    if (job->most_loose_ns <= analysis->run_ns / notable_one_in)
        return;
    uint32_t longest = analysis->recording->ties.items[job->longest_loose_tie].event;
    const struct event *event = analysis_event(analysis, longest);
    add(analysis, "untied_calls", "",
        arena_format(
            &analysis->arena,
            "%zu call%s, as of %s at %s, could not be matched with calls of other ranks, so savings may be "
            "off: up to %s in one rank is taken to stay, whatever the others gain",
            job->loose_count, PLURAL(job->loose_count),
            event->operation == OP_LAUNCH ? "NCCL" : analysis->recording->names.items[event->name],
            event_place(&analysis->arena, analysis->recording, longest), DURATION(job->most_loose_ns)));
}

static bool has_process_without_gpu_records(const struct recording *recording)
{
    bool has_launch = false;
    bool has_record = false;
    for (uint32_t i = 0; i < recording->events.count; i++) {
        const struct event *event = &recording->events.items[i];
        has_launch |= event->operation == OP_LAUNCH && event_took_effect(event);
        has_record |= event->work_count > 0 || event->flags & EVENT_UNTIMED;
        if (!event_ends_process(recording, i))
            continue;
        if (has_launch && !has_record && !(event_process_flags(recording, event) & PROCESS_CUT_SHORT))
            return true;
        has_launch = false;
        has_record = false;
    }
    return false;
}

static void add_for_untimed_work(struct analysis *analysis)
{
    size_t count = 0;
    size_t estimated = 0;
    array_each (event, &analysis->recording->events) {
        count += event->flags & EVENT_UNTIMED && !event_work_is_estimated(event);
        estimated += event_work_is_estimated(event);
    }
    if (estimated > 0)
        add(analysis, ESTIMATED_WORK_CAUSE, NULL,
            arena_format(
                &analysis->arena,
                "the GPU times of %zu of %zu kernels and copies are estimates, from the timed rounds of "
                "their steady loops. That is usual for a fast loop: record with --time-all only if you need "
                "each one's own time",
                estimated, analysis->recording->works.count));
    if (count > 0)
        add(analysis, "untimed_work", NULL,
            arena_format(&analysis->arena,
                         "CUPTI gave no times for the GPU work of %zu call%s, so savings may be off: "
                         "wait for the GPU before the program ends, and leave some of its memory free",
                         count, PLURAL(count)));
}

// What that leaves unknown is among the doubts.
static void add_for_unknown_functions(struct analysis *analysis)
{
    const struct recording *recording = analysis->recording;
    string_array names = {0};
    struct map listed = {0};
    array_each (event, &recording->events) {
        if (event->operation != OP_UNKNOWN || !event_is_call(event) || !event_took_effect(event))
            continue;
        uint32_t name = event->driver_name != 0 ? event->driver_name : event->name;
        if (!map_get(&listed, name))
            array_push(&names, recording->names.items[name]);
        map_put(&listed, name, 1);
    }
    map_free(&listed);
    if (names.count > 0)
        add(analysis, "unknown_function", NULL,
            arena_format(
                &analysis->arena,
                "cuadvise cannot tell what a call of %s does, and takes it to touch any memory and to rely "
                "on any wait: calls that it may depend on are unknown",
                list_names(analysis, &names)));
}

static bool has_finding_without_line(const struct analysis *analysis)
{
    const struct recording *recording = analysis->recording;
    array_each (finding, &analysis->findings) {
        const struct frame *site = stack_site(recording, finding->path->stack);
        if (site && site->line == 0 && site->flags & FRAME_IN_EXECUTABLE && !(site->flags & FRAME_REPLACED))
            return true;
    }
    return false;
}

void omissions_add_of_recording(struct analysis *analysis)
{
    add_for_processes(analysis);
    add_for_flags(analysis);
    add_for_missing_ranks(analysis);
    add_for_short_ranks(analysis);
    add_for_other_ranks(analysis);
    add_for_loose_calls(analysis);
    if (has_process_without_gpu_records(analysis->recording))
        add(analysis, "no_gpu_times", "*",
            "CUPTI reported none of the kernels that were launched, so no saving can be predicted: if the "
            "program has a profiler linked into it, turn that off, and record again");
    add_for_untimed_work(analysis);
    add_for_unknown_functions(analysis);
    array_each (message, &analysis->recording->messages)
        add(analysis, "collector", NULL, *message);
    if (has_finding_without_line(analysis))
        add(analysis, "no_lines", NULL,
            "the program has no line information, so findings name functions and cannot be patched: add -g "
            "to nvcc's flags, and record again");
}

kind_set omissions_hidden_kinds(const struct analysis *analysis, bool counts_window)
{
    kind_set kinds = 0;
    array_each (omission, &analysis->omissions) {
        if (!omission->path && omission->at_stake_ns == 0 && (counts_window || !omission->is_window))
            kinds |= omission->kinds;
    }
    return kinds;
}

bool analysis_judged_all(const struct analysis *analysis)
{
    array_each (omission, &analysis->omissions) {
        if (omission_hides_something(omission) && !omission->is_window)
            return false;
    }
    return true;
}
