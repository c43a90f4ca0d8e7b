#include "advisor/prove/counted_loops.h"

#include "advisor/prove/contents.h"

static bool read_start(const struct node *start, struct counted_loop *counted)
{
    const struct node *target = start->first_child;
    counted->declares_counter = start->kind == NODE_DECLARATIONS;
    if (counted->declares_counter && target && !target->next)
        counted->first = target->first_child;
    else if (start->kind == NODE_ASSIGN && target->kind == NODE_NAME && node_has_sign(start, "="))
        counted->first = target->next;
    counted->counter = target && counted->first ? target->symbol : NULL;
    return counted->counter && !counted->counter->is_reference &&
           (counted->counter->owner || !counted->declares_counter);
}

static bool is_counter(const struct node *node, const struct counted_loop *counted)
{
    node = node_without_widening(node);
    return node && node->kind == NODE_NAME && node->symbol == counted->counter;
}

bool counted_loop_read(struct arena *arena, const struct flow *flow, const struct node *loop,
                       struct counted_loop *counted)
{
    *counted = (struct counted_loop){0};
    if (loop->kind != NODE_LOOP || loop->flags & (NODE_IS_MACRO | NODE_IN_MACRO) ||
        node_child(loop, 3) != loop->body || !loop->step || !read_start(loop->first_child, counted))
        return false;
    const struct node *condition = node_without_conversions(node_child(loop, 1));
    const struct node *step = node_child(loop, 2);
    if (condition->kind != NODE_BINARY || !is_counter(condition->first_child, counted) ||
        step->kind != NODE_ASSIGN || !is_counter(step->first_child, counted) ||
        !matches_any(node_text(arena, step), "++* *++") || step->first_child->next)
        return false;
    const char *relation = condition->sign;
    counted->bound = condition->first_child->next;
    counted->includes_bound = same_string(relation, "<=");
    bool is_whole = true;
    each_node (node, loop->first_child)
        is_whole = is_whole && !(node->flags & NODE_IS_FRACTIONAL);
    return is_whole && !(counted->bound->flags & (NODE_IS_FRACTIONAL | NODE_IS_POINTER)) &&
           matches_any(relation, "< <=") && is_constant_within(flow, condition->first_child, loop->body) &&
           is_constant_within(flow, counted->bound, loop);
}
