#include "advisor/rewrites/repeated_copy.h"

id_set objects_of_copy(const struct rewrite_context *context, const struct node *statement)
{
    struct effects copy = {0};
    id_set objects = {0};
    effects_add(context->effects, statement, NULL, &copy);
    id_set_add_all(&objects, &copy.sets[HOST_READS]);
    id_set_add_all(&objects, &copy.sets[DEVICE_READS]);
    id_set_add_all(&objects, &copy.sets[DEVICE_WRITES]);
    effects_free(&copy);
    return objects;
}

// An asynchronous upload waits for nothing, but in a blocking stream it still orders that with the legacy
// stream.
const char *doubt_about_copys_wait(const struct rewrite_context *context, const struct site *site)
{
    bool is_async = site->cuda_call && site->cuda_call->library->is_async && copy_is_upload(site->cuda_call);
    if (is_async && gpu_usage_has_one_stream(context->usage))
        return NULL;
    struct wait_question question = {site->statement, site->cuda_call, NULL, false};
    return check_wait(context->arena, context->effects, context->usage, &question);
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
    effects_add_own(context->effects, copy, &own);
    if (scope)
        effects_add(context->effects, scope, NULL, &around);
    const id_set *written = scope ? &around.sets[DEVICE_WRITES] : &context->usage->writes;
    bool is_written = around.flags & EFFECT_UNKNOWN ||
                      points_to_overlap(context->effects->points_to, &own.sets[DEVICE_READS], written, &name);
    effects_free(&own);
    effects_free(&around);
    return is_written;
}
