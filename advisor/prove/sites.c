#include "advisor/prove/sites.h"

#include <string.h>

#include "advisor/prove/statuses.h"
#include "analyzer/model/places.h"
#include "support/path.h"

struct node *statement_call(const struct node *statement, enum call_class class)
{
    each_node (node, statement) {
        if (node_calls(node, class) && !node_handles_failure(node))
            return node;
    }
    return NULL;
}

static bool stack_passes(const struct recording *recording, uint32_t stack, const struct node *node)
{
    uint32_t first_line = node_first_line(node);
    uint32_t last_line = node_last_line(node);
    for (size_t depth = 0; depth < stack_depth(recording, stack); depth++) {
        const struct frame *frame = stack_frame_at(recording, stack, depth);
        if (frame->file == node->function->source->recorded_file && frame->line >= first_line &&
            frame->line <= last_line)
            return true;
    }
    return false;
}

// A stack that could not be unwound may have been anywhere.
bool event_may_be_within(const struct analysis *analysis, uint32_t event, const struct node *node)
{
    const struct recording *recording = analysis->recording;
    const struct event *recorded = analysis_event(analysis, event);
    size_t depth = stack_depth(recording, recorded->stack);
    bool is_unwound = depth > 0 && stack_frame_at(recording, recorded->stack, 0)->offset !=
                                       stack_frame_at(recording, recorded->stack, depth - 1)->offset;
    return recorded->operation != OP_EXIT && (!is_unwound || stack_passes(recording, recorded->stack, node));
}

bool left_between(const struct analysis *analysis, const struct node *node, uint32_t earlier, uint32_t later)
{
    uint32_t thread = analysis_event(analysis, later)->thread;
    for (uint32_t event = earlier + 1; event < later; event++) {
        if (analysis_event(analysis, event)->thread == thread && !event_may_be_within(analysis, event, node))
            return true;
    }
    return false;
}

static int compare_events(const void *left, const void *right)
{
    return COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}

// Those of every path through the statement, and not only of the finding's.
static id_array events_of(const struct analysis *analysis, const struct node *statement,
                          const struct call_path *path)
{
    id_array events = {0};
    array_each (other, &analysis->paths.list) {
        if (other->operation != path->operation ||
            !stack_passes(analysis->recording, other->stack, statement))
            continue;
        for (size_t i = 0; i < other->count; i++)
            array_push(&events, other->events[i]);
    }
    array_sort(&events, compare_events);
    return events;
}

static unsigned effect_of(enum operation operation)
{
    switch (operation) {
    case OP_COPY:
        return EFFECT_COPY;
    case OP_MEMSET:
        return EFFECT_GPU_WORK;
    case OP_ALLOCATE:
        return EFFECT_ALLOCATE;
    case OP_FREE:
        return EFFECT_FREE;
    default:
        return EFFECT_WAIT;
    }
}

static bool has_own_effect(const struct flow *flow, const struct node *call, unsigned effect_flag)
{
    struct effects own = {0};
    effects_add_own(flow, call, &own);
    effects_free(&own);
    return own.flags & effect_flag && !(call->flags & NODE_IS_LAUNCH);
}

static const char *explain_parse_error(struct arena *arena, const struct function *function)
{
    return arena_format(arena, "`%s` does not parse (%s); %s", function->name, function->parse_error,
                        function->parse_remedy);
}

// Debug info has no column that could be trusted, so a line with two such calls is left alone.
static const char *add_site(struct arena *arena, const struct flow *flow, struct node *call,
                            unsigned effect_flag, site_array *sites)
{
    struct node *statement = statement_of(call);
    const char *place = node_place(arena, call);
    if (call->function->parse_error)
        return explain_parse_error(arena, call->function);
    if (sites->count > 0 && (!statement || statement->start != sites->items[0].statement->start))
        return arena_format(arena, "there is more than one such call at %s", place);
    enum statement_role role = statement ? role_of_statement(flow, statement, effect_flag) : DOES_MORE;
    if (role == DOES_MORE)
        return arena_format(arena, "the statement at %s does more than make this call and check its result",
                            place);
    array_push(sites, (struct site){statement, call, call->library ? call : NULL,
                                    .is_conditional = role == MAY_MAKE_CALL});
    return NULL;
}

static bool spans_line(const struct node *node, uint32_t line)
{
    return node_first_line(node) <= line && line <= node_last_line(node);
}

// Of a statement with a body, only the call's own lines count.
static bool may_be_at(const struct node *call, uint32_t line)
{
    const struct node *statement = statement_of(call);
    bool is_one_piece = statement && (!statement->body || statement->flags & NODE_IS_MACRO);
    return !node_handles_failure(call) && (spans_line(is_one_piece ? statement : call, line) ||
                                           (statement && node_first_line(statement) == line));
}

bool call_is_at_frame(const struct node *call, const struct frame *frame)
{
    return frame->file != 0 && call->function->source->recorded_file == frame->file &&
           may_be_at(call, frame->line);
}

node_array calls_at_frame(const struct program *program, const struct frame *frame)
{
    node_array calls = {0};
    array_each (call, &program->calls) {
        if (call_is_at_frame(*call, frame))
            array_push(&calls, *call);
    }
    return calls;
}

// The compiler turns a function's last call into a jump, which leaves no frame.
bool call_made_path(const struct analysis *analysis, const struct node *call, const struct call_path *path)
{
    const struct frame *frame = stack_site(analysis->recording, path->stack);
    if (!frame || call_is_at_frame(call, frame))
        return frame != NULL;
    array_each (caller, &call->function->callers) {
        if (call_is_at_frame(*caller, frame))
            return true;
    }
    return false;
}

id_array events_of_call(const struct analysis *analysis, const struct node *call, enum operation operation)
{
    id_array events = {0};
    array_each (path, &analysis->paths.list) {
        size_t count = path->operation == operation && call_made_path(analysis, call, path) ? path->count : 0;
        for (size_t i = 0; i < count; i++)
            array_push(&events, path->events[i]);
    }
    array_sort(&events, compare_events);
    return events;
}

static const char *explain_absence(struct arena *arena, const struct program *program,
                                   const struct source *source, uint32_t line)
{
    array_each (entry, &program->functions) {
        const struct function *function = *entry;
        if (function->body && function->source == source && spans_line(function->body, line) &&
            function->parse_error)
            return explain_parse_error(arena, function);
    }
    return arena_format(arena,
                        "the call was not found at %s:%u; if a macro selects that code, use -p, or give the "
                        "build's -D flags after --",
                        path_name(source->path), line);
}

const char *explain_missing_call(struct arena *arena, const struct program *program,
                                 const struct recording *recording, const struct frame *frame)
{
    const struct source *source = program->sources->by_recorded_file[frame->file];
    if (!source)
        return arena_format(arena, "%s was not found: run this in the folder that holds the sources",
                            shown_path(recording, frame->file));
    return source->problem ? source->problem : explain_absence(arena, program, source, frame->line);
}

const char *sites_find(struct arena *arena, const struct flow *flow, const struct analysis *analysis,
                       const struct call_path *path, size_t depth, site_array *sites)
{
    const struct frame *frame = stack_frame_at(analysis->recording, path->stack, depth);
    const struct source *source = flow->program->sources->by_recorded_file[frame->file];
    unsigned effect_flag = effect_of(path->operation);
    const char *problem = source ? source->problem : NULL;
    array_each (call, &flow->program->calls) {
        if (!problem && (*call)->function->source == source && may_be_at(*call, frame->line) &&
            has_own_effect(flow, *call, effect_flag))
            problem = add_site(arena, flow, *call, effect_flag, sites);
    }
    if (problem || sites->count == 0)
        return problem ? problem : explain_missing_call(arena, flow->program, analysis->recording, frame);
    array_each (site, sites)
        site->events = events_of(analysis, site->statement, path);
    return NULL;
}

void sites_free(site_array *sites)
{
    array_each (site, sites)
        array_free(&site->events);
    array_free(sites);
}

uint32_t last_event_within(const struct analysis *analysis, const struct node *node, uint32_t earlier,
                           uint32_t later)
{
    uint32_t thread = analysis_event(analysis, later)->thread;
    for (uint32_t event = later; event-- > earlier + 1;) {
        if (analysis_event(analysis, event)->thread == thread && event_may_be_within(analysis, event, node))
            return event;
    }
    return NO_EVENT;
}
