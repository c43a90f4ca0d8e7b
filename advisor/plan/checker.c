#include "advisor/plan/checker.h"

#include <string.h>

#include "advisor/edit/helper_header.h"
#include "advisor/edit/lexing.h"
#include "advisor/plan/patched_parse.h"
#include "advisor/plan/stale_text.h"
#include "advisor/prove/buffer_family.h"
#include "advisor/prove/early_exits.h"
#include "advisor/rewrites/wait_places.h"
#include "support/intent.h"
#include "support/path.h"

enum wait_width {
    NO_WAIT,
    STREAM_WAIT,
    DEVICE_WAIT,
};

static bool changes_intended_line(const struct text_edit *edit)
{
    const char *text = text_string(&edit->source->contents);
    for (uint32_t line = source_line_at(edit->source, edit->start);
         edit->start < edit->end && line <= source_line_at(edit->source, edit->end - 1); line++) {
        if (line_is_intended(text, text + source_line_start(edit->source, line)))
            return true;
    }
    return false;
}

// The mark may be on a caller's line, or on a line that never ran.
static bool changes_intended_call(const struct analysis *analysis, const struct proposal *proposal)
{
    array_each (change, &proposal->changes) {
        if (analysis_path_of(analysis, change->event)->is_intended)
            return true;
    }
    array_each (edit, &proposal->edits) {
        if (changes_intended_line(edit))
            return true;
    }
    return false;
}

static enum wait_width width_of_text(const char *text)
{
    if (strstr(text, "cudaDeviceSynchronize(") || strstr(text, "cuCtxSynchronize("))
        return DEVICE_WAIT;
    return strstr(text, "StreamSynchronize(") || strstr(text, "EventSynchronize(") ? STREAM_WAIT : NO_WAIT;
}

// Where no stream is non-blocking, the legacy stream waits for all. An allocation may wait, though it is not
// known to.
static enum wait_width width_of_call(const struct rewrite_context *context, const struct node *call)
{
    bool frees = node_calls(call, CALL_FREE) ||
                 (node_calls(call, CALL_LIBRARY_SETUP) && strstr(call->name, "Destroy")) ||
                 (node_calls(call, CALL_PLAIN) && same_string(call->name, "cudaDeviceReset"));
    if (node_calls(call, CALL_DEVICE_WAIT) || frees || call->flags & NODE_IS_THRUST)
        return DEVICE_WAIT;
    if (node_calls(call, CALL_COPY) && !node_stream(call) &&
        !(context->usage->stream_kinds & MAY_BE_NON_BLOCKING))
        return DEVICE_WAIT;
    bool may_wait = node_calls(call, CALL_COPY) || node_calls(call, CALL_STREAM_WAIT) ||
                    node_calls(call, CALL_EVENT_WAIT) || node_calls(call, CALL_ALLOCATE);
    return may_wait ? STREAM_WAIT : NO_WAIT;
}

// The text of a statement is repeated with its comments, and with what it does on a failure.
static enum wait_width width_of_code(const struct rewrite_context *context, const node_array *code)
{
    enum wait_width width = NO_WAIT;
    array_each (root, code) {
        width = GREATER(
            width, width_of_text(statement_of(*root) == *root ? statement_lines(context->arena, *root) : ""));
        each_node (node, *root)
            width = GREATER(width, width_of_call(context, node));
    }
    return width;
}

static enum wait_width width_of_new_text(const struct proposal *proposal)
{
    enum wait_width added = NO_WAIT;
    array_each (edit, &proposal->edits)
        added = GREATER(added, width_of_text(edit->replacement));
    array_each (helper, &proposal->helpers)
        added = GREATER(added, width_of_text(helper->lines));
    return added;
}

static bool widens_wait(const struct rewrite_context *context, const struct proposal *proposal)
{
    enum wait_width added = width_of_new_text(proposal);
    return added > width_of_code(context, &proposal->removed) &&
           added > width_of_code(context, &proposal->replaced) &&
           added > width_of_code(context, &proposal->quoted);
}

typedef ARRAY(const struct node *) node_list;

// Whether all that it allocates is still there when the statement below it runs, as that is certain to.
static bool leads_on_with_its_memory(const struct flow *flow, const struct node *statement)
{
    unsigned flags = effect_flags(flow, statement);
    return !(flags & (EFFECT_FREE | EFFECT_GPU_QUERY | EFFECT_EXIT)) && !find_jump_out(statement) &&
           !(flags & EFFECT_ALLOCATE && may_leave_early(flow, statement));
}

// The buffer was there already beside all that is allocated while it lives, and beside what is allocated just
// above it.
static const char *find_larger_peak(const struct rewrite_context *context, const struct proposal *proposal)
{
    node_list beside = {0};
    struct effects rest = {0};
    const struct node *first = proposal->held_from;
    while (node_previous(first) && leads_on_with_its_memory(context->flow, node_previous(first)))
        first = node_previous(first);
    for (const struct node *statement = first; statement != proposal->held_to->next;
         statement = statement->next)
        array_push(&beside, statement);
    array_push(&beside, NULL);
    effects_add(context->flow, proposal->loop, beside.items, &rest);
    effects_free(&rest);
    array_free(&beside);
    if (rest.flags & (EFFECT_ALLOCATE | EFFECT_GPU_QUERY | EFFECT_UNKNOWN | EFFECT_HIDDEN))
        return "the loop may also allocate while the buffer is free, so the peak of memory would grow";
    if (context->flow->threads.flags & (EFFECT_ALLOCATE | EFFECT_GPU_QUERY))
        return "another thread, or a callback, may allocate while the buffer is held";
    return find_use_after_leaving(context->arena, context->flow, proposal->loop, NULL);
}

static bool moves_more_than_waits(const struct proposal *proposal)
{
    array_each (statement, &proposal->removed) {
        each_node (node, *statement) {
            if (node_calls(node, CALL_COPY) || node_calls(node, CALL_ALLOCATE) || node->callee)
                return true;
        }
    }
    return false;
}

static void add_doubt(struct proposal *proposal, const char *doubt, const char *assumption)
{
    if (!doubt || proposal->doubt)
        return;
    proposal->doubt = doubt;
    proposal->assumption = assumption;
}

// One that only C++ compiles may use `new`, or take its place.
static bool adds_cpp_helper(const struct proposal *proposal)
{
    array_each (helper, &proposal->helpers) {
        if (helper->lines_in_c[0] == '\0')
            return true;
    }
    return false;
}

static void doubt_uses_of_new(const struct program *program, struct proposal *proposal)
{
    if (program->has_own_allocator)
        add_doubt(proposal, "the program has its own `operator new`, which the edit may call or go around",
                  "it does not matter what its `operator new` is asked for");
    if (program_find_call(program, "*set_new_handler"))
        add_doubt(proposal, "the program sets a handler for a failed `new`, which the edit may go around",
                  "the host does not run out of memory");
}

static void add_doubts(const struct rewrite_context *context, struct proposal *proposal)
{
    struct arena *arena = context->arena;
    bool turns_into_wait = moves_more_than_waits(proposal) && width_of_new_text(proposal) != NO_WAIT;
    bool adds_wait = proposal->may_wait_for_more || turns_into_wait;
    const struct gpu_work *polling = adds_wait ? context->usage->polling : NULL;
    if (polling)
        add_doubt(proposal,
                  arena_format(
                      arena, "the work of %s may run until it is told to stop, and the edit may wait for it",
                      step_place(arena, polling->step)),
                  "no kernel waits for the host, or for later work");
    if (adds_wait || proposal->wait_places.count > 0)
        add_doubt(proposal, find_overtaken_output(arena, context->flow, context->usage), "no kernel prints");
    const struct node *pointer = context->flow->program->call_by_pointer;
    if (pointer)
        add_doubt(proposal,
                  arena_format(arena, "`%s` at %s may be called through a pointer", pointer->callee->name,
                               node_place(arena, pointer)),
                  "such calls change nothing that the edit relies on");
    if (adds_cpp_helper(proposal))
        doubt_uses_of_new(context->flow->program, proposal);
    if (proposal->held_from)
        add_doubt(proposal, find_larger_peak(context, proposal),
                  "there is memory enough for the buffer throughout the loop");
    if (program_captures(context) && moves_more_than_waits(proposal))
        add_doubt(proposal, "the call may be captured into a graph",
                  "no graph is being captured while the loop runs");
    array_each (statement, &proposal->removed) {
        const struct node *body = (*statement)->function->body;
        if (body->hidden && !body->hidden->is_only_on_device)
            add_doubt(proposal, body->hidden->why, "the program was built as it was parsed");
    }
}

static bool is_beside(const struct text_edit *edit, const struct node *first)
{
    const struct source *source = first->function->source;
    uint32_t start = source_line_start(source, node_first_line(first));
    uint32_t end = source_line_start(source, node_last_line(first->next) + 1);
    bool is_in_arguments = first->next->start < edit->start && edit->end < first->end;
    if (edit->source != source || is_in_arguments)
        return false;
    return edit->start == edit->end ? start <= edit->start && edit->start <= end
                                    : start < edit->end && edit->start < end;
}

// Where one macro makes several statements, no text stands between them.
static const char *check_loose_macros(const struct rewrite_context *context, const struct proposal *proposal)
{
    array_each (entry, &context->flow->program->nodes) {
        const struct node *node = *entry;
        const struct node *next = node->next;
        if (!next || !node->parent || node->parent->kind != NODE_BLOCK || next->end == 0 ||
            next->start >= node->end || next->kind == NODE_DIRECTIVE || statement_of(node) != node)
            continue;
        array_each (edit, &proposal->edits) {
            if (is_beside(edit, node))
                return arena_format(
                    context->arena,
                    "the macro at %s makes several statements: put `do { … } while (0)` around them",
                    node_place(context->arena, next));
        }
    }
    return NULL;
}

static bool redefines_helper(const struct accepted_edits *accepted, const struct proposal *proposal)
{
    array_each (helper, &proposal->helpers) {
        const struct helper *known = helper_named(&accepted->helpers, helper->name);
        if (!helper->replaces_earlier &&
            !same_string((known ? known : helper_named(&proposal->helpers, helper->name))->lines,
                         helper->lines))
            return true;
    }
    return false;
}

static void add_calls_within(const struct node *root, node_array *calls)
{
    each_node (node, root) {
        if (node->kind == NODE_CALL || node->kind == NODE_NEW)
            array_push(calls, node);
    }
}

// Each edit sees to it that its own buffers and handles do not outlive a reset, but not another's.
static bool shares_state_across_reset(const struct rewrite_context *context, const struct proposal *proposal)
{
    bool shares = false;
    array_each (helper, &proposal->helpers)
        shares = shares || (strstr(helper->lines, SHARED_PLACEHOLDER) &&
                            helper_named(&context->accepted->helpers, helper->name));
    node_array calls = {0};
    array_each (node, &context->flow->program->nodes) {
        if (shares && (*node)->flags & NODE_IS_REPLACED)
            add_calls_within(*node, &calls);
    }
    node_array own = {0};
    array_each (node, &proposal->replaced)
        add_calls_within(*node, &own);
    bool crosses = shares && (find_reset_between(context->arena, context->flow, &calls, &own) ||
                              find_reset_between(context->arena, context->flow, &own, &calls));
    array_free(&calls);
    array_free(&own);
    return crosses;
}

// An expression that another edit has rewritten would be repeated in its old form.
static bool quotes_old_text(const struct proposal *proposal)
{
    array_each (root, &proposal->quoted) {
        each_node (node, *root) {
            bool is_access =
                node->kind == NODE_DEREFERENCE || node->kind == NODE_MEMBER || node->kind == NODE_ASSIGN;
            if (node->flags & NODE_IS_REPLACED && is_access && node != *root)
                return true;
        }
    }
    return false;
}

static bool has_overlapping_edits(const text_edit_list *edits)
{
    for (size_t i = 1; i < edits->count; i++) {
        if (text_edits_overlap(&(text_edit_list){edits->items, i, i},
                               &(text_edit_list){edits->items + i, 1, 1}))
            return true;
    }
    return false;
}

// The parse of the patched text misses nothing that has ended up in a comment.
static const char *check_text(const struct rewrite_context *context, const struct proposal *proposal)
{
    struct arena *arena = context->arena;
    const struct text_edit *misplaced = find_edit_outside_code(&proposal->edits);
    if (misplaced)
        return arena_format(arena, "a comment or a continued line runs on into the edit at %s:%u",
                            path_name(misplaced->source->path),
                            source_line_at(misplaced->source, misplaced->start));
    array_each (edit, &proposal->edits) {
        if (has_literal_over_lines(edit->replacement))
            return "the edit would change the indentation of a string that spans lines";
    }
    const struct node *stale = find_stale_repeat(context, proposal);
    if (stale)
        return arena_format(arena, "the code at %s would be changed, and also be repeated as it was",
                            node_place(arena, stale));
    return check_loose_macros(context, proposal);
}

const char *checker_judge(const struct checker *checker, struct proposal *proposal)
{
    const struct rewrite_context *context = checker->context;
    if (changes_intended_call(context->analysis, proposal))
        return "the edit would change a call that is marked as intended";
    if (objection_is_final(proposal->doubt))
        return proposal->doubt;
    if (redefines_helper(context->accepted, proposal))
        return "another edit adds the same function in another form";
    if (quotes_old_text(proposal) || has_overlapping_edits(&proposal->edits))
        return "two edits would change the same code";
    if (shares_state_across_reset(context, proposal))
        return "what another edit keeps would outlive a reset of the device";
    if (!proposal->widens_rare_wait && widens_wait(context, proposal))
        return "the edit would wait for more than the program does";
    if (proposal->hoisted && !first_round_reaches(context->flow, proposal->loop, proposal->hoisted))
        return "the edit would make the call also where the loop does not reach it";
    if (proposal->hoisted && effect_flags(context->flow, proposal->hoisted) & EFFECT_COPY &&
        loop_pays_owed_wait(context, proposal->loop))
        return "the copy would move above a wait that another edit has put off";
    add_doubts(context, proposal);
    return check_text(context, proposal);
}

static uint64_t hash_of_edits(const text_edit_list *edits)
{
    uint64_t hash = 0;
    array_each (edit, edits)
        hash = hash_pair(hash_pair(hash, (uintptr_t)edit->source),
                         hash_pair((uint64_t)edit->start << 32 | edit->end, hash_string(edit->replacement)));
    return hash;
}

const char *checker_parse(const struct checker *checker, const struct proposal *proposal)
{
    struct plan *plan = checker->plan;
    const struct accepted_edits *accepted = checker->context->accepted;
    struct accepted_edits all = {accepted->proposal_count};
    array_each (edit, &accepted->edits)
        array_push(&all.edits, *edit);
    array_each (helper, &accepted->helpers)
        array_push(&all.helpers, *helper);
    array_each (node, &accepted->quoted)
        array_push(&all.quoted, *node);
    array_each (number, &accepted->quoted_by)
        array_push(&all.quoted_by, *number);
    accept_text(&all, proposal);
    helper_header_write(&plan->arena, &all.helpers, &all.edits);
    text_edit_list inlined = edits_without_header(&all.edits);
    uint64_t key = hash_of_edits(&inlined);
    bool is_known = all.edits.count == 0 || map_get(&plan->parsed_patches, key);
    const char *problem =
        is_known ? NULL : check_patched_parse(&plan->arena, &plan->sources, &plan->units, &inlined, &all);
    if (!problem)
        map_put(&plan->parsed_patches, key, 1);
    array_free(&inlined);
    array_free(&all.edits);
    array_free(&all.helpers);
    array_free(&all.quoted);
    array_free(&all.quoted_by);
    return problem;
}
