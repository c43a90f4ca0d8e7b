#include "advisor/rewrites/repeated_copy.h"

#include "advisor/prove/accesses.h"
#include "advisor/rewrites/reuse.h"

id_set objects_of_copy(const struct rewrite_context *context, const struct node *statement)
{
    struct effects copy = {0};
    id_set objects = {0};
    effects_add(context->flow, statement, NULL, &copy);
    id_set_add_all(&objects, &copy.sets[HOST_READS]);
    id_set_add_all(&objects, &copy.sets[DEVICE_READS]);
    id_set_add_all(&objects, &copy.sets[DEVICE_WRITES]);
    effects_free(&copy);
    return objects;
}

const char *edit_copy_behind_flag(const struct rewrite_context *context, const struct site *site,
                                  const struct node *loop, const char *wait, text_edit_list *edits)
{
    struct arena *arena = context->arena;
    const char *flag = new_variable_name(context, loop, name_stem(site->cuda_call), "copied");
    const char *body = arena_format(arena, "%s%s", statement_lines(arena, site->statement),
                                    flag_assignment(arena, loop->function, flag, true));
    edit_insert_before(arena, edits, loop, flag_declaration(arena, loop->function, flag));
    edit_replace(arena, edits, site->statement,
                 lines_under(arena, site->statement, arena_format(arena, "!%s", flag), body, wait));
    return flag;
}

bool gpu_may_write_source(const struct rewrite_context *context, const struct node *copy,
                          const struct node *scope)
{
    struct effects own = {0};
    struct effects around = {0};
    const char *name;
    effects_add_own(context->flow, copy, &own);
    if (scope)
        effects_add(context->flow, scope, NULL, &around);
    const id_set *written = scope ? &around.sets[DEVICE_WRITES] : &context->usage->writes;
    bool is_written = around.flags & EFFECT_UNKNOWN ||
                      cells_overlap(context->flow->cells, &own.sets[DEVICE_READS], written, &name);
    effects_free(&own);
    effects_free(&around);
    return is_written;
}

bool copy_has_other_writer(const struct rewrite_context *context, const struct node *copy,
                           const id_set *destination)
{
    struct access_question question = {context->flow, NULL, destination};
    array_each (entry, &context->flow->program->calls) {
        const struct node *call = *entry;
        bool counts =
            call != copy && !node_calls(call, CALL_FREE) && (!call->callee || call->flags & NODE_IS_LAUNCH);
        if (counts && access_by(&question, call) != ACCESS_NONE)
            return true;
    }
    return false;
}

const char *find_captured_copy(const struct rewrite_context *context, const id_set *cells)
{
    array_each (cell, cells) {
        const struct symbol *variable = cell_root(context->flow->cells, *cell)->symbol;
        if (variable && variable->is_captured)
            return arena_format(context->arena, "a lambda may have its own copy of `%s`", variable->name);
    }
    return NULL;
}

void edit_remembered_copy(const struct rewrite_context *context, struct node *copy, const char *helper,
                          const char *wait, const char *memory, struct proposal *proposal)
{
    struct helper_options options = {
        wait ? "waits" : NULL, wait,
        .own_name = wait ? NULL : arena_format(context->arena, "%s_without_wait", helper)};
    rename_to_helper(context, copy, helper, options, proposal);
    edit_add_first_argument(context->arena, &proposal->edits, copy, memory);
    array_push(&proposal->removed, copy);
}
