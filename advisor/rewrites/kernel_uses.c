#include "advisor/rewrites/kernel_uses.h"

#include <string.h>

#include "advisor/rewrites/device_arithmetic.h"

static bool goes_away(const struct late_work *work, const node_array *dropped, const struct node *name)
{
    struct node *statement = statement_of(name);
    return node_array_has(&work->launches, statement) || node_array_has(dropped, statement) ||
           node_array_has(&work->row->statements, statement);
}

// Its declaration has to go too, as the compiler would warn of it.
static bool is_only_for_kernels(const struct late_work *work, const node_array *dropped,
                                const struct symbol *variable)
{
    const struct node *declaration = variable ? variable->declaration : NULL;
    const struct function *function = work->row->statements.items[0]->function;
    if (!declaration || variable->owner != function || variable->is_captured || function->body->hidden ||
        declaration->symbol->declared_in != function->source ||
        declaration->parent->parent->kind != NODE_BLOCK ||
        declaration->parent->flags & (NODE_IS_MACRO | NODE_IN_MACRO) ||
        !(node_array_has(dropped, declaration->parent) || declaration_is_idle(declaration)))
        return false;
    each_node (node, function->body) {
        if (node->kind == NODE_NAME && node->symbol == variable && !goes_away(work, dropped, node))
            return false;
    }
    return true;
}

// A statement that stays may need another.
static void leave_needed_out(const struct late_work *work, node_array *dropped)
{
    for (size_t i = 0; i < dropped->count; i++) {
        if (is_only_for_kernels(work, dropped, variable_set_by(dropped->items[i])))
            continue;
        dropped->items[i] = *array_last(dropped);
        dropped->count--;
        leave_needed_out(work, dropped);
    }
}

static const char *add_repeated(const struct late_work *work, const struct node *launch, node_array *repeated)
{
    if (!statements_share_stream(work->row->context->flow, launch, work->row->fetches.items[0].statement))
        return "the kernel that takes the value may be in another stream than the download";
    struct moved_arithmetic moved;
    const char *problem = move_arithmetic(work, launch, (struct device_inputs){0}, &moved);
    array_each (statement, &moved.sources) {
        if (!node_array_has(repeated, *statement))
            array_push(repeated, *statement);
    }
    moved_arithmetic_free(&moved);
    return problem;
}

const char *hand_over_to_kernels(struct late_work *work)
{
    node_array dropped = {0};
    const char *problem = NULL;
    array_each (launch, &work->launches)
        problem = problem ? problem : add_repeated(work, *launch, &dropped);
    leave_needed_out(work, &dropped);
    late_work_drop(work, dropped);
    return problem;
}

static bool is_left_unused(const struct late_work *work, const struct symbol *variable, bool downloads_stay)
{
    array_each (fetch, &work->row->fetches) {
        if (fetched_variable(fetch) == variable)
            return !downloads_stay;
    }
    array_each (statement, &work->dropped) {
        if (variable_set_by(*statement) == variable)
            return true;
    }
    return false;
}

// Just after the comma that follows a declarator.
static uint32_t after_comma(const struct node *declaration)
{
    const char *text = declaration->function->source->contents.items;
    uint32_t end = declaration->end + (uint32_t)strspn(text + declaration->end, " \t\r\n");
    return end + (uint32_t)strspn(text + end, ", \t");
}

bool edit_remove_unused(const struct late_work *work, const struct node *statement, bool downloads_stay,
                        text_edit_list *edits)
{
    size_t known = edits->count;
    const struct node *kept = statement->first_child;
    const struct node *previous = NULL;
    for (; kept && is_left_unused(work, kept->symbol, downloads_stay); kept = kept->next)
        previous = kept;
    if (previous && !kept)
        edit_remove(work->row->context->arena, edits, statement);
    else if (previous)
        edit_bytes(edits, statement, statement->first_child->symbol->declared_at, after_comma(previous), "");
    for (; kept && kept->next; kept = kept->next) {
        if (is_left_unused(work, kept->next->symbol, downloads_stay))
            edit_bytes(edits, statement, kept->end, kept->next->end, "");
    }
    return edits->count > known;
}

bool only_kernels_need_values(const struct late_work *work)
{
    bool is_unneeded = work->dropped.count == work->statements.count;
    array_each (fetch, &work->row->fetches)
        is_unneeded = is_unneeded && is_only_for_kernels(work, &work->dropped, fetched_variable(fetch));
    return is_unneeded;
}
