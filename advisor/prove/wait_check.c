#include "advisor/prove/wait_check.h"

#include <string.h>

#include "advisor/prove/loops.h"
#include "advisor/prove/pending.h"
#include "advisor/prove/statuses.h"

bool wait_places_have(const wait_place_list *places, struct wait_place place)
{
    array_each (other, places) {
        if (other->is_after == place.is_after && node_is_twin(other->statement, place.statement) &&
            statement_of(place.statement) == place.statement)
            return true;
    }
    return false;
}

static const char *check_stream(struct pending pending)
{
    const struct flow *flow = pending.search.flow;
    id_set reads = {0};
    id_set writes = {0};
    for (const struct gpu_work *work = pending.first; work < pending.end; work++) {
        id_set_add_all(&reads, &work->reads);
        id_set_add_all(&writes, &work->writes);
        pending.effects |= work->effects;
    }
    region_init(&pending.reads, flow->cells, &reads);
    region_init(&pending.writes, flow->cells, &writes);
    pending_follow(&pending);
    bool is_excused = pending.question->postponement && pending.question->postponement->trusts_recording;
    if (pending.has_reached_wait && !pending.objection && !is_excused)
        pending_check_threads(&pending);
    region_free(&pending.reads);
    region_free(&pending.writes);
    array_free(&reads);
    array_free(&writes);
    return pending.objection;
}

const char *check_new_place(struct arena *arena, const struct flow *flow, const struct gpu_usage *usage,
                            const struct wait_question *question)
{
    const struct postponement *postponement = question->postponement;
    if (postponement ? postponement->trusts_recording : !question->loop && !question->last_passed)
        return NULL;
    struct map known = {0};
    struct pending pending = {{flow}, arena, usage, question, .known = &known};
    const char *objection = NULL;
    array_each (work, &usage->works) {
        if (!objection && work->effects & (EFFECT_TRAP | EFFECT_DEVICE_OUTPUT) && !work->is_unseen &&
            pending_reaches_new_place(&pending, work))
            objection = arena_format(
                arena, "the work of %s may print or end itself, and the moved call would wait for it too",
                step_place(arena, work->step));
    }
    map_free(&known);
    return objection;
}

const char *find_overtaken_output(struct arena *arena, const struct flow *flow, const struct gpu_usage *usage)
{
    struct map known = {0};
    struct pending pending = {{flow}, arena, usage, &(struct wait_question){0}, .known = &known};
    const struct gpu_work *found = NULL;
    array_each (work, &usage->works) {
        if (!found && work->effects & EFFECT_DEVICE_OUTPUT && !work->is_unseen &&
            (flow->threads.flags & EFFECT_OUTPUT || pending_reaches_output(&pending, work)))
            found = work;
    }
    map_free(&known);
    return found ? arena_format(arena,
                                "what the work of %s prints may show after the host's output, and the edit "
                                "may wait for it sooner",
                                step_place(arena, found->step))
                 : NULL;
}

const char *check_wait(struct arena *arena, const struct flow *flow, const struct gpu_usage *usage,
                       const struct wait_question *question)
{
    const struct gpu_work *all_end = usage->works.items + usage->works.count;
    const char *objection = NULL;
    struct map known = {0};
    for (const struct gpu_work *first = usage->works.items;
         first < all_end && !objection_is_final(objection) && !(objection && question->postponement);) {
        const struct gpu_work *end = first;
        while (end < all_end && works_share_stream(first, end))
            end++;
        objection = check_stream((struct pending){
            {flow}, arena, usage, question, first, end, .known = &known, .objection = objection});
        first = end;
    }
    map_free(&known);
    return objection ? objection : check_new_place(arena, flow, usage, question);
}

bool jump_takes_wait(const struct flow *flow, const struct node *jump, const struct node *loop)
{
    return is_jump_out_of(jump, loop) &&
           !(statement_of(jump) && flow_is_doomed_at(flow, statement_of(jump), DO_ENTER));
}

bool objection_is_final(const char *objection)
{
    return objection && (strstr(objection, LOST_ERROR) || strstr(objection, UNSEEN_CLOCK));
}

// The copies that a statement makes, itself or in a helper.
static step_array copies_of(const struct flow *flow, const struct node *statement)
{
    step_array starts = flow_steps(flow, statement, DO_ENTER);
    step_array copies = {0};
    array_each (start, &starts) {
        struct successful_run run = run_successfully(flow, *start);
        array_each (step, &run.steps) {
            if (instruction_at(*step)->effects & EFFECT_COPY)
                array_push(&copies, *step);
        }
        array_free(&run.steps);
    }
    array_free(&starts);
    return copies;
}

// A host function is not certain to be done when a copy from pageable memory reads its source.
static bool comes_first(const struct flow *flow, const struct gpu_work *work, const step_array *copies)
{
    const struct node *call = instruction_at(work->step)->node;
    bool is_first = work->stream.holder == 0 && !(call && node_calls(call, CALL_HOST_FUNCTION));
    array_each (copy, copies) {
        if (step_number(*copy) == step_number(work->step))
            return true;
        is_first =
            is_first && stream_follows(handle_of(flow, *copy, instruction_at(*copy)->stream), work->stream);
    }
    return is_first;
}

const struct gpu_work *find_pending_writer(const struct flow *flow, const struct gpu_usage *usage,
                                           const struct node *statement, const id_set *cells)
{
    struct map known = {0};
    struct wait_question question = {statement};
    struct pending pending = {{flow}, NULL, usage, &question, .known = &known};
    const struct gpu_work *found = NULL;
    step_array copies = copies_of(flow, statement);
    array_each (work, &usage->works) {
        const char *name;
        if (!found && cells_overlap(flow->cells, &work->writes, cells, &name) &&
            !comes_first(flow, work, &copies) && pending_reaches_wait(&pending, work))
            found = work;
    }
    array_free(&copies);
    map_free(&known);
    return found;
}
