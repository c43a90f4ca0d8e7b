// Gives a class a member that says whether the copy between two of its buffers is still good.
#include <string.h>

#include "advisor/prove/member_buffers.h"
#include "advisor/rewrites/repeated_copy.h"
#include "advisor/rewrites/reuse.h"

static bool is_member_copy(const struct node *call)
{
    return node_calls(call, CALL_COPY) && same_string(call->name, "cudaMemcpy") &&
           copy_is_between_members(call);
}

// Between the mark and the change, the copy must not be made again.
static bool can_mark_before(const struct rewrite_context *context, const struct node *member,
                            const struct node *statement)
{
    if (!statement || statement->kind == NODE_LOOP || node_is_removed(statement) ||
        statement->parent == statement->function->body || !function_is_readable(statement->function) ||
        !statement_can_be_surrounded(statement))
        return false;
    each_node (node, statement) {
        bool is_followed = node->kind == NODE_CALL && (!node->library || node->hooks.count > 0) &&
                           !(node->flags & NODE_IS_LAUNCH);
        struct effects own = {0};
        bool is_after_change = statement->body && node_contains(statement->body, node) &&
                               !node_contains(statement->body, member);
        if (is_followed && !is_after_change)
            effects_add_own(context->flow, node, &own);
        effects_free(&own);
        if (own.flags & EFFECT_COPY)
            return false;
    }
    return member_is_own(member) || (runs_whenever(member, statement) &&
                                     is_constant_within(context->flow, member->first_child, statement));
}

static const char *add_mark(const struct rewrite_context *context, const struct node *member,
                            const char *name, struct map *written, struct proposal *proposal)
{
    struct arena *arena = context->arena;
    const struct node *statement = statement_of(member);
    const char *object = member_is_own(member) ? "" : simple_text(arena, member->first_child);
    if (!object || !can_mark_before(context, member, statement))
        return arena_format(arena, "the change of `%s` at %s cannot be noted", member->symbol->name,
                            node_place(arena, member));
    const char *access = object[0] == '\0' ? "" : member->first_child->flags & NODE_IS_POINTER ? "->" : ".";
    const char *line = arena_format(arena, "%s%s%s = 0;\n", object, access, name);
    uint64_t key =
        hash_pair(hash_pair((uintptr_t)statement->function->source, statement->start), hash_string(line));
    bool is_new_object = member->function->is_constructor && member_is_own(member) &&
                         member->function->is_live &&
                         !(effect_flags(context->flow, member->function->body) & EFFECT_COPY);
    if (!map_get(written, key) && !is_new_object)
        edit_surround(arena, &proposal->edits, statement, line, "");
    map_put(written, key, 1);
    array_push(&proposal->quoted, (struct node *)statement);
    return NULL;
}

// Below the line on which the field's declaration ends, if nothing else follows there.
static bool declare_member(struct arena *arena, const struct symbol *field, const char *name,
                           text_edit_list *edits)
{
    struct source *source = field->declared_in;
    if (!source || source->problem || !starts_with(source->contents.items + field->declared_at, field->name))
        return false;
    uint32_t line = source_line_at(source, field->declared_at);
    const char *text = source_line_content(arena, source, line);
    const char *end = strchr(text, ';');
    const char *rest = end ? end + 1 + strspn(end + 1, " \t") : "?";
    if ((rest[0] != '\0' && !starts_with(rest, "//")) || ends_with(text, "\\"))
        return false;
    const char *start = source->contents.items + source_line_start(source, line);
    edit_insert_lines(
        arena, edits, source, source_line_start(source, line + 1),
        arena_format(arena, "%.*smutable size_t %s = 0; // set it to 0 whenever either buffer changes\n",
                     (int)strspn(start, " \t"), start, name));
    return true;
}

static void predict(const struct analysis *analysis, const struct node *copy, change_list *changes)
{
    id_array events = events_of_call(analysis, copy, OP_COPY);
    array_each (event, &events) {
        if (analysis_copy(analysis, *event)->reason == REASON_DUPLICATE)
            array_push(changes, (struct change){*event, CHANGE_DROP | CHANGE_KEEP_WAIT});
    }
    array_free(&events);
}

static const char *add_proposal(const struct rewrite_context *context, struct node *copy,
                                const struct member_buffers *buffers, proposal_list *proposals)
{
    struct arena *arena = context->arena;
    const struct symbol *field = buffers->fields[0];
    const char *name =
        new_variable_name(context, copy, field->name, ends_with(field->name, "_") ? "copied_" : "copied");
    struct proposal proposal = {
        .action = arena_format(arena, "copy to `%s` only after it or `%s` has changed", field->name,
                               buffers->fields[1]->name),
        .doubt = buffers->doubt
                     ? buffers->doubt
                     : check_copy_repeats(arena, context->flow, context->usage, statement_of(copy)),
        .assumption = "the buffers change only where the patch notes that",
    };
    const char *problem = declare_member(arena, field, name, &proposal.edits)
                              ? NULL
                              : "the class has no room for another member";
    struct map written = {0};
    array_each (member, &buffers->changes)
        problem = problem ? problem : add_mark(context, *member, name, &written, &proposal);
    map_free(&written);
    if (problem) {
        proposal_free(&proposal);
        return problem;
    }
    rename_to_helper(context, copy, "copy_if_stale",
                     (struct helper_options){.value = wait_like_copy(context, copy)}, &proposal);
    edit_add_first_argument(arena, &proposal.edits, copy, arena_format(arena, "&%s", name));
    array_push(&proposal.removed, copy);
    predict(context->analysis, copy, &proposal.changes);
    array_push(proposals, proposal);
    return NULL;
}

static const char *propose(const struct rewrite_context *context, const struct finding *finding,
                           proposal_list *proposals)
{
    node_array copies = calls_of_path(context, finding->path, is_member_copy);
    struct member_buffers buffers = {0};
    const char *problem = NULL;
    struct node *copy = copies.count == 1 && is_first_on_its_line(context, finding) ? copies.items[0] : NULL;
    if (copy && statement_of(copy) && wait_like_copy(context, copy) && !program_changes_device(context)) {
        problem = either(check_can_rename(context, &copies),
                         find_reset_between(context->arena, context->flow, &copies, &copies));
        problem = problem ? problem : member_buffers_find(context->arena, context->flow, copy, &buffers);
        problem = problem ? problem : add_proposal(context, copy, &buffers, proposals);
    }
    array_free(&buffers.changes);
    array_free(&copies);
    return problem;
}

const struct buffer_rewrite mark_stale = {"copy.duplicate", propose};
