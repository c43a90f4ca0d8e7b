#include "advisor/rewrites/rewrites.h"

#include <ctype.h>
#include <string.h>

#include "analyzer/model/calls.h"

void proposal_free(struct proposal *proposal)
{
    array_free(&proposal->edits);
    array_free(&proposal->changes);
    array_free(&proposal->removed);
    array_free(&proposal->replaced);
    array_free(&proposal->helpers);
    array_free(&proposal->quoted);
    array_free(&proposal->wait_places);
    array_free(&proposal->graph_places);
    array_free(&proposal->unheld_calls);
}

void accept_text(struct accepted_edits *accepted, const struct proposal *proposal)
{
    accepted->proposal_count++;
    array_each (edit, &proposal->edits) {
        array_push(&accepted->edits, *edit);
        array_last(&accepted->edits)->proposal = accepted->proposal_count;
    }
    array_each (helper, &proposal->helpers)
        array_push(&accepted->helpers, *helper);
    array_each (node, &proposal->quoted) {
        array_push(&accepted->quoted, *node);
        array_push(&accepted->quoted_by, accepted->proposal_count);
    }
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
                   : arena_format(context->arena, NOT_IN_A_LOOP " of `%s`", site->statement->function->name);
}

node_array calls_of_path(const struct rewrite_context *context, const struct call_path *path,
                         bool (*is_wanted)(const struct node *call))
{
    node_array calls = {0};
    bool is_one_text = true;
    array_each (call, &context->flow->program->calls) {
        if (!is_wanted(*call) || !call_made_path(context->analysis, *call, path))
            continue;
        array_push(&calls, *call);
        is_one_text = is_one_text && calls_share_name(calls.items[0], *call);
    }
    calls.count = is_one_text ? calls.count : 0;
    array_each (call, &context->flow->program->calls) {
        if (calls.count > 0 && calls_share_name(calls.items[0], *call) && !node_array_has(&calls, *call))
            array_push(&calls, *call);
    }
    return calls;
}

static bool are_alike(const struct analysis *analysis, const struct finding *first,
                      const struct finding *second)
{
    if (first->loop || second->loop)
        return first->loop == second->loop;
    return first->detector == second->detector && analysis_site_key(analysis, first->path->stack) ==
                                                      analysis_site_key(analysis, second->path->stack);
}

const struct finding *first_on_its_line(const struct rewrite_context *context, const struct finding *finding)
{
    const struct analysis *analysis = context->analysis;
    for (const struct finding *other = analysis->findings.items; other < finding; other++) {
        if (are_alike(analysis, other, finding) &&
            !context->is_unwanted[other->path - analysis->paths.list.items])
            return other;
    }
    return finding;
}

void add_changes_of_line(const struct rewrite_context *context, const struct finding *finding,
                         change_list *changes)
{
    array_each (other, &context->analysis->findings) {
        if (are_alike(context->analysis, other, finding))
            change_list_append(changes, &other->changes);
    }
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
    return !site->cuda_call || node_value_is_used(site->cuda_call);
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

// A copy also follows the legacy stream, or the blocking ones if it is in that. A wait for its stream is not
// documented to.
const char *wait_like_copy(const struct rewrite_context *context, const struct node *copy)
{
    const struct node *stream = node_stream(copy);
    if (stream) {
        const char *text = simple_text(context->arena, stream);
        return text && !gpu_usage_mixes_streams(context->usage) ? stream_wait_like(context->arena, copy, text)
                                                                : NULL;
    }
    if (!(context->usage->stream_kinds & MAY_BE_BLOCKING))
        return stream_wait_like(context->arena, copy, "0");
    bool has_others = context->usage->stream_kinds & MAY_BE_NON_BLOCKING ||
                      context->flow->program->may_have_per_thread_streams;
    return has_others ? NULL : device_wait_like(copy);
}

// An asynchronous copy between these never blocks.
static bool has_no_pageable_end(const struct rewrite_context *context, const struct node *copy)
{
    struct effects own = {0};
    bool has_none = true;
    effects_add_own(context->flow, copy, &own);
    for (int set = DEVICE_READS; set <= DEVICE_WRITES; set++) {
        array_each (cell, &own.sets[set])
            has_none = has_none && *cell > CELL_ANY && !cell_is_pageable(context->flow->cells, *cell);
    }
    effects_free(&own);
    return has_none;
}

static bool never_blocks(const struct rewrite_context *context, const struct site *site)
{
    return site->cuda_call && site->cuda_call->library->is_async &&
           has_no_pageable_end(context, site->cuda_call);
}

const char *site_as_wait(const struct rewrite_context *context, const struct site *site)
{
    const char *wait =
        site->cuda_call && !never_blocks(context, site) ? wait_like_copy(context, site->cuda_call) : NULL;
    return wait ? statement_lines_with(context->arena, site->statement, site->cuda_call, wait) : NULL;
}

// A copy that waits for nothing still orders a blocking stream with the legacy one.
const char *doubt_about_copys_wait(const struct rewrite_context *context, const struct site *site)
{
    if (never_blocks(context, site) && !gpu_usage_mixes_streams(context->usage))
        return NULL;
    return check_wait(context->arena, context->flow, context->usage,
                      &(struct wait_question){site->statement});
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

// Whether it leaves something behind on the current device: memory, work, a stream, an event or a handle.
static bool binds_to_device(const struct node *call)
{
    return node_calls(call, CALL_ALLOCATE) || call->flags & NODE_IS_LAUNCH ||
           (call->library && matches_any(call->name, "cu*Create* cufftPlan* cu*Launch* cudaMemcpyToSymbol*"));
}

bool program_changes_device(const struct rewrite_context *context)
{
    const struct program *program = context->flow->program;
    node_array choices = {0};
    bool may_differ = false;
    array_each (call, &program->calls) {
        if ((*call)->callee || !matches_any((*call)->name, "cudaSetDevice cuCtxCreate*"))
            continue;
        array_push(&choices, *call);
        may_differ = may_differ || !node_is_null((*call)->first_child);
    }
    bool changes = recording_has_several_contexts(context->analysis->recording);
    array_each (call, &program->calls) {
        if (may_differ && !changes && (node_array_has(&choices, *call) || binds_to_device(*call)))
            changes = find_way_to(context->arena, context->flow, *call, &choices) != NULL;
    }
    array_free(&choices);
    return changes;
}

bool program_captures(const struct rewrite_context *context)
{
    return program_find_call(context->flow->program, "cu*BeginCapture*") != NULL;
}
