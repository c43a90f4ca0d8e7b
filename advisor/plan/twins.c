#include "advisor/plan/twins.h"

static bool has_same_text(const struct node *first, const struct node *second)
{
    return first->function->source == second->function->source && first->start == second->start &&
           first->end == second->end;
}

static bool is_listed_in(const node_array *listed, const struct function *function, const struct node *node)
{
    array_each (other, listed) {
        if ((*other)->function == function && has_same_text(*other, node))
            return true;
    }
    return false;
}

// `if constexpr` may leave it out of an instance.
static bool has_text_of(const struct function *function, const struct node *node)
{
    if (!function->is_live || function == node->function ||
        !has_same_text(function->body, node->function->body))
        return false;
    each_node (other, function->body) {
        if (has_same_text(other, node))
            return true;
    }
    return false;
}

const char *check_covers_twins(const struct rewrite_context *context, const proposal_list *proposals)
{
    node_array listed = {0};
    const char *problem = NULL;
    array_each (proposal, proposals) {
        array_each (node, &proposal->removed)
            array_push(&listed, *node);
        array_each (node, &proposal->replaced)
            array_push(&listed, *node);
    }
    array_each (node, &listed) {
        array_each (function, &context->flow->program->functions) {
            if (!problem && has_text_of(*function, *node) && !is_listed_in(&listed, *function, *node))
                problem = arena_format(
                    context->arena, "the code at %s does something else in another instance of its template",
                    node_place(context->arena, *node));
        }
    }
    array_free(&listed);
    return problem;
}
