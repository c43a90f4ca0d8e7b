#include "advisor/prove/early_exits.h"

#include "advisor/flow/effects.h"
#include "advisor/flow/search.h"

#define CALLS_THAT_DO_NOT_THROW "operator<< write put flush endl set[wpf]* push_back emplace_back min max"

// The mode is 0, or tells where the exception of the step before would have led.
struct exit_search {
    struct search search;
    const struct node *statement;
};

static bool is_idle_throw(const struct instruction *instruction)
{
    const struct node *call = instruction->node;
    return instruction->kind == DO_BRANCH && instruction->effects & EFFECT_THROW && call && call->library &&
           call->library->class != CALL_UNKNOWN && instruction->other != instruction->next &&
           matches_any(call->name, CALLS_THAT_DO_NOT_THROW);
}

static enum search_move seek_exit(struct search *search, struct search_point *point)
{
    const struct node *statement = ((struct exit_search *)search)->statement;
    const struct instruction *instruction = instruction_at(point->step);
    if (point->mode == point->step.index + 1 ||
        (instruction->kind == DO_LEAVE && instruction->node == statement) ||
        (point->is_doomed && search->assumption != ALL_SUCCEED))
        return SEARCH_STOP;
    point->mode = is_idle_throw(instruction) ? instruction->other + 1 : 0;
    bool is_outside = instruction->kind == DO_RETURN || instruction->kind == DO_UNWIND ||
                      (instruction->node && !node_contains(statement, instruction->node));
    search->is_done = instruction->kind == DO_EXIT ||
                      (point->step.instance->graph->function == statement->function && is_outside);
    return SEARCH_ON;
}

static bool has_exit(const struct flow *flow, const struct node *statement, enum status_assumption assumption)
{
    struct exit_search walk = {{flow, seek_exit, .assumption = assumption}, statement};
    search_run_from(&walk.search, statement, DO_ENTER, 0);
    return walk.search.is_done;
}

bool may_leave_early(const struct flow *flow, const struct node *statement)
{
    return has_exit(flow, statement, ALL_SUCCEED);
}

bool may_leave_and_go_on(const struct flow *flow, const struct node *statement)
{
    return has_exit(flow, statement, ANY_MAY_FAIL);
}

bool may_leave_by_long_jump(const struct flow *flow, const struct effects *effects)
{
    return flow->graphs.has_long_jumps &&
           (effects->flags | flow->threads.flags) & (EFFECT_UNKNOWN | EFFECT_HIDDEN);
}

struct read_search {
    struct search search;
    const struct node *statement;
    const id_set *cells;
};

static bool step_may_read(const struct flow *flow, struct step step, const id_set *cells)
{
    enum instruction_kind kind = instruction_at(step)->kind;
    struct effects own = {0};
    const char *name;
    if (kind != DO_CALL && kind != DO_END && kind != DO_FREE)
        effects_add_all_of_step(flow, step, &own);
    bool reads = effects_read(flow, &own, cells, &name) || effects_expose(flow, &own, cells, true);
    effects_free(&own);
    return reads;
}

static enum search_move seek_doomed_read(struct search *search, struct search_point *point)
{
    const struct read_search *walk = (struct read_search *)search;
    const struct instruction *instruction = instruction_at(point->step);
    if (instruction->kind == DO_LEAVE && instruction->node == walk->statement)
        return SEARCH_STOP;
    search->is_done = point->is_doomed && step_may_read(search->flow, point->step, walk->cells);
    return SEARCH_ON;
}

bool failing_exit_may_read(const struct flow *flow, const struct node *statement, const id_set *cells)
{
    struct read_search walk = {{flow, seek_doomed_read, .assumption = ANY_MAY_FAIL}, statement, cells};
    search_run_from(&walk.search, statement, DO_ENTER, 0);
    return walk.search.is_done;
}
