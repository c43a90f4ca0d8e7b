#include "advisor/rewrites/scalar_edit.h"

#include <string.h>

#include "advisor/rewrites/device_arithmetic.h"
#include "advisor/rewrites/kernel_uses.h"

static const char *new_name(const struct scalar_edit *edit, const struct fetch *fetch, const char *word)
{
    const char *name =
        new_variable_name(edit->context, fetch->statement, name_stem(fetch->destination), word);
    return unused_name(edit->context->arena, fetch->statement->function->source, &edit->proposal.edits, name);
}

static bool is_passed_to_kernel(const struct scalar_edit *edit, const char *argument)
{
    array_each (change, &edit->proposal.edits) {
        if (find_word(change->replacement, argument))
            return true;
    }
    return false;
}

static void write_launches(struct scalar_edit *edit)
{
    struct arena *arena = edit->context->arena;
    struct device_inputs inputs = {edit->arguments.items};
    array_each (statement, &edit->work->launches) {
        struct node *launch = node_without_conversions(*statement);
        struct moved_arithmetic moved;
        if (edit->route == LOGGED_BY_KERNEL)
            inputs.wrapper = helper_add(arena, &edit->proposal.helpers, launch->callee->body, "logged_value",
                                        (struct helper_options){0});
        move_arithmetic(edit->work, *statement, inputs, &moved);
        edit_kernel_and_launch(edit->context, &edit->proposal.edits, launch, &moved.changes, moved.lines);
        array_push(&edit->proposal.replaced, launch);
        if (moved.may_round)
            edit->proposal.doubt = arena_format(
                arena, "the device may round the arithmetic for the launch at %s differently than the host",
                node_place(arena, launch));
        moved_arithmetic_free(&moved);
    }
}

static void write_fetch(struct scalar_edit *edit, const struct fetch *fetch, const char *argument)
{
    struct arena *arena = edit->context->arena;
    const char *stream = edit->row->stream ? arena_format(arena, ", %s", edit->row->stream_text) : "";
    const char *call =
        edit->route == LOGGED_BY_KERNEL
            ? arena_format(arena, "%s.download_by_kernel(%s, %s%s)", edit->queue, fetch->destination_text,
                           fetch->source_text, stream)
            : arena_format(arena, "%s.download(%s, %s, %s%s)", edit->queue, fetch->destination_text,
                           fetch->source_text, fetch->size_text, stream);
    const char *lines = is_passed_to_kernel(edit, argument)
                            ? arena_format(arena, "const auto %s = %s;\n", argument, call)
                            : arena_format(arena, "%s;\n", call);
    edit_replace(arena, &edit->proposal.edits, fetch->statement,
                 lines_with_comments_of(arena, fetch->statement, lines));
}

static void write_row(struct scalar_edit *edit)
{
    size_t next = 0;
    array_each (statement, &edit->row->statements) {
        if (edit->route != NOT_LOGGED && next < edit->arguments.count &&
            edit->row->fetches.items[next].statement == *statement) {
            write_fetch(edit, &edit->row->fetches.items[next], edit->arguments.items[next]);
            array_push(&edit->proposal.replaced, *statement);
            next++;
        } else {
            edit_remove(edit->context->arena, &edit->proposal.edits, *statement);
        }
        array_push(&edit->proposal.removed, *statement);
        struct node *call = gpu_call_of(edit->context->flow, *statement);
        array_push(&edit->proposal.quoted, statement_of(call) ? statement_of(call) : call);
    }
}

static const char *lambda_lines(const struct scalar_edit *edit, const struct node *place, const char *body)
{
    struct arena *arena = edit->context->arena;
    const char *lines = "";
    const char *captures = "&";
    for (const char *next = body; *next; next += strcspn(next, "\n") + 1)
        lines = arena_format(arena, "%s%s%.*s\n", lines, *next == '\n' ? "" : indentation_step(arena, place),
                             (int)strcspn(next, "\n"), next);
    array_each (variable, &edit->scope->captured)
        captures = arena_format(arena, "%s, %s", captures, (*variable)->name);
    return arena_format(arena, "%s.then([%s] {\n%s});\n", edit->queue, captures, lines);
}

static void write_host_work(struct scalar_edit *edit)
{
    struct arena *arena = edit->context->arena;
    const struct node *last = NULL;
    const char *body = "";
    array_each (statement, &edit->work->statements)
        last = node_array_has(&edit->work->dropped, *statement) ? last : *statement;
    array_each (statement, &edit->work->statements) {
        if (!node_array_has(&edit->work->dropped, *statement))
            body = arena_format(arena, "%s%s", body, statement_lines(arena, *statement));
        edit_remove_or_replace(arena, &edit->proposal.edits, *statement,
                               *statement == last ? lambda_lines(edit, last, body) : NULL);
        array_push(&edit->proposal.replaced, *statement);
    }
}

// Returns the lines of those that move above the loop.
static const char *write_declarations(struct scalar_edit *edit)
{
    struct arena *arena = edit->context->arena;
    bool is_logged = edit->route != NOT_LOGGED;
    const char *moved = "";
    each_node (node, edit->site->statement->function->body) {
        if (node->kind != NODE_DECLARATIONS || !node->first_child ||
            node_array_has(&edit->work->statements, node))
            continue;
        bool moves = is_logged && node_array_has(&edit->scope->declarations, node);
        bool shrinks = !(moves && node->first_child->next) &&
                       edit_remove_unused(edit->work, node, is_logged, &edit->proposal.edits);
        if (moves && !shrinks) {
            moved = arena_format(arena, "%s%s", moved, statement_lines(arena, node));
            edit_remove(arena, &edit->proposal.edits, node);
        }
        if (moves || shrinks)
            array_push(&edit->proposal.replaced, node);
    }
    return moved;
}

static const char *write_around_loop(struct scalar_edit *edit, const char *declarations)
{
    struct arena *arena = edit->context->arena;
    struct node *loop = edit->scope->loop;
    const char *finish = fetch_row_checked(edit->row, loop, arena_format(arena, "%s.finish()", edit->queue));
    if (!finish)
        return "the check of the download's status cannot be moved behind the loop";
    struct helper_options options = {.own_name = arena_format(arena, "%s_log", edit->queue)};
    const char *class =
        helper_add(arena, &edit->proposal.helpers, loop, "late_downloads", (struct helper_options){0});
    const char *log = helper_add(arena, &edit->proposal.helpers, loop, "download_log", options);
    const char *wait =
        edit->row->device_wait ? statement_lines_without_comments(arena, edit->row->device_wait) : "";
    edit_insert_before(arena, &edit->proposal.edits, loop,
                       arena_format(arena, "%s%s %s(%s);\n", declarations, class, edit->queue, log));
    edit_insert_after(arena, &edit->proposal.edits, loop, arena_format(arena, "%s%s", wait, finish));
    return NULL;
}

const char *scalar_edit_write(struct scalar_edit *edit)
{
    edit->queue = new_name(edit, &edit->row->fetches.items[0], "later");
    for (size_t i = 0; edit->route != NOT_LOGGED && i < edit->arguments.count; i++) {
        const char *name = new_name(edit, &edit->row->fetches.items[i], "in_log");
        bool is_taken = false;
        for (size_t earlier = 0; earlier < i; earlier++)
            is_taken = is_taken || same_string(edit->arguments.items[earlier], name);
        edit->arguments.items[i] =
            is_taken ? arena_format(edit->context->arena, "%s_%zu", name, i + 1) : name;
    }
    write_launches(edit);
    write_row(edit);
    write_host_work(edit);
    const char *declarations = write_declarations(edit);
    return edit->route == NOT_LOGGED ? NULL : write_around_loop(edit, declarations);
}
