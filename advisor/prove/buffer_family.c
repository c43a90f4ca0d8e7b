#include "advisor/prove/buffer_family.h"

#include "advisor/prove/later_uses.h"
#include "advisor/tree/skipped_code.h"

void buffer_family_free(struct buffer_family *family)
{
    array_free(&family->allocations);
    array_free(&family->frees);
    array_free(&family->objects);
}

static void add_with_twins(const struct program *program, node_array *nodes, const struct node *node)
{
    array_each (other, &program->nodes) {
        if ((*other)->function->is_live && calls_share_name(*other, node) &&
            (*other)->library == node->library && !node_array_has(nodes, *other))
            array_push(nodes, *other);
    }
}

// No legal run frees a variable, though the analysis may not be able to rule that out.
static id_set freed_by(const struct flow *flow, const struct node *call)
{
    id_set targets = {0};
    id_set roots = {0};
    if (call->first_child)
        flow_argument_memory(flow, call->first_child, &targets);
    array_each (target, &targets) {
        enum root_kind kind = cell_root(flow->cells, *target)->kind;
        if (kind != ROOT_VARIABLE && kind != ROOT_TEMPORARY)
            id_set_add(&roots, flow->cells->items[*target].root);
    }
    array_free(&targets);
    return roots;
}

static bool has_any(const id_set *objects, const id_set *wanted)
{
    array_each (object, wanted) {
        if (id_set_has(objects, *object))
            return true;
    }
    return false;
}

static void add_frees(const struct flow *flow, const struct family_rules *rules, struct buffer_family *family)
{
    array_each (call, &flow->program->calls) {
        if (!node_calls(*call, rules->free_class) || (*call)->library->is_async ||
            node_array_has(&family->frees, *call))
            continue;
        id_set freed = freed_by(flow, *call);
        if (has_any(&freed, &family->objects))
            add_with_twins(flow->program, &family->frees, *call);
        array_free(&freed);
    }
}

static const char *add_other_buffers(struct arena *arena, const struct flow *flow,
                                     const struct family_rules *rules, const struct node *call,
                                     struct buffer_family *family)
{
    id_set freed = freed_by(flow, call);
    const char *problem = NULL;
    array_each (object, &freed) {
        struct node *maker = allocation_of(flow, *object);
        if (*object <= CELL_ANY)
            family->frees_unknown = true;
        else if (!maker || !rules->is_alike(maker))
            problem = arena_format(arena, "the call at %s may also free another kind of memory",
                                   node_place(arena, call));
        else if (rules->takes_in_others && !node_array_has(&family->allocations, maker))
            array_push(&family->allocations, maker);
    }
    array_free(&freed);
    return problem;
}

bool call_is_given(const struct flow *flow, const struct node *call, const id_set *objects)
{
    id_set given = {0};
    bool is_given = false;
    each_child (argument, call)
        flow_argument_memory(flow, argument, &given);
    points_to_close(&flow->points_to, &given);
    array_each (cell, &given)
        is_given = is_given || id_set_has(objects, flow->cells->items[*cell].root);
    array_free(&given);
    return is_given;
}

struct node *allocation_of(const struct flow *flow, uint32_t cell)
{
    const struct cell *root = cell_root(flow->cells, cell);
    return root->kind == ROOT_NEW ? (struct node *)root->maker : NULL;
}

const char *explain_escape(struct arena *arena, const struct flow *flow, const id_set *objects)
{
    if (!cells_have_escaped(flow->cells, objects))
        return NULL;
    array_each (call, &flow->program->calls) {
        struct effects own = {0};
        bool is_followed = (*call)->callee && (*call)->callee->body;
        if (!is_followed)
            effects_add_own(flow, *call, &own);
        effects_free(&own);
        if (own.unknown.instance && call_is_given(flow, *call, objects))
            return explain_unknown(arena, own.unknown);
    }
    return "code out of sight can reach the buffer";
}

// By a container or a smart pointer, by realloc, or through a pointer to the function.
static const char *find_other_free(struct arena *arena, const struct flow *flow,
                                   const struct buffer_family *family)
{
    const char *found = NULL;
    array_each (instance, &flow->instances) {
        for (uint32_t i = 0; !found && i < (*instance)->graph->instructions.count; i++) {
            struct step step = {*instance, i};
            id_set freed = {0};
            const char *name;
            if (instruction_at(step)->kind == DO_FREE &&
                !node_array_has(&family->frees, instruction_at(step)->node))
                flow_memory(flow, step, instruction_at(step)->address, &freed);
            if (cells_overlap(flow->cells, &freed, &family->objects, &name))
                found = arena_format(arena, "the code at %s may free the buffer in another way",
                                     step_place(arena, step));
            array_free(&freed);
        }
    }
    return found;
}

// Another build of the same source has to keep working.
static const char *find_skipped_free(struct arena *arena, const struct flow *flow,
                                     const struct buffer_family *family)
{
    const char *doubt = NULL;
    array_each (object, &family->objects) {
        const char *name = cell_name(flow->cells, *object);
        if (!doubt && name)
            doubt = find_skipped_use(arena, flow->program, name, "*[Ff]ree* *delete* *alloc* *Async*");
    }
    return doubt;
}

const char *buffer_family_complete(struct arena *arena, const struct flow *flow,
                                   const struct family_rules *rules, struct buffer_family *family)
{
    const char *problem = NULL;
    size_t checked_frees = 0;
    for (size_t i = 0; i < family->allocations.count && !problem; i++) {
        const struct node *allocation = family->allocations.items[i];
        add_with_twins(flow->program, &family->allocations, allocation);
        flow_made_memory(flow, allocation, &family->objects);
        add_frees(flow, rules, family);
        for (; checked_frees < family->frees.count && !problem; checked_frees++)
            problem = add_other_buffers(arena, flow, rules, family->frees.items[checked_frees], family);
    }
    if (problem)
        return problem;
    family->doubt = explain_escape(arena, flow, &family->objects);
    family->doubt = family->doubt ? family->doubt : find_other_free(arena, flow, family);
    family->doubt = family->doubt ? family->doubt : find_skipped_free(arena, flow, family);
    return NULL;
}

const char *find_reset_between(struct arena *arena, const struct flow *flow, const node_array *first,
                               const node_array *later)
{
    array_each (call, &flow->program->calls) {
        if ((*call)->callee || !matches_any((*call)->name, RESETTING_FUNCTIONS))
            continue;
        bool can_follow = false;
        array_each (node, first)
            can_follow = can_follow || find_any_way_to(arena, flow, *node, &(node_array){call, 1, 1});
        if (can_follow && find_any_way_to(arena, flow, *call, later))
            return arena_format(arena, "the reset at %s would free the buffer while it is in use",
                                node_place(arena, *call));
    }
    return NULL;
}
