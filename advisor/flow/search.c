#include "advisor/flow/search.h"

#include "advisor/flow/known_value.h"

struct path {
    struct step step;
    uint32_t mode;
    bool is_doomed;
    bool is_first;
    bool has_failed; // and is followed only while the program may go on
    struct known_value known;
    uint32_t summary; // of the call of a shared instance that it is in, counted from 1; or 0
};

typedef ARRAY(struct path) path_array;

// How the paths that enter a shared instance in one state leave it.
struct summary {
    path_array callers;
    path_array ends;
};

struct solver {
    struct search *search;
    path_array open;
    struct map seen;
    struct map summary_numbers;
    ARRAY(struct summary) summaries;
};

static uint64_t key_of(const struct path *path)
{
    uint64_t key = hash_pair((uint64_t)step_number(path->step) << 32 | path->mode,
                             (uint64_t)path->summary << 2 | path->has_failed << 1 | path->is_doomed);
    if (!path->known.subject)
        return key;
    return hash_pair(hash_pair(key, (uintptr_t)path->known.subject),
                     (uint64_t)path->known.value << 1 | path->known.is_exact);
}

static void go_to(struct solver *solver, struct path path, uint32_t index)
{
    path.step.index = index;
    if (index == NO_INSTRUCTION || map_get(&solver->seen, key_of(&path)))
        return;
    map_put(&solver->seen, key_of(&path), 1);
    array_push(&solver->open, path);
}

// A function's result becomes that of the call, and its variables are gone.
static void resume(struct solver *solver, struct path end, struct step caller, uint32_t summary)
{
    const struct instruction *call = instruction_at(caller);
    const struct function *callee = end.step.instance->graph->function;
    bool unwinds = end.step.index == UNWIND_INSTRUCTION;
    if (end.known.subject == callee && !unwinds && call->node && call->node->kind == NODE_CALL &&
        (call->node->callee || call->node->flags & NODE_IS_INDIRECT)) {
        end.known.subject = call->node;
        end.known.function = call->node->function;
    } else if (end.known.function == callee) {
        end.known = (struct known_value){0};
    }
    end.step = caller;
    end.summary = summary;
    go_to(solver, end, unwinds ? call->other : call->next);
}

static void leave_function(struct solver *solver, const struct path *path, const struct search_point *point)
{
    const struct instance *instance = path->step.instance;
    bool is_seen_to_return = !instance->own_entries;
    if (instance->is_shared && path->summary != 0) {
        struct summary *summary = &solver->summaries.items[path->summary - 1];
        array_push(&summary->ends, *path);
        array_each (caller, &summary->callers)
            resume(solver, *path, caller->step, caller->summary);
        return;
    }
    array_each (caller, &instance->callers) {
        if (instruction_at(*caller)->kind == DO_CALL)
            resume(solver, *path, *caller, path->summary);
        else
            is_seen_to_return = false;
    }
    if (!is_seen_to_return && solver->search->leave)
        solver->search->leave(solver->search, point);
}

// What is known of an argument is known of the parameter.
static struct known_value known_in_callee(const struct solver *solver, const struct path *path,
                                          const struct function *callee)
{
    const struct node *call = instruction_at(path->step)->node;
    for (size_t i = 0;
         call && call->kind == NODE_CALL && call->callee == callee && i < callee->parameters.count; i++) {
        const struct symbol *parameter = callee->parameters.items[i];
        struct known_value value = known_value_of(node_argument_for(call, parameter), path->known);
        bool is_steady = parameter->is_reference
                             ? node_argument_for(call, parameter) &&
                                   node_argument_for(call, parameter)->flags & NODE_IS_CONST_ARGUMENT
                             : graphs_track(&solver->search->flow->graphs, parameter);
        if (value.subject && is_steady)
            return (struct known_value){parameter, callee, value.value, value.is_exact};
    }
    return path->known.function == callee ? (struct known_value){0} : path->known;
}

static void enter_function(struct solver *solver, const struct path *caller, const struct instance *callee)
{
    struct path path = *caller;
    path.known = known_in_callee(solver, caller, callee->graph->function);
    path.step = (struct step){callee, ENTRY_INSTRUCTION};
    if (callee->is_shared) {
        path.summary = 0;
        uint64_t key = key_of(&path);
        if (map_get(&solver->summary_numbers, key) == 0) {
            array_push(&solver->summaries, (struct summary){0});
            map_put(&solver->summary_numbers, key, (uint32_t)solver->summaries.count);
        }
        path.summary = map_get(&solver->summary_numbers, key);
        struct summary *summary = &solver->summaries.items[path.summary - 1];
        array_push(&summary->callers, *caller);
        array_each (end, &summary->ends)
            resume(solver, *end, caller->step, caller->summary);
    }
    go_to(solver, path, ENTRY_INSTRUCTION);
}

static void take_call(struct solver *solver, const struct path *path)
{
    const struct instruction *instruction = instruction_at(path->step);
    array_each (target, step_targets(path->step))
        enter_function(solver, path, *target);
    if (step_may_call_nothing(path->step))
        go_to(solver, *path, instruction->next);
}

// No edit moves a query or a setting, and a program may well take its failure for an answer.
static bool may_fail(enum call_class class, enum status_assumption assumption)
{
    bool is_wait = class >= CALL_DEVICE_WAIT && class <= CALL_EVENT_WAIT;
    if (assumption == ALL_SUCCEED)
        return class < CALL_ERROR_QUERY || class == CALL_ALIAS;
    return assumption == ANY_MAY_FAIL || !is_wait;
}

static void take_status(struct solver *solver, struct path path, bool is_first)
{
    const struct instruction *instruction = instruction_at(path.step);
    enum call_class class = instruction->node->library->class;
    enum status_assumption assumption = solver->search->assumption;
    bool must_fail = assumption == FIRST_FAILS && is_first;
    path.known = (struct known_value){instruction->node, instruction->node->function, 0, true};
    if (!must_fail)
        go_to(solver, path, instruction->next);
    path.known.is_exact = false;
    path.has_failed = assumption == ALL_SUCCEED || assumption == FAILURES_GO_ON;
    if (must_fail || may_fail(class, assumption))
        go_to(solver, path, instruction->next);
}

static struct known_value known_after_write(const struct solver *solver, const struct path *path)
{
    const struct instruction *write = instruction_at(path->step);
    const struct function *function = path->step.instance->graph->function;
    struct known_value value = known_value_of(write->operand, path->known);
    bool is_result = write->variable == function;
    if (is_result && !value.subject && write->operand->flags & NODE_IS_CONSTANT)
        return (struct known_value){function, function, write->operand->value, true};
    if (value.subject && (is_result || graphs_track(&solver->search->flow->graphs, write->variable)))
        return (struct known_value){write->variable, function, value.value, value.is_exact};
    return path->known.subject == write->variable ? (struct known_value){0} : path->known;
}

// A call's result is of no more use once its statement has been decided.
static void take_branch(struct solver *solver, struct path path)
{
    const struct instruction *branch = instruction_at(path.step);
    struct known_value value = known_value_of(branch->operand, path.known);
    bool is_whole_condition = branch->operand && branch->operand->parent->condition == branch->operand;
    if (value.subject && is_whole_condition && !known_value_is_true(path.known))
        path.known = (struct known_value){0};
    if (!value.subject || known_value_is_true(value))
        go_to(solver, path, branch->next);
    if (!value.subject || !known_value_is_true(value))
        go_to(solver, path, branch->other);
}

static uint32_t end_of_statement(const struct solver *solver, struct step start)
{
    array_each (index, &solver->search->flow->by_node.items[instruction_at(start)->node->number]) {
        if (instruction_at((struct step){start.instance, *index})->kind == DO_LEAVE)
            return *index;
    }
    return NO_INSTRUCTION;
}

// The result of a call is stale when the call runs again, and of no use after its statement.
static bool is_spent(const struct path *path)
{
    const struct instruction *instruction = instruction_at(path->step);
    if (!path->known.subject || !instruction->node ||
        (instruction->kind != DO_LEAVE && instruction->kind != DO_CALL))
        return false;
    if (instruction->kind == DO_CALL)
        return path->known.subject == instruction->node;
    each_node (node, instruction->node->kind == NODE_BLOCK ? NULL : instruction->node) {
        if (node == path->known.subject)
            return true;
    }
    return false;
}

static void advance(struct solver *solver, struct path path, const struct search_point *point, bool is_first)
{
    const struct instruction *instruction = instruction_at(path.step);
    path.known = is_spent(&path) ? (struct known_value){0} : path.known;
    switch (instruction->kind) {
    case DO_CALL:
        take_call(solver, &path);
        break;
    case DO_RETURN:
    case DO_UNWIND:
        leave_function(solver, &path, point);
        break;
    case DO_STATUS:
        take_status(solver, path, is_first);
        break;
    case DO_BRANCH:
        take_branch(solver, path);
        break;
    default:
        path.known = instruction->variable ? known_after_write(solver, &path) : path.known;
        go_to(solver, path, instruction->next);
    }
}

static void make_move(struct solver *solver, struct path path, const struct search_point *point,
                      enum search_move move, bool is_first)
{
    if (move == SEARCH_SKIP || move == SEARCH_SKIP_OR_ON)
        go_to(solver, path, end_of_statement(solver, path.step));
    if (move == SEARCH_ON || move == SEARCH_SKIP_OR_ON)
        advance(solver, path, point, is_first);
}

static void visit(struct solver *solver, struct path path)
{
    const struct instruction *instruction = instruction_at(path.step);
    bool is_first = path.is_first;
    bool tests = instruction->kind == DO_BRANCH || instruction->kind == DO_EXIT;
    struct known_value value = known_value_of(tests ? instruction->operand : NULL, path.known);
    path.is_first = false;
    path.is_doomed |= (instruction->flags & IS_DOOMED) != 0;
    if (path.has_failed && path.is_doomed)
        return;
    struct search_point point = {path.step,
                                 path.mode,
                                 false,
                                 path.is_doomed,
                                 value.subject != NULL,
                                 instruction->flags & IS_FAILURE ||
                                     (value.subject && known_value_is_true(value))};
    enum search_move move =
        instruction->flags & IS_ONLY_ON_DEVICE ? SEARCH_ON : solver->search->visit(solver->search, &point);
    if (point.keeps_old_mode)
        make_move(solver, path, &point, move, is_first);
    path.mode = point.mode;
    make_move(solver, path, &point, move, is_first);
}

// The nearest steps come first, so that the first hazard found is the one that a reader would name.
void search_run(struct search *search, const search_start_array *starts)
{
    struct solver solver = {search};
    array_each (start, starts)
        go_to(&solver, (struct path){start->step, start->mode, .is_first = true}, start->step.index);
    while (solver.open.count > 0 && !search->is_done) {
        path_array round = solver.open;
        solver.open = (path_array){0};
        for (size_t i = 0; i < round.count && !search->is_done; i++)
            visit(&solver, round.items[i]);
        array_free(&round);
    }
    array_each (summary, &solver.summaries) {
        array_free(&summary->callers);
        array_free(&summary->ends);
    }
    array_free(&solver.summaries);
    array_free(&solver.open);
    map_free(&solver.seen);
    map_free(&solver.summary_numbers);
}

void search_run_from(struct search *search, const struct node *node, enum instruction_kind kind,
                     uint32_t mode)
{
    step_array steps = flow_steps(search->flow, node, kind);
    search_start_array starts = {0};
    array_each (step, &steps)
        array_push(&starts, (struct search_start){*step, mode});
    search_run(search, &starts);
    array_free(&starts);
    array_free(&steps);
}

enum search_move move_past_edits(const struct search_point *point)
{
    const struct instruction *instruction = instruction_at(point->step);
    return instruction->kind == DO_ENTER && instruction->node->flags & NODE_IS_REMOVED ? SEARCH_SKIP_OR_ON
                                                                                       : SEARCH_ON;
}
