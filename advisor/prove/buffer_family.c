#include "advisor/prove/buffer_family.h"

#include "advisor/flow/path_walk.h"
#include "advisor/prove/loops.h"
#include "advisor/prove/sites.h"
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
        if ((*other)->function->is_live && node_is_twin(*other, node) && (*other)->library == node->library &&
            !node_array_has(nodes, *other))
            array_push(nodes, *other);
    }
}

static id_set freed_by(struct effect_analysis *effects, const struct node *call)
{
    id_set targets = {0};
    if (call->first_child)
        points_to_targets(effects->points_to, call->first_child, &targets);
    id_set resolved = points_to_resolve(effects->points_to, &targets);
    array_free(&targets);
    return resolved;
}

static bool has_any(const id_set *objects, const id_set *wanted)
{
    array_each (object, wanted) {
        if (id_set_has(objects, *object))
            return true;
    }
    return false;
}

static void add_frees(struct effect_analysis *effects, const struct family_rules *rules,
                      struct buffer_family *family)
{
    array_each (call, &effects->program->calls) {
        if (!node_calls(*call, rules->free_class) || node_array_has(&family->frees, *call))
            continue;
        id_set freed = freed_by(effects, *call);
        if (has_any(&freed, &family->objects))
            add_with_twins(effects->program, &family->frees, *call);
        array_free(&freed);
    }
}

static const char *add_other_buffers(struct arena *arena, struct effect_analysis *effects,
                                     const struct family_rules *rules, const struct node *call,
                                     struct buffer_family *family)
{
    id_set freed = freed_by(effects, call);
    const char *problem = NULL;
    array_each (object, &freed) {
        struct node *maker = points_to_maker(effects->points_to, *object);
        if (*object == OBJECT_UNKNOWN)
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

bool call_is_given(struct effect_analysis *effects, const struct node *call, const id_set *objects)
{
    id_set given = {0};
    const char *name;
    each_child (argument, call)
        points_to_argument(effects->points_to, argument, &given);
    points_to_close(effects->points_to, &given);
    id_set resolved = points_to_resolve(effects->points_to, &given);
    id_set known = id_set_without_zero(&resolved);
    bool is_given = points_to_overlap(effects->points_to, &known, objects, &name);
    array_free(&resolved);
    array_free(&given);
    return is_given;
}

static bool returns_value(const struct node *statement)
{
    each_node (node, statement) {
        if (node->kind == NODE_RETURN && node->first_child &&
            !(node->first_child->flags & NODE_IS_PLAIN_NUMBER))
            return true;
    }
    return false;
}

static bool is_freed_below(const struct buffer_family *family, const struct node *allocation)
{
    const struct node *statement = statement_of(allocation);
    for (; statement && statement->parent->kind == NODE_BLOCK && !returns_value(statement);
         statement = statement->next) {
        bool has_free = false;
        array_each (call, &family->frees) {
            if (node_contains(statement, *call) && runs_whenever(*call, statement))
                return true;
            has_free = has_free || node_contains(statement, *call);
        }
        if (!has_free && find_jump_out(statement))
            break;
    }
    return false;
}

// What a block goes on to free itself, no code out of sight does.
static bool is_freed_where_allocated(const struct buffer_family *family)
{
    array_each (allocation, &family->allocations) {
        if (!is_freed_below(family, *allocation))
            return false;
    }
    return true;
}

static const char *find_unseen_free(struct arena *arena, struct effect_analysis *effects,
                                    const struct buffer_family *family)
{
    if (is_freed_where_allocated(family))
        return NULL;
    if (!effects->program->is_whole)
        return "a file that was not read may free the buffer";
    array_each (call, &effects->program->calls) {
        bool may_free = node_calls(*call, CALL_UNKNOWN) ||
                        (node_calls(*call, CALL_BARRIER) && !matches_any((*call)->name, "cu*") &&
                         !((*call)->flags & NODE_IS_THRUST));
        if (may_free && call_is_given(effects, *call, &family->objects))
            return effects_explain_unknown(arena, *call);
    }
    return NULL;
}

// As a smart pointer's deleter, say.
static const struct node *find_free_passed_on(struct arena *arena, const struct program *program)
{
    const uint32_t longest_name = 16;
    array_each (entry, &program->nodes) {
        const struct node *node = *entry;
        if (node->kind == NODE_OTHER && !node->first_child && node->function->is_live &&
            node->end - node->start <= longest_name &&
            matches_any(node_text(arena, node), "free *::free cudaFree* cuMemFree*"))
            return node;
    }
    return NULL;
}

static const char *find_hidden_free(struct arena *arena, struct effect_analysis *effects,
                                    const struct buffer_family *family)
{
    const struct node *passed = find_free_passed_on(arena, effects->program);
    const char *doubt = passed ? arena_format(arena, "`%s` is passed on at %s", node_text(arena, passed),
                                              node_place(arena, passed))
                               : NULL;
    array_each (function, &effects->program->functions) {
        if (!doubt && (*function)->is_live && (*function)->parse_error)
            doubt = effects_explain_unknown(arena, (*function)->body);
    }
    array_each (object, &family->objects) {
        const char *name = NULL;
        points_to_overlap(effects->points_to, &(id_set){object, 1, 1}, &family->objects, &name);
        if (!doubt && name)
            doubt = find_skipped_use(arena, effects->program, name, "*[Ff]ree* *delete* *alloc* *Async*");
    }
    return doubt;
}

const char *buffer_family_complete(struct arena *arena, struct effect_analysis *effects,
                                   const struct family_rules *rules, struct buffer_family *family)
{
    const char *problem = NULL;
    size_t checked_frees = 0;
    for (size_t i = 0; i < family->allocations.count && !problem; i++) {
        const struct node *allocation = family->allocations.items[i];
        add_with_twins(effects->program, &family->allocations, allocation);
        id_set_add(&family->objects, points_to_made_by(effects->points_to, allocation));
        add_frees(effects, rules, family);
        for (; checked_frees < family->frees.count && !problem; checked_frees++)
            problem = add_other_buffers(arena, effects, rules, family->frees.items[checked_frees], family);
    }
    family->doubt = problem ? NULL : find_unseen_free(arena, effects, family);
    family->doubt = problem || family->doubt ? family->doubt : find_hidden_free(arena, effects, family);
    return problem;
}

const char *find_reset_between(struct arena *arena, const struct program *program, const node_array *first,
                               const node_array *later)
{
    array_each (call, &program->calls) {
        if ((*call)->callee || node_is_on_error_path(*call) ||
            !matches_any((*call)->name,
                         "cudaDeviceReset cudaThreadExit cuCtxDestroy* cuDevicePrimaryCtxRe[ls]e*"))
            continue;
        bool can_follow = false;
        array_each (node, first)
            can_follow = can_follow || path_walk_reaches(arena, program, *node, &(node_array){call, 1, 1});
        if (can_follow && path_walk_reaches(arena, program, *call, later))
            return arena_format(arena, "the reset at %s would free the buffer while it is in use",
                                node_place(arena, *call));
    }
    return NULL;
}
