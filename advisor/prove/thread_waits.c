#include "advisor/prove/thread_waits.h"

#include "advisor/flow/effects.h"
#include "advisor/flow/search.h"

// A shared instance has the entries of any of its callers, so each of those has to be asked.
static bool runs_only_on_threads(const struct instance *instance)
{
    bool is_only_there = instance->entries == AT_ANY_TIME;
    array_each (caller, &instance->callers) {
        is_only_there =
            is_only_there && (caller->instance == instance || (caller->instance->number < instance->number &&
                                                               runs_only_on_threads(caller->instance)));
    }
    return is_only_there;
}

static bool may_run_on_main(const struct flow *flow, const struct node *call)
{
    array_each (instance, flow_instances(flow, call->function)) {
        if (!runs_only_on_threads(*instance))
            return true;
    }
    return false;
}

// The main thread has no work in its own stream, so its wait would cover nothing.
static const char *doubt_call(struct arena *arena, const struct flow *flow, const struct node *call)
{
    bool is_wait = node_calls(call, CALL_DEVICE_WAIT) || node_calls(call, CALL_STREAM_WAIT);
    if (!is_wait && !node_calls(call, CALL_COPY))
        return NULL;
    if (flow->threads.flags & EFFECT_CLOCK)
        return arena_format(arena,
                            "a thread reads a clock, and the call at %s may wait for all threads first",
                            node_place(arena, call));
    if ((is_wait || flow->all.flags & EFFECT_CLOCK) && may_run_on_main(flow, call))
        return arena_format(arena, "the main thread may make the call at %s too, to wait for other work",
                            node_place(arena, call));
    return NULL;
}

struct own_wait_search {
    struct search search;
    const struct gpu_work *work;
};

static bool host_touches(const struct flow *flow, const id_set *touched, const id_set *cells)
{
    const char *name;
    array_each (cell, touched) {
        if (!cell_is_on_device(flow->cells, *cell) &&
            cells_overlap(flow->cells, &(id_set){cell, 1, 1}, cells, &name))
            return true;
    }
    return false;
}

// cudaFreeHost waits for the whole device, and a copy may use the host's memory at once.
static bool relies_on_work(const struct flow *flow, struct step step, const struct gpu_work *work)
{
    const struct instruction *instruction = instruction_at(step);
    bool is_copy = instruction->effects & EFFECT_COPY;
    if (instruction->kind == DO_CALL || instruction->effects & EFFECT_FREE)
        return false;
    struct effects own = {0};
    effects_add_all_of_step(flow, step, &own);
    id_set *changed = &own.sets[HOST_WRITES];
    id_set_add_all(changed, &own.sets[FREED]);
    bool relies = host_touches(flow, &own.sets[is_copy ? DEVICE_READS : HOST_READS], &work->writes) ||
                  host_touches(flow, changed, &work->writes) || host_touches(flow, changed, &work->reads);
    effects_free(&own);
    return relies;
}

static enum search_move seek_own_wait(struct search *search, struct search_point *point)
{
    const struct instruction *instruction = instruction_at(point->step);
    bool waits = instruction->kind == DO_WAIT ? !node_calls(instruction->node, CALL_EVENT_WAIT)
                                              : copy_waits(search->flow, point->step, false);
    if (waits)
        return SEARCH_STOP;
    search->is_done = relies_on_work(search->flow, point->step, ((struct own_wait_search *)search)->work);
    return SEARCH_ON;
}

// Work that outlives its thread can still be timed.
static void end_thread(struct search *search, const struct search_point *point)
{
    search->is_done = !point->is_doomed && search->flow->all.flags & EFFECT_CLOCK;
}

static const char *doubt_work(struct arena *arena, const struct flow *flow, const struct gpu_work *work)
{
    struct own_wait_search walk = {{flow, seek_own_wait, end_thread, WAITS_SUCCEED}, work};
    struct search_start start = {work->step};
    search_run(&walk.search, &(search_start_array){&start, 1, 1});
    return walk.search.is_done
               ? arena_format(arena, "another thread may be the one that waits for the work of %s",
                              step_place(arena, work->step))
               : NULL;
}

const char *doubt_threads_wait_for_themselves(struct arena *arena, const struct flow *flow,
                                              const struct gpu_usage *usage, const node_array *calls)
{
    const char *doubt = NULL;
    array_each (call, calls)
        doubt = doubt ? doubt : doubt_call(arena, flow, *call);
    array_each (work, &usage->works) {
        if (!doubt && node_array_has(calls, instruction_at(work->step)->node))
            doubt = doubt_work(arena, flow, work);
    }
    return doubt;
}
