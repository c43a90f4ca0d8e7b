#include "advisor/rewrites/rewrites.h"

#include <ctype.h>
#include <string.h>

#include "advisor/flow/path_walk.h"
#include "analyzer/model/calls.h"

void proposal_free(struct proposal *proposal)
{
    array_free(&proposal->edits);
    array_free(&proposal->changes);
    array_free(&proposal->removed);
    array_free(&proposal->replaced);
    array_free(&proposal->helpers);
}

static const char *propose_from_outside(const struct rewrite_context *context, const struct site *site,
                                        struct node *loop, loop_proposer *propose, proposal_list *proposals)
{
    if (!loop)
        return NULL;
    propose_from_outside(context, site, enclosing_loop(loop), propose, proposals);
    return propose(context, site, loop, proposals);
}

const char *propose_for_each_loop(const struct rewrite_context *context, const struct site *site,
                                  loop_proposer *propose, proposal_list *proposals)
{
    size_t before = proposals->count;
    const char *problem =
        propose_from_outside(context, site, enclosing_loop(site->statement), propose, proposals);
    if (proposals->count > before)
        return NULL;
    return problem ? problem
                   : arena_format(context->arena, "the call is in no loop of `%s`",
                                  site->statement->function->name);
}

bool wait_can_follow_loop(const struct analysis *analysis, uint32_t event, const struct node *loop)
{
    const struct wait_verdict *verdict = analysis_wait(analysis, event);
    if (verdict->state <= VERDICT_NEEDLESS)
        return true;
    if (verdict->state != VERDICT_NEEDED || verdict->witness <= event)
        return false;
    const struct event *witness = analysis_event(analysis, verdict->witness);
    return witness->operation == OP_EXIT || (witness->thread == analysis_event(analysis, event)->thread &&
                                             !event_may_be_within(analysis, verdict->witness, loop));
}

bool site_is_checked(const struct site *site)
{
    return !site->cuda_call || call_is_checked(site->cuda_call);
}

const char *device_wait_like(const struct node *call)
{
    return starts_with(call->name, "cuda") ? "cudaDeviceSynchronize()" : "cuCtxSynchronize()";
}

const char *stream_wait_like(struct arena *arena, const struct node *call, const char *stream)
{
    return arena_format(arena, "%sStreamSynchronize(%s)", starts_with(call->name, "cuda") ? "cuda" : "cu",
                        stream);
}

const char *site_as_wait(struct arena *arena, const struct site *site)
{
    if (!site->cuda_call)
        return NULL;
    return statement_lines_with(arena, site->statement, site->cuda_call, device_wait_like(site->cuda_call));
}

struct node *error_query_after(const struct rewrite_context *context, const struct node *statement)
{
    struct node *next = statement->parent->kind == NODE_BLOCK ? statement->next : NULL;
    return next && statement_only_makes_call(context->effects, next, EFFECT_ERROR_QUERY) ? next : NULL;
}

const char *name_stem(const struct node *expression)
{
    each_node (node, expression) {
        if (node->symbol && !(node->flags & NODE_IN_MACRO) && !same_string(node->symbol->name, "this"))
            return node->symbol->name;
    }
    return "data";
}

const char *new_variable_name(const struct rewrite_context *context, const struct node *user,
                              const char *stem, const char *word)
{
    bool is_camel_case =
        !strchr(stem, '_') && islower((unsigned char)stem[0]) && strpbrk(stem, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
    char *wanted =
        arena_format(context->arena, "%s%s%s", stem, is_camel_case || ends_with(stem, "_") ? "" : "_", word);
    char *end = wanted + strlen(stem);
    for (const char *next = word; is_camel_case && *next; next++) {
        bool starts_word = next == word || next[-1] == '_';
        if (*next != '_')
            *end++ = (char)(starts_word ? toupper((unsigned char)*next) : *next);
        *end = '\0';
    }
    return unused_name(context->arena, user->function->source, &context->accepted->edits, wanted);
}

const char *flag_assignment(struct arena *arena, const struct function *function, const char *name,
                            bool value)
{
    const char *const words[2][2] = {{"false", "true"}, {"0", "1"}};
    return arena_format(arena, "%s = %s;\n", name, words[function->is_c][value]);
}

const char *flag_declaration(struct arena *arena, const struct function *function, const char *name)
{
    return arena_format(arena, "%s %s", function->is_c ? "int" : "bool",
                        flag_assignment(arena, function, name, false));
}

bool program_changes_device(const struct rewrite_context *context)
{
    const struct program *program = context->effects->program;
    node_array choices = {0};
    bool may_differ = false;
    array_each (call, &program->calls) {
        if ((*call)->callee || !matches_any((*call)->name, "cudaSetDevice cuCtxCreate*"))
            continue;
        array_push(&choices, *call);
        may_differ = may_differ || !node_is_null((*call)->first_child);
    }
    bool changes = recording_has_several_contexts(context->analysis->recording);
    array_each (choice, &choices)
        changes = changes || (may_differ && path_walk_reaches(context->arena, program, *choice, &choices));
    array_free(&choices);
    return changes;
}

bool program_captures(const struct rewrite_context *context)
{
    return program_find_call(context->effects->program, "cu*BeginCapture*") != NULL;
}
