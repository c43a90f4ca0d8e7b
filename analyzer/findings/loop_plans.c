#include "analyzer/findings/loop_plans.h"

#include "analyzer/model/calls.h"
#include "analyzer/model/places.h"
#include "analyzer/replay/graphs.h"
#include "support/median.h"
#include "support/text.h"

// In simulated events.
#define STEP_BUDGET 24000000ULL

enum {
    LEAST_NODES = 8,        // a graph takes in further iterations until it has so many
    LEAST_GAIN_ONE_IN = 10, // of the loop's time once all else is done
    LEAST_SHARE_ONE_IN = 5, // of what all steps save
};

// The findings of these kinds are steps as they are.
static const struct {
    const char *kinds;
    const char *name;
    const char *text;
} borrowed_steps[] = {
    {"sync.unnecessary", "waits", "remove the needless waits"},
    {"copy.duplicate copy.round_trip copy.reupload copy.refetch *.unread", "copies",
     "remove the needless copies and fills"},
    {"alloc.repeated alloc.unused setup.repeated", "allocations", "allocate and set up once"},
    {"copy.pageable", "pinning", "pin the host's buffers, or keep their data on the GPU"},
};

struct planning {
    struct analysis *analysis;
    struct loop_plan plan;
    bool *is_in_loop; // for each event
    size_t *replays_left;
};

static int64_t replay_steps(const struct planning *planning)
{
    if (*planning->replays_left == 0)
        return -1;
    --*planning->replays_left;
    change_selection changes = {0};
    change_selection_add(&changes, &planning->plan.changes);
    int64_t saving_ns = analysis_predict(planning->analysis, &changes).most_ns;
    array_free(&changes);
    return GREATER(saving_ns, 0);
}

// `calls` are those of the whole loop. A step is left out if most iterations have none.
static void end_step(struct planning *planning, struct loop_step step, size_t first_change)
{
    struct loop_plan *plan = &planning->plan;
    step.calls = loop_mean_count(&plan->loop, step.calls);
    if (step.calls == 0) {
        plan->changes.count = first_change;
        return;
    }
    step.saving_ns = replay_steps(planning);
    plan->steps[plan->step_count++] = step;
}

// Returns how many of the finding's own calls that were.
static size_t borrow_changes(struct planning *planning, const struct finding *finding, unsigned more_flags)
{
    size_t calls = 0;
    array_each (change, &finding->changes) {
        if (!planning->is_in_loop[change->event])
            continue;
        array_push(&planning->plan.changes, *change);
        array_last(&planning->plan.changes)->flags |= more_flags | CHANGE_BORROWED;
        calls += analysis_path_of(planning->analysis, change->event) == finding->path;
    }
    return calls;
}

static void add_borrowed_step(struct planning *planning, const char *kinds, struct loop_step step,
                              const struct finding *left_out, unsigned more_flags)
{
    size_t first_change = planning->plan.changes.count;
    size_t most_calls = 0;
    array_each (finding, &planning->analysis->findings) {
        if (finding == left_out || !matches_any(finding->detector->kind, kinds))
            continue;
        size_t calls = borrow_changes(planning, finding, more_flags);
        if (calls > 0)
            array_push(&planning->plan.step_paths, finding->path - planning->analysis->paths.list.items);
        step.calls += calls;
        step.example = calls > most_calls ? finding->path->events[0] : step.example;
        most_calls = GREATER(most_calls, calls);
    }
    end_step(planning, step, first_change);
}

static size_t count_users_frames(const struct recording *recording, uint32_t stack)
{
    size_t count = 0;
    for (size_t depth = 0; depth < stack_depth(recording, stack); depth++)
        count += stack_frame_is_users(recording, stack, depth);
    return count;
}

// The host has to learn how to go on, so one stays: the last of those that are nearest to the loop's own
// code.
static const struct finding *deciding_readback(const struct planning *planning)
{
    const struct analysis *analysis = planning->analysis;
    id_array typical = loop_iteration(&planning->plan.loop, planning->plan.loop.typical);
    const struct finding *chosen = NULL;
    size_t fewest_frames = SIZE_MAX;
    uint32_t last_event = 0;
    array_each (finding, &analysis->findings) {
        uint32_t event = call_path_event_after(finding->path, typical.items[0] - 1);
        if (!same_string(finding->detector->kind, "sync.readback") || event > *array_last(&typical))
            continue;
        size_t frames = count_users_frames(analysis->recording, finding->path->stack);
        if (frames < fewest_frames || (frames == fewest_frames && event > last_event)) {
            chosen = finding;
            fewest_frames = frames;
            last_event = event;
        }
    }
    return chosen;
}

static bool follows_directly(const struct analysis *analysis, uint32_t before, uint32_t event)
{
    return analysis_event(analysis, before)->thread == analysis_event(analysis, event)->thread &&
           analysis_timing(analysis, event).after == before;
}

static void add_graphs(struct planning *planning, struct graph_builder *builder)
{
    const struct recorded_loop *loop = &planning->plan.loop;
    uint32_t before = NO_EVENT;
    for (size_t number = 0; number < loop_iteration_count(loop); number++) {
        id_array iteration = loop_iteration(loop, number);
        if (builder->node_count >= LEAST_NODES)
            graph_end(builder);
        array_each (event, &iteration) {
            if (before != NO_EVENT && !follows_directly(planning->analysis, before, *event))
                graph_end(builder);
            if (graph_ignores(builder, *event) || graph_can_hold(builder, *event))
                graph_add(builder, *event);
            else
                graph_end(builder);
            before = *event;
        }
    }
    graph_end(builder);
}

static void add_graph_step(struct planning *planning)
{
    struct analysis *analysis = planning->analysis;
    struct loop_plan *plan = &planning->plan;
    size_t first_change = plan->changes.count;
    uint16_t *earlier_flags = change_flags_by_event(analysis->recording, &plan->changes);
    struct graph_builder builder = {&analysis->timing, earlier_flags, &plan->changes};
    add_graphs(planning, &builder);
    free(earlier_flags);
    uint32_t example = analysis->paths.list.items[plan->loop.launch_paths.items[0]].events[0];
    end_step(planning,
             (struct loop_step){"graph", "launch the rest as a CUDA graph", builder.gathered_count, example},
             first_change);
}

static int64_t iteration_ns(const struct analysis *analysis, const id_array *events)
{
    int64_t total_ns = 0;
    array_each (event, events) {
        struct call_timing call = analysis_timing(analysis, *event);
        total_ns += call.gap_ns + call.own_ns + call.blocked_ns;
    }
    return total_ns;
}

static void time_iterations(const struct analysis *analysis, struct loop_plan *plan)
{
    const size_t most_samples = 1024;
    size_t count = loop_iteration_count(&plan->loop);
    ARRAY(int64_t) times = {0};
    for (size_t number = 0; number < count; number += count / most_samples | 1) {
        id_array events = loop_iteration(&plan->loop, number);
        array_push(&times, iteration_ns(analysis, &events));
    }
    plan->iteration_ns = median_of(times.items, times.count);
    array_free(&times);
    id_array typical = loop_iteration(&plan->loop, plan->loop.typical);
    array_each (event, &typical)
        plan->gpu_ns += work_span_ns(analysis->recording, analysis_event(analysis, *event));
}

// Tells cheaply whether a graph could help: the kernels must not be much longer than their launches.
static bool has_short_kernels(const struct analysis *analysis, const struct recorded_loop *loop)
{
    id_array typical = loop_iteration(loop, loop->typical);
    int64_t host_ns = 0;
    int64_t kernels_ns = 0;
    array_each (index, &typical) {
        const struct event *event = analysis_event(analysis, *index);
        struct call_timing call = analysis_timing(analysis, *index);
        bool is_launch = event->operation == OP_LAUNCH;
        host_ns += call.gap_ns + is_launch * call.own_ns;
        kernels_ns += is_launch * work_span_ns(analysis->recording, event);
    }
    return kernels_ns < 2 * host_ns;
}

// Without replays, it has to be plain that the GPU waits for the host.
static bool graph_pays(const struct analysis *analysis, const struct loop_plan *plan)
{
    const struct loop_step *graph = &plan->steps[GREATER(plan->step_count, 1) - 1];
    if (plan->step_count == 0 || !same_string(graph->name, "graph"))
        return false;
    if (graph->saving_ns < 0)
        return (int64_t)graph->calls * analysis->timing.launch_ns > plan->gpu_ns;
    int64_t before_ns = plan->step_count > 1 ? graph[-1].saving_ns : 0;
    int64_t round_ns = GREATER(plan->iteration_ns, plan->gpu_ns);
    int64_t loop_ns = LESSER(round_ns * (int64_t)loop_iteration_count(&plan->loop), analysis->run_ns);
    int64_t gain_ns = graph->saving_ns - before_ns;
    return gain_ns >= analysis->least_saving_ns && gain_ns >= (loop_ns - before_ns) / LEAST_GAIN_ONE_IN &&
           gain_ns >= graph->saving_ns / LEAST_SHARE_ONE_IN;
}

static void plan_steps(struct planning *planning)
{
    struct analysis *analysis = planning->analysis;
    planning->is_in_loop = allocate(analysis->recording->events.count, sizeof *planning->is_in_loop);
    array_each (event, &planning->plan.loop.events)
        planning->is_in_loop[*event] = true;
    time_iterations(analysis, &planning->plan);
    for (size_t i = 0; i < COUNT_OF(borrowed_steps); i++)
        add_borrowed_step(planning, borrowed_steps[i].kinds,
                          (struct loop_step){borrowed_steps[i].name, borrowed_steps[i].text}, NULL, 0);
    add_borrowed_step(planning, "sync.readback",
                      (struct loop_step){"scalars", "keep all scalars but one on the device"},
                      deciding_readback(planning), CHANGE_DROP);
    add_graph_step(planning);
    free(planning->is_in_loop);
}

static void free_plan(struct loop_plan *plan)
{
    recorded_loop_free(&plan->loop);
    array_free(&plan->step_paths);
    array_free(&plan->changes);
}

void loop_plans_make(struct analysis *analysis)
{
    recorded_loops loops = recorded_loops_find(analysis->recording, &analysis->paths);
    size_t replays_left = STEP_BUDGET / (analysis->recording->events.count + 1);
    array_each (loop, &loops) {
        replays_left = replays_left < MOST_LOOP_STEPS ? 0 : replays_left;
        struct planning planning = {analysis, {*loop}, .replays_left = &replays_left};
        if (has_short_kernels(analysis, loop))
            plan_steps(&planning);
        if (!graph_pays(analysis, &planning.plan)) {
            free_plan(&planning.plan);
            continue;
        }
        id_array typical = loop_iteration(loop, loop->typical);
        planning.plan.line = loop_line_find(&analysis->arena, analysis->recording, &typical);
        array_push(&analysis->loop_plans, planning.plan);
    }
    array_free(&loops);
}

void loop_plans_free(struct analysis *analysis)
{
    array_each (plan, &analysis->loop_plans)
        free_plan(plan);
    array_free(&analysis->loop_plans);
}

bool finding_leads_loop(const struct analysis *analysis, const struct finding *finding)
{
    return finding->loop &&
           finding->path == &analysis->paths.list.items[finding->loop->loop.launch_paths.items[0]];
}

bool finding_is_step_of(const struct analysis *analysis, const struct finding *finding,
                        const struct loop_plan *plan)
{
    array_each (number, &plan->step_paths) {
        if (finding->path == &analysis->paths.list.items[*number])
            return true;
    }
    return false;
}

const struct frame *finding_site(const struct analysis *analysis, const struct finding *finding,
                                 struct frame *room)
{
    if (!finding->loop || finding->loop->line.line == 0)
        return stack_site(analysis->recording, finding->path->stack);
    *room = *finding->loop->line.frame;
    room->line = finding->loop->line.line;
    room->source = 0;
    return room;
}

const char *finding_source_line(const struct analysis *analysis, const struct finding *finding)
{
    const struct frame *site = stack_site(analysis->recording, finding->path->stack);
    if (finding->loop && finding->loop->line.line != 0)
        return finding->loop->line.text;
    return analysis->recording->names.items[site ? site->source : 0];
}
