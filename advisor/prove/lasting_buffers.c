#include "advisor/prove/lasting_buffers.h"

#include "advisor/prove/buffer_family.h"
#include "advisor/prove/early_exits.h"
#include "advisor/prove/gpu_usage.h"

static void add_step(struct loop_steps *inside, struct step step)
{
    const struct instruction *instruction = instruction_at(step);
    if (instruction->flags & IS_ONLY_ON_DEVICE)
        return;
    array_push(&inside->steps, step);
    array_each (target, step_targets(step)) {
        if ((*target)->is_on_device || id_set_has(&inside->instances, (*target)->number))
            continue;
        id_set_add(&inside->instances, (*target)->number);
        for (uint32_t i = 0; i < (*target)->graph->instructions.count; i++)
            add_step(inside, (struct step){*target, i});
    }
}

void loop_steps_find(struct loop_steps *inside, const struct flow *flow, const struct node *loop)
{
    *inside = (struct loop_steps){flow, loop};
    each_node (node, loop) {
        array_each (instance, flow_instances(flow, loop->function)) {
            array_each (index, &flow->by_node.items[node->number])
                add_step(inside, (struct step){*instance, *index});
        }
    }
}

void loop_steps_free(struct loop_steps *inside)
{
    array_free(&inside->steps);
    array_free(&inside->instances);
}

void lasting_buffers_free(struct lasting_buffers *buffers)
{
    array_free(&buffers->copies);
    array_free(&buffers->objects);
    array_free(&buffers->recorded);
}

// A variable that is one number is too small to be pinned.
static void add_host_buffers(const struct flow *flow, struct step step, id_set *buffers)
{
    const struct instruction *work = instruction_at(step);
    id_set cells = {0};
    if (!copy_is_download(work->node))
        flow_memory(flow, step, work->address, &cells);
    if (!copy_is_upload(work->node))
        flow_memory(flow, step, work->written, &cells);
    array_each (cell, &cells) {
        const struct cell *root = cell_root(flow->cells, *cell);
        bool is_number = root->kind == ROOT_VARIABLE && root->symbol->type->kind == TYPE_NUMBER;
        if (!is_number && !cell_is_on_device(flow->cells, *cell))
            id_set_add(buffers, flow->cells->items[*cell].root);
    }
    array_free(&cells);
}

// A kernel sees no difference, if it can use ordinary memory at all.
static bool is_transfer(struct step step)
{
    const struct instruction *work = instruction_at(step);
    return work->kind == DO_ENQUEUE && work->node && !(work->node->flags & NODE_IS_LAUNCH);
}

// A copy that starts in a pinned range and goes beyond it fails, and an asynchronous one stops blocking.
static void add_transfer(struct arena *arena, const struct flow *flow, struct step step,
                         bool (*can_change)(const struct node *copy), struct lasting_buffers *buffers)
{
    struct node *call = (struct node *)instruction_at(step)->node;
    id_set used = {0};
    const char *name;
    add_host_buffers(flow, step, &used);
    bool is_shared = cells_overlap(flow->cells, &buffers->objects, &used, &name);
    if (node_array_has(&buffers->copies, call))
        id_set_add_all(&buffers->objects, &used);
    else if (is_shared && can_change(call))
        array_push(&buffers->copies, call);
    else if (is_shared && !buffers->doubt)
        buffers->doubt = arena_format(arena, "the call at %s may use the buffer, and would find it pinned",
                                      step_place(arena, step));
    array_free(&used);
}

void lasting_buffers_gather(struct arena *arena, const struct loop_steps *inside,
                            bool (*can_change)(const struct node *copy), struct lasting_buffers *buffers)
{
    for (size_t known = 0; known != buffers->objects.count + buffers->copies.count;) {
        known = buffers->objects.count + buffers->copies.count;
        array_each (step, &inside->steps) {
            if (is_transfer(*step))
                add_transfer(arena, inside->flow, *step, can_change, buffers);
        }
    }
}

// Allocations end in a free. A captured variable also stands for its copies in closures.
static bool may_end_unseen(const struct loop_steps *inside, uint32_t object)
{
    const struct cell *root = cell_root(inside->flow->cells, object);
    if (object <= CELL_ANY || root->kind == ROOT_NEW || root->kind == ROOT_STORAGE)
        return false;
    if (root->kind != ROOT_VARIABLE || root->symbol->is_captured)
        return true;
    const struct node *declaration = root->symbol->declaration;
    return root->instance && (id_set_has(&inside->instances, root->instance->number) || !declaration ||
                              node_contains(inside->loop, declaration));
}

static bool may_end(const struct flow *flow, struct step step, const id_set *objects,
                    const id_set *containers)
{
    const struct instruction *instruction = instruction_at(step);
    id_set cells = {0};
    const char *name;
    if ((instruction->kind == DO_FREE || instruction->kind == DO_WRITE) && !(instruction->flags & IS_DOOMED))
        flow_memory(flow, step, instruction->address, &cells);
    bool ends =
        cells_overlap(flow->cells, instruction->kind == DO_FREE ? objects : containers, &cells, &name);
    array_free(&cells);
    return ends;
}

static const char *find_end(struct arena *arena, const struct loop_steps *inside, const id_set *objects)
{
    const struct flow *flow = inside->flow;
    const char *found = NULL;
    id_set containers = {0};
    array_each (object, objects) {
        if (may_end_unseen(inside, *object))
            found = "the buffer may not outlast the loop";
        if (cell_root(flow->cells, *object)->kind == ROOT_STORAGE)
            id_set_add(&containers, cell_root(flow->cells, *object)->parent);
    }
    array_each (step, &inside->steps) {
        if (!found && may_end(flow, *step, objects, &containers))
            found = arena_format(arena, "the code at %s may free or move the buffer while it is pinned",
                                 step_place(arena, *step));
    }
    array_free(&containers);
    return found;
}

static const char *find_reset(struct arena *arena, const struct loop_steps *inside)
{
    array_each (step, &inside->steps) {
        const struct node *call = instruction_at(*step)->node;
        if (call && call->kind == NODE_CALL && !(instruction_at(*step)->flags & IS_DOOMED) &&
            matches_any(call->name, RESETTING_FUNCTIONS))
            return arena_format(arena, "the reset at %s would end the pinning", step_place(arena, *step));
    }
    return NULL;
}

// Code out of sight may call functions of the program's, whose copies and resets are none of the loop's
// steps.
static const char *find_callback(struct arena *arena, const struct loop_steps *inside)
{
    if (!(inside->flow->outside.flags & (EFFECT_COPY | EFFECT_DEVICE_CHANGE)))
        return NULL;
    array_each (step, &inside->steps) {
        if (instruction_at(*step)->kind == DO_UNKNOWN)
            return explain_unknown(arena, *step);
    }
    return NULL;
}

// Memory that is freed while it is registered stays so, and a later buffer at its address would be copied
// wrongly.
const char *lasting_buffers_check(struct arena *arena, const struct loop_steps *inside,
                                  struct lasting_buffers *buffers)
{
    const struct flow *flow = inside->flow;
    const char *problem = find_end(arena, inside, &buffers->recorded);
    problem = problem ? problem : find_reset(arena, inside);
    if (problem)
        return problem;
    struct effects effects = {0};
    effects_add(flow, inside->loop, NULL, &effects);
    if (may_leave_by_long_jump(flow, &effects))
        problem = "a long jump may leave the loop while the buffer is pinned";
    else if (buffers->is_one_a_librarys && effects.flags & (EFFECT_UNKNOWN | EFFECT_HIDDEN))
        problem = arena_format(arena, "the buffer may be a library's, and %s",
                               explain_unknown(arena, effects.unknown));
    if (!buffers->doubt)
        buffers->doubt = find_end(arena, inside, &buffers->objects);
    if (!buffers->doubt)
        buffers->doubt = find_callback(arena, inside);
    if (!buffers->doubt && effects_expose(flow, &effects, &buffers->objects, true))
        buffers->doubt = explain_unknown(arena, effects.unknown);
    if (!buffers->doubt)
        buffers->doubt = find_concurrent_use(arena, flow, inside->loop, &buffers->objects, true);
    effects_free(&effects);
    return problem;
}
