// Code that is not understood. A statement of that sort may be a loop, a switch or a branch, and its header
// may have parts that the tree does not show.
#include "advisor/lower/lowering.h"

#include <string.h>

// The text of assembly tells a little.
static unsigned effects_of_opaque(const struct node *node)
{
    struct arena arena = {0};
    const char *text = node->type ? "" : node_text(&arena, node);
    unsigned effects = EFFECTS_OF_UNSHOWN_CODE | (strstr(text, "printf") ? EFFECT_OUTPUT : 0) |
                       (strstr(text, "trap") ? EFFECT_TRAP : 0);
    effects |= strstr(text, "rdtsc") || strstr(text, "cntvct") ? EFFECT_CLOCK | EFFECT_UNRECORDED : 0;
    arena_free(&arena);
    return effects;
}

static void emit_unshown(struct lowering *lowering, const struct node *node)
{
    emit(lowering, DO_UNKNOWN, node)->effects = EFFECTS_OF_UNSHOWN_CODE;
}

static bool has_node(const struct node *root, enum node_kind kind)
{
    each_node (node, root) {
        if (node->kind == kind)
            return true;
    }
    return false;
}

static bool governs_statements(const struct node *node)
{
    each_child (part, node) {
        if (!node->type && node_is_statement(part))
            return true;
    }
    return false;
}

static void lower_parts(struct lowering *lowering, const struct node *node)
{
    each_child (part, node) {
        uint32_t skipped = emit_branch(lowering, NULL);
        if (node_is_statement(part))
            lower_statement(lowering, part);
        else
            constrain(lowering, LET_ESCAPE, 0, lower_place(lowering, part));
        place_label(lowering, skipped);
        emit_unshown(lowering, node);
    }
}

// Its cases may also be those of a switch around it, so they join that one's tests.
static void lower_parts_with_cases(struct lowering *lowering, const struct node *node)
{
    bool is_in_switch = lowering->last_case_test != NO_INSTRUCTION;
    if (!is_in_switch)
        lowering->last_case_test = new_label(lowering);
    uint32_t from_top = emit_branch(lowering, NULL);
    jump_to(lowering, lowering->last_case_test);
    place_label(lowering, from_top);
    lower_parts(lowering, node);
    if (!is_in_switch)
        lowering->last_case_test = NO_INSTRUCTION;
}

static void emit_possible_jump(struct lowering *lowering, const struct node *node, struct jump_target target)
{
    uint32_t stays = emit_branch(lowering, NULL);
    lower_jump(lowering, node, target);
    place_label(lowering, stays);
}

// A `break` or a `continue` inside may be its own, or belong to a statement around it.
static void lower_governed_parts(struct lowering *lowering, const struct node *node)
{
    struct jump_target outer_break = lowering->break_target;
    struct jump_target outer_continue = lowering->continue_target;
    struct jump_target own = {new_label(lowering), lowering->cleanups.count};
    lowering->break_target = own;
    lowering->continue_target = own;
    emit_unshown(lowering, node);
    (has_node(node, NODE_LABEL) ? lower_parts_with_cases : lower_parts)(lowering, node);
    place_label(lowering, own.instruction);
    lowering->break_target = outer_break;
    lowering->continue_target = outer_continue;
    if (has_node(node, NODE_BREAK))
        emit_possible_jump(lowering, node, outer_break);
    if (has_node(node, NODE_CONTINUE))
        emit_possible_jump(lowering, node, outer_continue);
}

// Its parts may run in any order, and any number of times. What a header declares is destroyed however the
// statement is left.
value_id lower_opaque(struct lowering *lowering, const struct node *node)
{
    bool governs = governs_statements(node);
    if (governs)
        push_cleanup(lowering, (struct cleanup){node, node, address_of_fixed(lowering, CELL_NOTHING),
                                                .is_unshown = true});
    uint32_t head = begin_repetition(lowering);
    (governs ? lower_governed_parts : lower_parts)(lowering, node);
    end_repetition(lowering, head);
    emit(lowering, DO_UNKNOWN, node)->effects = effects_of_opaque(node);
    emit_possible_throw(lowering, node);
    return address_of_fixed(lowering, node->variant == VARIANT_ANY_MEMORY ? CELL_ANY : CELL_UNKNOWN);
}
