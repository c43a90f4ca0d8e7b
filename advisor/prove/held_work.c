#include "advisor/prove/held_work.h"

#include "advisor/flow/search.h"

#define NOT_SEEN (EFFECT_UNKNOWN | EFFECT_HIDDEN)
#define USES_GPU                                                                                          \
    (EFFECT_WAIT | EFFECT_COPY | EFFECT_GPU_WORK | EFFECT_ALLOCATE | EFFECT_FREE | EFFECT_DEVICE_CHANGE | \
     EFFECT_DESTROY | EFFECT_GPU_QUERY | EFFECT_SETTING)

enum mode {
    BEFORE_LOOP,
    NONE_HELD,
    SOME_HELD,
    AFTER_RESET, // on the way to a failing exit
};

struct holding {
    struct search search;
    struct arena *arena;
    const struct held_question *question;
    struct effects work; // of all that may be held
    struct held_answer answer;
    bool has_kept_call;
    bool has_kept_routine;
    struct step release; // that may give a kept call another meaning
    struct step set_up;  // the same for a kept routine
};

static unsigned marks_of(const struct holding *holding, const struct node *node)
{
    return node ? holding->question->marks[node->number] : 0;
}

static bool changes_only_its_own(const struct flow *flow, const struct node *expression)
{
    each_node (node, expression) {
        bool is_pure_call = node->kind != NODE_CALL || node->flags & NODE_IS_CONSTRUCTION || !node->library ||
                            node_calls(node, CALL_ACCESSOR) || node_calls(node, CALL_IDENTITY) ||
                            node_calls(node, CALL_PLAIN) || node_calls(node, CALL_METHOD);
        if (node->kind == NODE_ASSIGN || node->kind == NODE_NEW || node->kind == NODE_LAMBDA ||
            node->flags & NODE_IS_VOLATILE || !is_pure_call)
            return false;
    }
    struct effects effects = {0};
    effects_add(flow, expression, NULL, &effects);
    bool is_pure = !(effects.flags & ~EFFECT_THROW) && effects.sets[FREED].count == 0;
    array_each (cell, &effects.sets[HOST_WRITES])
        is_pure = is_pure && (cell_root(flow->cells, *cell)->kind == ROOT_TEMPORARY ||
                              flow->cells->items[*cell].root == CELL_LIBRARY_STATE);
    effects_free(&effects);
    return is_pure;
}

// The library's other functions are taken to throw for want of memory at most.
static bool may_throw(const struct flow *flow, const struct node *operand)
{
    each_node (node, operand) {
        bool is_suspect = node->kind == NODE_THROW || node->kind == NODE_OPAQUE ||
                          (node->kind == NODE_CALL &&
                           (!node->library || matches_any(node->name, "at value get sto* any_cast")));
        if (is_suspect && effect_flags(flow, node) & EFFECT_THROW)
            return true;
    }
    return false;
}

// The stream is chosen before the arguments are worked out, and the rest of the configuration is written
// twice.
static bool has_quiet_operands(const struct flow *flow, const struct node *call)
{
    each_child (operand, call) {
        bool is_shape = call->flags & NODE_IS_LAUNCH && operand->next && !operand->next->next;
        if (may_throw(flow, operand))
            return false;
        if (is_shape ? !changes_only_its_own(flow, operand)
                     : (effect_flags(flow, operand) & ~EFFECT_THROW) != 0)
            return false;
    }
    return true;
}

bool call_can_be_held(const struct flow *flow, const struct node *call)
{
    if (!(call->flags & NODE_IS_LAUNCH))
        return !node_calls(call, CALL_LIBRARY_WORK) || has_quiet_operands(flow, call);
    struct effects own = {0};
    effects_add_own(flow, call, &own);
    effects_free(&own);
    return call->callee && statement_of(call) == call && !(own.flags & (EFFECT_DEVICE_OUTPUT | NOT_SEEN)) &&
           has_quiet_operands(flow, call);
}

enum contact {
    NO_CONTACT,
    VAGUE_CONTACT, // the flow analysis has lost track of one side
    SHARED_MEMORY,
};

static enum contact contact_with_cell(const struct holding *holding, uint32_t cell, bool is_write)
{
    const cell_array *cells = holding->search.flow->cells;
    const char *name;
    id_set one = {&cell, 1, 1};
    if (cell_is_on_device(cells, cell) ||
        !(cells_overlap(cells, &one, &holding->work.sets[DEVICE_WRITES], &name) ||
          (is_write && cells_overlap(cells, &one, &holding->work.sets[DEVICE_READS], &name))))
        return NO_CONTACT;
    return cell_root(cells, cell)->memory == MEMORY_OF_BOTH ? SHARED_MEMORY : VAGUE_CONTACT;
}

static enum contact contact_with_work(const struct holding *holding, const struct effects *host)
{
    enum contact most = NO_CONTACT;
    for (int set = HOST_READS; set < ACCESS_SET_COUNT; set++) {
        for (size_t i = 0; set != DEVICE_READS && set != DEVICE_WRITES && i < host->sets[set].count; i++) {
            enum contact own = contact_with_cell(holding, host->sets[set].items[i], set != HOST_READS);
            most = GREATER(most, own);
        }
    }
    return most;
}

static void add_doubt(struct holding *holding, const char *doubt)
{
    holding->answer.doubt = holding->answer.doubt ? holding->answer.doubt : doubt;
}

// Without a wait, the host can only have been polling such memory, or lucky.
static bool step_touches_work(struct holding *holding, struct step step)
{
    if (instruction_at(step)->address == 0)
        return false;
    struct effects own = {0};
    effects_add_all_of_step(holding->search.flow, step, &own);
    enum contact contact = contact_with_work(holding, &own);
    effects_free(&own);
    if (contact == VAGUE_CONTACT && !holding->answer.doubt)
        add_doubt(holding, arena_format(holding->arena, "a kernel may use what the host does at %s",
                                        step_place(holding->arena, step)));
    return contact == SHARED_MEMORY;
}

bool step_is_hidden_statement(struct step step)
{
    const struct instruction *instruction = instruction_at(step);
    return instruction->kind == DO_UNKNOWN && (instruction->effects & NOT_SEEN) == EFFECT_HIDDEN &&
           instruction->node->hidden && instruction->node != instruction->node->function->body;
}

static bool notices(struct holding *holding, const struct search_point *point)
{
    const struct instruction *instruction = instruction_at(point->step);
    const struct node *node = instruction->node;
    if (marks_of(holding, node) & MARK_NOTICES)
        return instruction->kind != DO_LEAVE;
    if (instruction->kind == DO_EXIT)
        return !point->is_doomed && !point->is_failure;
    if (marks_of(holding, node) & MARK_IS_TRUSTED && step_is_hidden_statement(point->step))
        return false;
    if (instruction->kind == DO_CALL || (node && node->kind == NODE_CALL && starts_with(node->name, "nvtx")))
        return false;
    unsigned telling = USES_GPU | (point->is_doomed ? 0 : NOT_SEEN | EFFECT_SIGNAL);
    return instruction->kind == DO_ENQUEUE || instruction->effects & telling ||
           step_touches_work(holding, point->step);
}

static bool leaves_loop(const struct holding *holding, struct step step)
{
    const struct node *loop = holding->question->loop;
    const struct instruction *instruction = instruction_at(step);
    if (step.instance->graph->function != loop->function)
        return false;
    if (instruction->kind == DO_RETURN || instruction->kind == DO_UNWIND)
        return true;
    return instruction->node && (instruction->node == loop ? instruction->kind == DO_LEAVE
                                                           : !node_contains(loop, instruction->node));
}

static enum search_move give_up(struct holding *holding, const char *what, struct step step)
{
    holding->answer.obstacle =
        arena_format(holding->arena, "%s at %s", what, step_place(holding->arena, step));
    holding->search.is_done = true;
    return SEARCH_STOP;
}

static bool ends_context(const struct instruction *instruction)
{
    return instruction->effects & EFFECT_DEVICE_CHANGE &&
           !(instruction->node && same_string(instruction->node->name, "cudaSetDevice"));
}

static void follow_work(struct holding *holding, struct search_point *point)
{
    const struct instruction *instruction = instruction_at(point->step);
    unsigned marks = marks_of(holding, instruction->node);
    bool is_work = instruction->kind == DO_ENQUEUE;
    if ((instruction->kind == DO_ENTER && marks & MARK_SUBMITS) || (is_work && marks & MARK_READS_BACK))
        point->mode = NONE_HELD;
    if (point->mode == SOME_HELD && !(is_work && marks & MARK_IS_HELD) && notices(holding, point)) {
        array_push(&holding->answer.noticing, point->step);
        point->mode = NONE_HELD;
    }
    if (is_work && marks & MARK_IS_HELD)
        point->mode = SOME_HELD;
    else if (is_work && instruction->node && !(marks & MARK_READS_BACK))
        id_set_add(&holding->answer.unheld_calls, instruction->node->number);
}

static bool is_bodiless_call(const struct node *node, const char *patterns)
{
    return node && node->kind == NODE_CALL && !(node->callee && node->callee->body) &&
           matches_any(node->name, patterns);
}

static bool may_set_up_library(const struct instruction *instruction)
{
    const struct node *node = instruction->node;
    if (is_bodiless_call(node, "cu*Get* MPI_*"))
        return false;
    if (instruction->effects & NOT_SEEN || is_bodiless_call(node, "cusparse*_preprocess"))
        return true;
    return is_bodiless_call(node, "cublas* cusparse*") && !node_calls(node, CALL_LIBRARY_WORK) &&
           !node_calls(node, CALL_LIBRARY_STREAM);
}

// An address may come back with another allocation, and a handle or a descriptor with other contents. A
// recording shows the frees of code out of sight, but not what it does to a descriptor.
static void note_changes(struct holding *holding, const struct search_point *point)
{
    const struct instruction *instruction = instruction_at(point->step);
    if (marks_of(holding, instruction->node) & MARK_IS_KEPT) {
        holding->has_kept_call = true;
        holding->has_kept_routine |= node_calls(instruction->node, CALL_LIBRARY_WORK);
    }
    if (point->is_doomed)
        return;
    if (instruction->effects & (EFFECT_FREE | (holding->question->has_recorded_free ? NOT_SEEN : 0)))
        holding->release = point->step;
    if (may_set_up_library(instruction))
        holding->set_up = point->step;
}

static void check_kept_calls(struct holding *holding)
{
    if (holding->has_kept_call && holding->release.instance)
        give_up(holding, "a graph that is kept would miss what the loop may free", holding->release);
    else if (holding->has_kept_routine && holding->set_up.instance)
        give_up(holding, "a graph that is kept would miss what the loop may set up", holding->set_up);
}

static enum search_move visit(struct search *search, struct search_point *point)
{
    struct holding *holding = (struct holding *)search;
    const struct instruction *instruction = instruction_at(point->step);
    if (instruction->kind == DO_ENTER && instruction->node == holding->question->loop) {
        if (point->mode != BEFORE_LOOP)
            return give_up(holding, "a call in the loop may lead to the same loop again,", point->step);
        point->mode = NONE_HELD;
        return SEARCH_ON;
    }
    if (leaves_loop(holding, point->step))
        return point->mode == AFTER_RESET
                   ? give_up(holding, "the device may be gone when the loop is left", point->step)
                   : SEARCH_STOP;
    id_set_add(&holding->answer.functions, point->step.instance->graph->function->number);
    if (marks_of(holding, instruction->node) & MARK_IS_GONE || point->mode == AFTER_RESET)
        return SEARCH_ON;
    if (ends_context(instruction) && !point->is_doomed)
        return give_up(holding, "the loop may reset the device, or change the context,", point->step);
    if (instruction->effects & NOT_SEEN && !point->is_doomed && !holding->answer.doubt)
        add_doubt(holding, explain_unknown(holding->arena, point->step));
    note_changes(holding, point);
    follow_work(holding, point);
    point->mode = ends_context(instruction) ? AFTER_RESET : point->mode;
    return SEARCH_ON;
}

// While a stream is captured, a wait for the device fails on any thread.
static const char *find_other_threads(const struct holding *holding)
{
    const struct flow *flow = holding->search.flow;
    if (flow_may_run_in_parallel(flow, holding->question->loop))
        return arena_format(holding->arena, "`%s` may run on several threads, or be called from out of sight",
                            holding->question->loop->function->name);
    if (flow->threads.flags & (USES_GPU | NOT_SEEN) ||
        contact_with_work(holding, &flow->threads) != NO_CONTACT)
        return "another thread, or a callback, may use the GPU meanwhile";
    return NULL;
}

struct held_answer held_work_check(struct arena *arena, const struct held_question *question)
{
    const struct flow *flow = question->flow;
    struct holding holding = {{flow, visit}, arena, question};
    array_each (call, &flow->program->calls) {
        if (marks_of(&holding, *call) & MARK_IS_HELD)
            effects_add_own(flow, *call, &holding.work);
    }
    if (flow->graphs.has_long_jumps)
        holding.answer.obstacle = "a long jump may leave the loop";
    else
        search_run_from(&holding.search, question->loop, DO_ENTER, BEFORE_LOOP);
    if (!holding.answer.obstacle)
        check_kept_calls(&holding);
    add_doubt(&holding, find_other_threads(&holding));
    effects_free(&holding.work);
    return holding.answer;
}

void held_answer_free(struct held_answer *answer)
{
    array_free(&answer->noticing);
    array_free(&answer->unheld_calls);
    array_free(&answer->functions);
}
