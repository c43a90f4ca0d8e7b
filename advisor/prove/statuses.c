#include "advisor/prove/statuses.h"

#include <string.h>

#include "advisor/flow/effects.h"
#include "advisor/flow/search.h"

struct failure_search {
    struct search search;
    bool is_tested;
    bool may_go_on;
};

static bool ends_handling(const struct search_point *point)
{
    const struct instruction *instruction = instruction_at(point->step);
    return instruction->kind == DO_ENQUEUE || instruction->flags & IS_LOOP_HEAD ||
           (instruction->kind == DO_EXIT && !point->is_failure);
}

static enum search_move follow_failure(struct search *search, struct search_point *point)
{
    struct failure_search *failure = (struct failure_search *)search;
    failure->is_tested |= point->is_decided;
    bool goes_on = ends_handling(point);
    failure->may_go_on |= goes_on && !point->is_doomed;
    return goes_on || point->is_doomed ? SEARCH_STOP : SEARCH_ON;
}

static void leave_with_failure(struct search *search, const struct search_point *point)
{
    (void)point;
    ((struct failure_search *)search)->may_go_on = true;
}

enum failure_handling handling_of_failure(const struct flow *flow, struct step status)
{
    struct failure_search failure = {{flow, follow_failure, leave_with_failure, FIRST_FAILS}};
    struct search_start start = {status};
    search_run(&failure.search, &(search_start_array){&start, 1, 1});
    if (!failure.may_go_on)
        return FAILURE_ENDS_PROGRAM;
    return failure.is_tested ? FAILURE_IS_TESTED : FAILURE_IS_IGNORED;
}

enum {
    OUTSIDE_HANDLER,
    IN_HANDLER
};

// The search is done when a path goes on without a message.
static enum search_move seek_silence(struct search *search, struct search_point *point)
{
    const struct instruction *instruction = instruction_at(point->step);
    bool is_marker = instruction->kind == DO_ENTER || instruction->kind == DO_LEAVE;
    if (point->is_doomed || (point->mode == IN_HANDLER && instruction->effects & EFFECT_OUTPUT))
        return SEARCH_STOP;
    if (is_marker && instruction->node->flags & NODE_HANDLES_FAILURE)
        point->mode = instruction->kind == DO_ENTER ? IN_HANDLER : OUTSIDE_HANDLER;
    search->is_done = ends_handling(point);
    return SEARCH_ON;
}

static void leave_in_silence(struct search *search, const struct search_point *point)
{
    (void)point;
    search->is_done = true;
}

bool failure_is_shown(const struct flow *flow, struct step status)
{
    struct search search = {flow, seek_silence, leave_in_silence, FIRST_FAILS};
    search_run(&search, &(search_start_array){&(struct search_start){status}, 1, 1});
    return !search.is_done;
}

// A status that is kept or counted may be tested anywhere.
enum failure_handling handling_of_call(const struct flow *flow, const struct node *call)
{
    step_array statuses = flow_steps(flow, call, DO_STATUS);
    enum failure_handling weakest = statuses.count > 0 ? FAILURE_ENDS_PROGRAM : FAILURE_IS_IGNORED;
    array_each (status, &statuses) {
        if (handling_of_failure(flow, *status) != FAILURE_ENDS_PROGRAM)
            weakest = FAILURE_IS_TESTED;
    }
    array_free(&statuses);
    return weakest;
}

struct arrival_search {
    struct search search;
    const struct node *statement;
};

static enum search_move seek_arrival(struct search *search, struct search_point *point)
{
    const struct instruction *instruction = instruction_at(point->step);
    search->is_done =
        instruction->kind == DO_ENTER && instruction->node == ((struct arrival_search *)search)->statement;
    bool is_vital = instruction->kind == DO_STATUS &&
                    handling_of_failure(search->flow, point->step) == FAILURE_ENDS_PROGRAM;
    return is_vital ? SEARCH_STOP : SEARCH_ON;
}

bool follows_vital_call(const struct flow *flow, const struct node *statement)
{
    struct arrival_search arrival = {{flow, seek_arrival}, statement};
    struct search_start start = {{flow->instances.items[0], ENTRY_INSTRUCTION}};
    array_each (instance, flow_instances(flow, statement->function)) {
        if ((*instance)->entries)
            return false;
    }
    search_run(&arrival.search, &(search_start_array){&start, 1, 1});
    return !arrival.search.is_done;
}

#define CALL_EFFECTS (EFFECT_WAIT | EFFECT_COPY | EFFECT_ALLOCATE | EFFECT_FREE | EFFECT_ERROR_QUERY)

enum {
    BEFORE_CALL,
    AFTER_CALL
};

struct run_search {
    struct search search;
    struct step start;
    struct map seen;
    struct successful_run run;
};

static enum search_move follow_success(struct search *search, struct search_point *point)
{
    struct run_search *walk = (struct run_search *)search;
    const struct instruction *instruction = instruction_at(point->step);
    const struct node *statement = instruction_at(walk->start)->node;
    bool is_at_home = point->step.instance == walk->start.instance;
    if (is_at_home && instruction->kind == DO_LEAVE && instruction->node == statement) {
        walk->run.may_skip_call |= point->mode == BEFORE_CALL;
        return SEARCH_STOP;
    }
    if (instruction->effects & CALL_EFFECTS)
        point->mode = AFTER_CALL;
    bool has_left = instruction->kind == DO_RETURN || instruction->kind == DO_UNWIND ||
                    (instruction->node && !node_contains(statement, instruction->node));
    if (instruction->kind == DO_EXIT || (is_at_home && has_left)) {
        walk->run.may_leave = true;
        return SEARCH_STOP;
    }
    if (!map_get(&walk->seen, hash_pair(step_number(point->step), 0)))
        array_push(&walk->run.steps, point->step);
    map_put(&walk->seen, hash_pair(step_number(point->step), 0), 1);
    return SEARCH_ON;
}

struct successful_run run_successfully(const struct flow *flow, struct step start)
{
    struct run_search walk = {{flow, follow_success, .assumption = ALL_SUCCEED}, start};
    struct search_start first = {start};
    search_run(&walk.search, &(search_start_array){&first, 1, 1});
    map_free(&walk.seen);
    return walk.run;
}

static enum failure_handling handling_in_run(const struct flow *flow, struct step start)
{
    struct successful_run run = run_successfully(flow, start);
    enum failure_handling handling = FAILURE_IS_IGNORED;
    array_each (step, &run.steps) {
        if (instruction_at(*step)->kind == DO_STATUS)
            handling = handling_of_failure(flow, *step);
    }
    array_free(&run.steps);
    return handling;
}

enum failure_handling handling_in_statement(const struct flow *flow, const struct node *statement)
{
    step_array starts = flow_steps(flow, statement, DO_ENTER);
    enum failure_handling weakest = starts.count > 0 ? FAILURE_ENDS_PROGRAM : FAILURE_IS_IGNORED;
    array_each (start, &starts) {
        enum failure_handling handling = handling_in_run(flow, *start);
        weakest = LESSER(weakest, handling);
    }
    array_free(&starts);
    return weakest;
}

// A variable of a macro's or of a callee's, or a temporary.
static bool is_statements_own(const struct flow *flow, struct step start, const struct successful_run *run,
                              uint32_t cell)
{
    const struct cell *root = cell_root(flow->cells, cell);
    while (root->kind == ROOT_STORAGE)
        root = cell_root(flow->cells, root->parent);
    if (!root->instance || root->kind == ROOT_NEW)
        return false;
    if (root->instance == start.instance) {
        const struct node *maker = root->symbol ? root->symbol->declaration : root->maker;
        return maker && node_contains(instruction_at(start)->node, maker);
    }
    array_each (step, &run->steps) {
        if (step->instance == root->instance)
            return true;
    }
    return false;
}

// An allocation writes the one pointer that it is given.
static bool changes_outer_memory(const struct flow *flow, struct step start, const struct successful_run *run,
                                 struct step step)
{
    const struct instruction *instruction = instruction_at(step);
    bool changes = instruction->kind == DO_WRITE ||
                   (instruction->kind == DO_FREE && !(instruction->effects & EFFECT_FREE));
    if (!changes || (instruction->node && node_calls(instruction->node, CALL_ALLOCATE) &&
                     !strstr(instruction->node->name, "Pitch")))
        return false;
    id_set cells = {0};
    bool is_outer = false;
    flow_memory(flow, step, instruction->address, &cells);
    array_each (cell, &cells)
        is_outer = is_outer || !is_statements_own(flow, start, run, *cell);
    array_free(&cells);
    return is_outer;
}

static enum statement_role role_of_instance(const struct flow *flow, struct step start, unsigned effect_flag)
{
    struct successful_run run = run_successfully(flow, start);
    size_t calls = 0;
    bool does_more = run.may_leave;
    array_each (step, &run.steps) {
        const struct instruction *instruction = instruction_at(*step);
        calls += instruction->effects == effect_flag;
        does_more = does_more || (instruction->effects != 0 && instruction->effects != effect_flag) ||
                    instruction->flags & IS_LOOP_HEAD || changes_outer_memory(flow, start, &run, *step);
    }
    array_free(&run.steps);
    if (calls != 1 || does_more)
        return DOES_MORE;
    return run.may_skip_call ? MAY_MAKE_CALL : MAKES_CALL;
}

enum statement_role role_of_statement(const struct flow *flow, const struct node *statement,
                                      unsigned effect_flag)
{
    step_array starts = flow_steps(flow, statement, DO_ENTER);
    bool is_alone = statement_has_own_text(statement) && statement->kind != NODE_DECLARATIONS &&
                    !statement_gives_value(statement);
    enum statement_role role = starts.count > 0 && is_alone ? MAKES_CALL : DOES_MORE;
    array_each (start, &starts) {
        enum statement_role own = role == DOES_MORE ? role : role_of_instance(flow, *start, effect_flag);
        role = LESSER(role, own);
    }
    array_free(&starts);
    return role;
}
