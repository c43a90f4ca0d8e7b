#include "advisor/prove/loops.h"

#include <string.h>

struct node *enclosing_loop(const struct node *node)
{
    for (; node->parent; node = node->parent) {
        if (node->parent->kind == NODE_LOOP && node->parent->body == node)
            return node->parent;
    }
    return NULL;
}

bool follows_pragma(struct arena *arena, const struct node *node)
{
    const struct source *source = node->function->source;
    uint32_t line = node_first_line(node) - 1;
    while (line > 1 && (ends_with(source_line_content(arena, source, line - 1), "\\") ||
                        source_line_content(arena, source, line)[0] == '\0' ||
                        starts_with(source_line_content(arena, source, line), "//")))
        line--;
    const struct node *previous =
        node->parent && node->parent->kind == NODE_BLOCK ? node_previous(node) : node;
    bool is_of_no_statement = previous != node && (!previous || node_last_line(previous) < line);
    const char *text = source_line_content(arena, source, line);
    bool may_be_macro_for_one = is_of_no_statement && matches_any(text, "[A-Z]*") && !strpbrk(text, ";{}:") &&
                                line > node_first_line(node->parent);
    return may_be_macro_for_one || matches_any(text, "#*pragma* _Pragma*");
}

// Code that moves from under a directive would be compiled in other builds than before.
static bool has_directive_before(const struct node *statement, const struct node *loop)
{
    int depth = 0;
    for (const struct node *node = loop; node && node != statement; node = node_following(node, loop)) {
        const char *text =
            node->kind == NODE_DIRECTIVE ? node->function->source->contents.items + node->start : "";
        text += strspn(text, "# \t");
        depth += starts_with(text, "if") - starts_with(text, "endif");
    }
    return depth != 0;
}

const char *check_room_around(struct arena *arena, const struct node *loop, const struct node *inner,
                              bool declares)
{
    const char *place = node_place(arena, loop);
    if (loop->parent->kind != NODE_BLOCK || loop->flags & NODE_IS_MACRO ||
        loop->parent->flags & (NODE_IS_MACRO | NODE_IN_MACRO))
        return arena_format(arena, "the loop at %s has no block around it that could take another statement",
                            place);
    for (const struct node *outer = inner; outer; outer = outer->parent) {
        if (outer->parent && follows_pragma(arena, outer) && node_first_line(outer) > 1)
            return arena_format(arena, "a #pragma governs the code at %s", node_place(arena, outer));
    }
    if (has_directive_before(inner, loop))
        return arena_format(arena, "the statement at %s is compiled only in some builds",
                            node_place(arena, inner));
    for (const struct node *node = loop; node; node = node_following(node, loop)) {
        bool is_case = node->parent->kind == NODE_LABEL ||
                       (node->parent->parent && node->parent->parent->kind == NODE_SWITCH);
        if ((node->kind == NODE_LABEL && !is_case) || node_takes_long_jumps(node))
            return arena_format(arena, "a jump can enter the loop at %s", node_place(arena, node));
    }
    for (const struct node *later = loop; declares && later; later = later->next) {
        if (later->kind == NODE_LABEL)
            return arena_format(arena, "the jump to %s would cross a new declaration",
                                node_place(arena, later));
    }
    return NULL;
}

static bool names_symbol(const struct node *statement, const struct symbol *symbol)
{
    for (const struct node *node = statement; node; node = node_following(node, statement)) {
        if (node->kind == NODE_NAME && node->symbol == symbol)
            return true;
    }
    return false;
}

static bool stays_within(const struct node *jump, const struct node *root)
{
    for (const struct node *outer = jump;
         outer != root && (jump->kind == NODE_BREAK || jump->kind == NODE_CONTINUE);) {
        outer = outer->parent;
        if (outer->kind == NODE_LOOP || outer->kind == NODE_ONCE ||
            (outer->kind == NODE_SWITCH && jump->kind == NODE_BREAK))
            return true;
    }
    return false;
}

static const struct node *find_break_or_continue(const struct node *statement)
{
    for (const struct node *node = statement; node; node = node_following(node, statement)) {
        if ((node->kind == NODE_BREAK || node->kind == NODE_CONTINUE) && !stays_within(node, statement))
            return node;
    }
    return NULL;
}

static uint32_t find_macro_definition(struct arena *arena, const struct node *loop)
{
    for (uint32_t line = node_first_line(loop); line <= node_last_line(loop); line++) {
        const char *text = source_line_content(arena, loop->function->source, line);
        if (text[0] == '#' && matches_any(text + strspn(text, "# \t"), "define* undef*"))
            return line;
    }
    return 0;
}

// The text is searched as well as the tree, which does not show the operand of sizeof. A declaration of
// nothing is one of a type, which the statement may name.
const char *check_names(struct arena *arena, const struct node *statement, const struct node *loop,
                        const struct symbol *moved)
{
    const char *text = node_text(arena, statement);
    const struct node *jump = find_break_or_continue(statement);
    uint32_t definition = find_macro_definition(arena, loop);
    if (jump)
        return arena_format(arena, "the jump at %s belongs to the loop", node_place(arena, jump));
    if (definition != 0)
        return arena_format(arena, "a macro is defined inside the loop, on line %u", definition);
    for (const struct node *node = loop; node && node != statement; node = node_following(node, loop)) {
        const struct node *scope =
            node->parent->kind == NODE_DECLARATIONS ? node->parent->parent : node->parent;
        bool is_in_scope = node_contains(scope, statement);
        if (is_in_scope && node->kind == NODE_DECLARATIONS && !node->first_child)
            return arena_format(arena, "a type is declared inside the loop, at %s", node_place(arena, node));
        if (is_in_scope && node->kind == NODE_DECLARE && node->symbol != moved &&
            (find_word(text, node->symbol->name) || names_symbol(statement, node->symbol)))
            return arena_format(arena, "`%s` is declared inside the loop, at %s", node->symbol->name,
                                node_place(arena, node));
    }
    return NULL;
}

const char *check_not_hidden(struct arena *arena, const struct node *statement, const struct node *scope)
{
    const char *text = node_text(arena, statement);
    each_node (node, scope) {
        bool counts = node->kind == NODE_DECLARE && !(node->flags & NODE_IN_MACRO);
        if (counts && find_word(text, node->symbol->name))
            return arena_format(arena, "`%s` is declared at %s", node->symbol->name, node_place(arena, node));
    }
    return NULL;
}

const char *directive_above(struct arena *arena, const struct node *statement)
{
    const char *opening = NULL;
    int depth = 0;
    for (const struct node *node = statement->parent->first_child; node != statement; node = node->next) {
        if (node->kind != NODE_DIRECTIVE)
            continue;
        const char *line = source_line_content(arena, node->function->source, node_first_line(node));
        const char *word = line + strspn(line, "# \t");
        depth += starts_with(word, "if") - starts_with(word, "endif");
        if (depth == 1 && !starts_with(word, "endif"))
            opening = starts_with(word, "if") && !strpbrk(line, "\\*") ? line : NULL;
    }
    return depth == 1 ? opening : NULL;
}

static bool follows_jump(const struct node *statement)
{
    for (const struct node *earlier = statement->parent->first_child;
         statement->parent->kind == NODE_BLOCK && earlier != statement; earlier = earlier->next) {
        if (find_jump_out(earlier))
            return true;
    }
    return false;
}

// Only the constructs that are listed are known to run their parts.
static bool runs_with_parent(const struct node *part)
{
    const struct node *parent = part->parent;
    switch (parent->kind) {
    case NODE_IF:
    case NODE_SWITCH:
    case NODE_BINARY:
        return part == parent->first_child || part == parent->condition;
    case NODE_CHOICE:
        return part == parent->first_child && !node_is_assertion(parent);
    case NODE_DECLARE: // a static variable is initialized once
        return parent->symbol->owner != NULL;
    case NODE_BLOCK:
        return !follows_jump(part);
    case NODE_ONCE:
        return part == parent->body;
    case NODE_OTHER:
    case NODE_LABEL:
    case NODE_RETURN:
    case NODE_THROW:
    case NODE_DECLARATIONS:
    case NODE_MEMBER:
    case NODE_DEREFERENCE:
    case NODE_ADDRESS:
    case NODE_ASSIGN:
    case NODE_CONVERT:
    case NODE_CALL:
    case NODE_LIST:
    case NODE_INITIALIZE:
        return true;
    default:
        return false;
    }
}

bool runs_whenever(const struct node *part, const struct node *statement)
{
    while (part != statement && runs_with_parent(part))
        part = part->parent;
    return part == statement;
}

bool is_jump_out_of(const struct node *node, const struct node *root)
{
    if (node->kind < NODE_GOTO || node->kind > NODE_THROW || !node_contains(root, node))
        return false;
    bool is_local = node->kind == NODE_BREAK || node->kind == NODE_CONTINUE;
    return is_local ? !stays_within(node, root) : !node_handles_failure(node);
}

const struct node *find_jump_out(const struct node *root)
{
    each_node (node, root) {
        if (is_jump_out_of(node, root))
            return node;
    }
    return NULL;
}

const char *check_single_exit(struct arena *arena, const struct node *loop)
{
    const struct node *jump = find_jump_out(loop);
    return jump ? arena_format(arena, "the jump at %s leaves the loop", node_place(arena, jump)) : NULL;
}

bool runs_in_every_round(const struct node *statement, const struct node *loop)
{
    for (const struct node *node = statement; node != loop; node = node->parent) {
        const struct node *parent = node->parent;
        if (parent->kind != NODE_BLOCK && parent != loop &&
            !(parent->kind == NODE_LOOP && parent->flags & NODE_ALWAYS_RUNS))
            return false;
        if (follows_jump(node))
            return false;
    }
    return true;
}

static bool part_may_fault(const struct node *part)
{
    const struct node *first = part->first_child;
    if (!first)
        return part->kind == NODE_CALL;
    bool follows_pointer = first->flags & NODE_IS_POINTER &&
                           !(node_without_conversions(first)->kind == NODE_NAME &&
                             same_string(node_without_conversions(first)->symbol->name, "this"));
    switch (part->kind) {
    case NODE_MEMBER:
        return follows_pointer;
    case NODE_BINARY:
        return !(first->next->flags & NODE_IS_CONSTANT) &&
               (part->sign[0] == '\0' || strpbrk(part->sign, "/%"));
    case NODE_CALL:
        return follows_pointer || !node_calls(part, CALL_ACCESSOR) ||
               !matches_any(part->name, "size length capacity empty data get");
    default:
        return part->kind == NODE_DEREFERENCE || part->kind == NODE_SOME_MEMBER;
    }
}

bool expression_may_fault(const struct node *expression)
{
    bool may_fault = !(expression->flags & NODE_IS_CONSTANT) && part_may_fault(expression);
    each_child (part, expression)
        may_fault = may_fault || (!(expression->flags & NODE_IS_CONSTANT) && expression_may_fault(part));
    return may_fault;
}

// A stream or an event need not exist if the loop makes no round.
static bool has_harmless_arguments(const struct node *call)
{
    if (call->callee)
        return false;
    each_child (argument, call) {
        if (expression_may_fault(argument))
            return false;
    }
    each_node (node, call) {
        if (node->symbol && node->flags & NODE_IS_POINTER && node->type->item &&
            node->type->item->kind == TYPE_RECORD && !node->type->item->is_complete)
            return false;
    }
    return true;
}

static bool has_only_loops_between(const struct node *statement, const struct node *loop)
{
    while (statement != loop &&
           (statement->parent->kind == NODE_BLOCK || statement->parent->kind == NODE_LOOP) &&
           !follows_jump(statement))
        statement = statement->parent;
    return statement == loop;
}

bool can_run_outside(const struct node *statement, const struct node *call, const struct node *loop)
{
    bool always_runs = loop->flags & NODE_ALWAYS_RUNS && runs_in_every_round(statement, loop);
    return has_only_loops_between(statement, loop) && (always_runs || has_harmless_arguments(call));
}
