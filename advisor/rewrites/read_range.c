#include "advisor/rewrites/read_range.h"

#include <string.h>

#include "advisor/edit/call_edits.h"
#include "advisor/prove/contents.h"
#include "advisor/prove/counted_loops.h"
#include "advisor/prove/loops.h"

struct index_reader {
    struct arena *arena;
    const struct flow *flow;
    const struct node *statement;
    bool wants_last;
    const char *doubt;
};

static bool reads_gpus_result(const struct flow *flow, const struct node *node)
{
    struct effects own = {0};
    const char *name;
    effects_add(flow, node, NULL, &own);
    bool reads = cells_overlap(flow->cells, &own.sets[HOST_READS], &flow->all.sets[DEVICE_WRITES], &name);
    effects_free(&own);
    return reads;
}

// The proofs about waits do not know of this earlier read.
// It is worked out even where the statement would not have, so it must not be able to fault.
static const char *constant_text(const struct index_reader *reader, const struct node *node)
{
    const char *text = simple_text(reader->arena, node);
    bool is_harmless = text && !expression_may_fault(node) && !reads_gpus_result(reader->flow, node);
    each_node (part, reader->statement)
        is_harmless = is_harmless && !(part->kind == NODE_DECLARE && find_word(text, part->symbol->name));
    return is_harmless && is_constant_within(reader->flow, node, reader->statement)
               ? as_operand(reader->arena, node, text)
               : NULL;
}

static bool is_in_arithmetic(const struct node *name)
{
    while (name->parent->kind == NODE_CONVERT)
        name = name->parent;
    return name->parent->kind == NODE_BINARY;
}

// The index need never be worked out at the bound, so there it could wrap. In 64 bits it can do so only if
// the bound is too far for the loop to reach.
static const char *last_count_text(const struct index_reader *reader, const struct node *name,
                                   const struct node *loop, const struct counted_loop *counted)
{
    const char *text = constant_text(reader, counted->bound);
    if (text && is_in_arithmetic(name)) {
        bool may_end_early = effect_flags(reader->flow, loop) & (EFFECT_THROW | EFFECT_EXIT);
        each_node (node, loop)
            may_end_early = may_end_early || (node->kind >= NODE_GOTO && node->kind <= NODE_THROW &&
                                              node->kind != NODE_CONTINUE);
        if (counted->bound->type->bytes < (int64_t)sizeof(size_t))
            text = arena_format(reader->arena, "(size_t)%s", text);
        else if (may_end_early)
            return NULL;
    }
    return text && !counted->includes_bound ? arena_format(reader->arena, "(%s - 1)", text) : text;
}

static const char *counter_text(const struct index_reader *reader, const struct node *name)
{
    for (const struct node *inner = name; inner != reader->statement; inner = inner->parent) {
        struct counted_loop counted;
        if (inner != inner->parent->body ||
            !counted_loop_read(reader->arena, reader->flow, inner->parent, &counted) ||
            counted.counter != name->symbol || name->type->bytes < (int64_t)sizeof(int))
            continue;
        return reader->wants_last ? last_count_text(reader, name, inner->parent, &counted)
                                  : constant_text(reader, counted.first);
    }
    return NULL;
}

static const char *index_text(struct index_reader *reader, const struct node *node);

static bool is_factor(struct index_reader *reader, const struct node *node)
{
    if (!constant_text(reader, node))
        return false;
    if (!(node->flags & NODE_IS_CONSTANT))
        reader->doubt = arena_format(reader->arena, "`%s` may be negative", node_text(reader->arena, node));
    return !(node->flags & NODE_IS_CONSTANT) || node->value >= 0;
}

static const char *operation_text(struct index_reader *reader, const struct node *node)
{
    const char *sign = node->sign;
    const struct node *left = node->first_child;
    bool grows = same_string(sign, "+") || (same_string(sign, "-") && constant_text(reader, left->next)) ||
                 (same_string(sign, "*") && (is_factor(reader, left) || is_factor(reader, left->next)));
    const char *left_text = grows ? index_text(reader, left) : NULL;
    const char *right_text = grows ? index_text(reader, left->next) : NULL;
    return left_text && right_text ? arena_format(reader->arena, "%s %s %s", left_text, sign, right_text)
                                   : NULL;
}

// Only parentheses and implicit conversions are followed: a cast could make the index wrap.
static const char *index_text(struct index_reader *reader, const struct node *node)
{
    const char *constant = constant_text(reader, node);
    if (constant)
        return constant;
    if (node->kind == NODE_NAME)
        return counter_text(reader, node);
    if (node->kind != NODE_CONVERT)
        return node->kind == NODE_BINARY ? operation_text(reader, node) : NULL;
    const char *inner = index_text(reader, node->first_child);
    if (!inner || (node->start == node->first_child->start && node->end == node->first_child->end))
        return inner;
    bool is_parenthesis = node->end > node->first_child->end && node_text(reader->arena, node)[0] == '(';
    return is_parenthesis ? arena_format(reader->arena, "(%s)", inner) : NULL;
}

static bool add_read(struct index_reader *reader, const struct node *read, const struct node *array,
                     struct read_range *range)
{
    const struct node *index = read->kind == NODE_DEREFERENCE ? read->first_child->next : NULL;
    if (!index || !node_is_same_place(read->first_child, array) ||
        read->first_child->item_bytes != array->item_bytes)
        return false;
    reader->wants_last = false;
    const char *first = index_text(reader, index);
    reader->wants_last = true;
    const char *last = index_text(reader, index);
    if (!first || !last ||
        (range->first && !(same_string(first, range->first) && same_string(last, range->last))))
        return false;
    *range = (struct read_range){first, last, reader->doubt};
    return true;
}

bool read_range_find(struct arena *arena, const struct flow *flow, const struct node *statement,
                     const struct node *array, const id_set *objects, struct read_range *range)
{
    struct index_reader reader = {arena, flow, statement};
    struct access_question question = {flow, objects, NULL, true};
    *range = (struct read_range){0};
    each_node (node, statement) {
        if (node->kind == NODE_DECLARATIONS &&
            !node->first_child) // of a type, whose constants the index may name
            return false;
        if (access_by(&question, node) != ACCESS_NONE && !add_read(&reader, node, array, range))
            return false;
    }
    return range->first != NULL;
}
