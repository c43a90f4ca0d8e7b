#include "advisor/rewrites/fetch_row.h"

enum {
    MOST_FETCHES = 8,
    MOST_FETCHED_BYTES = 256,
};

// `start` is a statement's DO_ENTER. The result has no instance if the statement leaves the GPU alone.
static struct step gpu_step_from(const struct flow *flow, struct step start)
{
    struct successful_run run = run_successfully(flow, start);
    struct step found = {0};
    array_each (step, &run.steps) {
        enum instruction_kind kind = instruction_at(*step)->kind;
        if (!found.instance && (kind == DO_ENQUEUE || kind == DO_WAIT))
            found = *step;
    }
    array_free(&run.steps);
    return found;
}

static struct step first_gpu_step(const struct flow *flow, const struct node *statement)
{
    step_array starts = flow_steps(flow, statement, DO_ENTER);
    struct step found = starts.count > 0 ? gpu_step_from(flow, starts.items[0]) : (struct step){0};
    array_free(&starts);
    return found;
}

struct node *gpu_call_of(const struct flow *flow, const struct node *statement)
{
    struct step step = first_gpu_step(flow, statement);
    return step.instance ? (struct node *)instruction_at(step)->node : NULL;
}

static struct handle stream_from(const struct flow *flow, struct step start)
{
    struct step step = gpu_step_from(flow, start);
    return step.instance ? handle_of(flow, step, instruction_at(step)->stream) : (struct handle){0};
}

bool statements_share_stream(const struct flow *flow, const struct node *first, const struct node *second)
{
    step_array ones = flow_steps(flow, first, DO_ENTER);
    step_array others = flow_steps(flow, second, DO_ENTER);
    bool shares = ones.count > 0 && ones.count == others.count;
    for (size_t i = 0; shares && i < ones.count; i++)
        shares = handles_are_same(stream_from(flow, ones.items[i]), stream_from(flow, others.items[i]));
    array_free(&ones);
    array_free(&others);
    return shares;
}

// An expression in one instance of its function.
struct operand {
    const struct node *node;
    const struct instance *instance;
};

// What the caller gives for a parameter that is handed on as it is. Otherwise the result has no node.
static struct operand given_by_caller(const struct flow *flow, struct operand operand)
{
    const struct node *name = node_without_widening(operand.node);
    if (name->kind != NODE_NAME || !name->symbol->is_parameter ||
        !graphs_track(&flow->graphs, name->symbol) || variable_is_assigned(name->symbol) ||
        operand.instance->callers.count != 1)
        return (struct operand){0};
    struct step caller = operand.instance->callers.items[0];
    const struct node *call = instruction_at(caller)->node;
    bool is_direct = call && call->callee == name->symbol->owner && !(call->flags & NODE_IS_VIRTUAL);
    return (struct operand){is_direct ? node_argument_for(call, name->symbol) : NULL, caller.instance};
}

static const struct node *given_by(const struct flow *flow, const struct node *statement,
                                   struct operand operand)
{
    while (operand.node && !node_contains(statement, operand.node) && !node_is_null(operand.node))
        operand = given_by_caller(flow, operand);
    return operand.node;
}

// 0 unless it is a small constant.
static int64_t small_size(const struct flow *flow, const struct node *statement, struct operand size)
{
    if (!size.node)
        return 0;
    if (size.node->flags & NODE_IS_CONSTANT)
        return size.node->value > 0 && size.node->value <= MOST_FETCHED_BYTES ? size.node->value : 0;
    const struct node *product = node_without_widening(size.node);
    if (node_contains(statement, product))
        return 0;
    if (product->kind != NODE_BINARY || !node_has_sign(product, "*"))
        return small_size(flow, statement, given_by_caller(flow, size));
    return small_size(flow, statement, (struct operand){product->first_child, size.instance}) *
           small_size(flow, statement, (struct operand){product->first_child->next, size.instance});
}

static const char *text_of_argument(struct arena *arena, const struct node *argument)
{
    int position = 0;
    if (!argument)
        return NULL;
    while (node_child(argument->parent, position) != argument)
        position++;
    return argument_text(arena, argument->parent, position);
}

static const char *size_text(struct arena *arena, const struct fetch *fetch, const struct node *size)
{
    if (node_contains(fetch->statement, size))
        return text_of_argument(arena, size);
    if (!fetch->destination_text || fetch->bytes == 0 || fetch->bytes != fetch->destination->item_bytes)
        return NULL;
    bool is_address = node_without_conversions(fetch->destination)->kind == NODE_ADDRESS &&
                      fetch->destination_text[0] == '&';
    return is_address ? arena_format(arena, "sizeof %s", fetch->destination_text + 1)
                      : arena_format(arena, "sizeof *(%s)", fetch->destination_text);
}

static bool read_stream(struct fetch_row *row, const struct node *statement, struct step step)
{
    const struct node *call = instruction_at(step)->node;
    if (row->fetches.count > 0)
        return statements_share_stream(row->context->flow, row->fetches.items[0].statement, statement);
    row->stream_text = "0";
    if (!node_stream(call))
        return true;
    const struct node *stream =
        given_by(row->context->flow, statement,
                 (struct operand){node_child(call, call->library->stream - 1), step.instance});
    if (stream && node_is_null(stream))
        return true;
    row->stream = stream;
    row->stream_text = text_of_argument(row->context->arena, stream);
    return row->stream_text != NULL;
}

// A helper's copy counts as using all of a struct, though the caller may show that it stays in one field.
static id_set cells_of_end(const struct flow *flow, const struct fetch *fetch, const struct node *pointer,
                           enum access_set set)
{
    id_set cells = {0};
    if (fetch->bytes > 0 && fetch->bytes <= node_without_conversions(pointer)->item_bytes)
        flow_argument_memory(flow, pointer, &cells);
    if (cells.count > 0)
        return cells;
    struct effects copy = {0};
    effects_add(flow, fetch->statement, NULL, &copy);
    id_set_add_all(&cells, &copy.sets[set]);
    effects_free(&copy);
    return cells;
}

static bool add_fetch(struct fetch_row *row, struct node *statement)
{
    const struct flow *flow = row->context->flow;
    struct arena *arena = row->context->arena;
    struct step step = first_gpu_step(flow, statement);
    const struct node *call = step.instance ? instruction_at(step)->node : NULL;
    if (!call || !matches_any(call->name, "cudaMemcpy cudaMemcpyAsync") || !copy_is_download(call) ||
        row->fetches.count == MOST_FETCHES)
        return false;
    struct fetch fetch = {
        .statement = statement,
        .destination = given_by(flow, statement, (struct operand){node_child(call, 0), step.instance}),
        .source = given_by(flow, statement, (struct operand){node_child(call, 1), step.instance}),
        .bytes = small_size(flow, statement, (struct operand){node_child(call, 2), step.instance}),
    };
    fetch.destination_text = text_of_argument(arena, fetch.destination);
    fetch.source_text = text_of_argument(arena, fetch.source);
    fetch.size_text = size_text(arena, &fetch, node_child(call, 2));
    bool is_large = fetch.bytes > MOST_FETCHED_BYTES ||
                    (node_child(call, 2)->flags & NODE_IS_CONSTANT && fetch.bytes == 0);
    if (!fetch.destination_text || !fetch.source_text || !fetch.size_text || is_large ||
        !node_contains(statement, fetch.destination) || !node_contains(statement, fetch.source) ||
        !read_stream(row, statement, step))
        return false;
    fetch.host_cells = cells_of_end(flow, &fetch, fetch.destination, DEVICE_WRITES);
    fetch.device_cells = cells_of_end(flow, &fetch, fetch.source, DEVICE_READS);
    array_push(&row->fetches, fetch);
    return true;
}

static bool only_declares(const struct flow *flow, const struct node *statement)
{
    struct effects own = {0};
    effects_add(flow, statement, NULL, &own);
    bool is_idle = statement->kind == NODE_DECLARATIONS && own.flags == 0 && own.sets[HOST_READS].count == 0;
    effects_free(&own);
    return is_idle;
}

static bool can_stay_in_row(const struct flow *flow, const struct node *statement)
{
    if (statement->flags & NODE_IS_REMOVED)
        return effect_flags(flow, statement) == EFFECT_WAIT && !(statement->flags & NODE_NOW_WAITS);
    return only_declares(flow, statement) || statement_only_makes_call(flow, statement, EFFECT_ERROR_QUERY);
}

static bool is_free_to_change(const struct node *statement)
{
    each_node (node, statement) {
        if (node->flags & (NODE_IS_REMOVED | NODE_IS_REPLACED | NODE_NOW_WAITS))
            return false;
    }
    return true;
}

static bool is_wait_for(const struct flow *flow, const struct node *statement, const struct node *download)
{
    if (!statement_only_makes_call(flow, statement, EFFECT_WAIT))
        return false;
    const struct node *call = gpu_call_of(flow, statement);
    return call && starts_with(call->name, "cuda") && is_free_to_change(call) &&
           (node_calls(call, CALL_DEVICE_WAIT) ||
            (node_calls(call, CALL_STREAM_WAIT) && statements_share_stream(flow, statement, download)));
}

static bool is_download_like(const struct rewrite_context *context, struct node *statement,
                             const struct node *download)
{
    struct fetch_row trial = {context};
    bool is_like = statement_only_makes_call(context->flow, statement, EFFECT_COPY) &&
                   add_fetch(&trial, statement) &&
                   (statement == download || statements_share_stream(context->flow, statement, download));
    fetch_row_free(&trial);
    return is_like;
}

static bool belongs_to_row(const struct rewrite_context *context, struct node *statement,
                           const struct node *download)
{
    return statement && (can_stay_in_row(context->flow, statement) ||
                         (is_free_to_change(statement) && (is_wait_for(context->flow, statement, download) ||
                                                           is_download_like(context, statement, download))));
}

// A copy in the legacy stream follows all other work, unless a stream is non-blocking.
static bool stream_covers_device(const struct fetch_row *row)
{
    return !row->stream && !(row->context->usage->stream_kinds & MAY_BE_NON_BLOCKING) &&
           !row->context->flow->program->may_have_per_thread_streams;
}

const char *fetch_row_read(struct fetch_row *row, const struct rewrite_context *context,
                           const struct site *site)
{
    const struct flow *flow = context->flow;
    struct node *first = site->statement;
    *row = (struct fetch_row){context};
    if (first->parent->kind != NODE_BLOCK || !belongs_to_row(context, first, first))
        return arena_format(context->arena, "the statement at %s does not show both ends of a small download",
                            node_place(context->arena, first));
    while (belongs_to_row(context, node_previous(first), site->statement))
        first = node_previous(first);
    for (struct node *next = first; belongs_to_row(context, next, site->statement); next = next->next) {
        if (can_stay_in_row(flow, next))
            continue;
        if (effect_flags(flow, next) & EFFECT_COPY && !add_fetch(row, next))
            return "too many downloads follow each other";
        if (node_calls(gpu_call_of(flow, next), CALL_DEVICE_WAIT))
            row->device_wait = next;
        array_push(&row->statements, next);
    }
    if (stream_covers_device(row))
        row->device_wait = NULL;
    return NULL;
}

void fetch_row_free(struct fetch_row *row)
{
    array_each (fetch, &row->fetches) {
        array_free(&fetch->host_cells);
        array_free(&fetch->device_cells);
    }
    array_free(&row->fetches);
    array_free(&row->statements);
}

static bool is_work_of(const struct gpu_work *work, const struct node *statement)
{
    struct step step = work->step;
    while (!node_contains(statement, instruction_at(step)->node) && step.instance->callers.count == 1)
        step = step.instance->callers.items[0];
    return node_contains(statement, instruction_at(step)->node);
}

// After the edit, a download only reads its source, at some time after its statement has begun. The works
// share their sets with the program's and the row's.
static struct gpu_usage usage_after_edit(const struct fetch_row *row)
{
    const struct flow *flow = row->context->flow;
    struct gpu_usage usage = *row->context->usage;
    usage.works = (gpu_work_array){0};
    array_each (work, &row->context->usage->works) {
        bool is_fetch = false;
        array_each (fetch, &row->fetches)
            is_fetch = is_fetch || is_work_of(work, fetch->statement);
        if (!is_fetch)
            array_push(&usage.works, *work);
    }
    array_each (fetch, &row->fetches) {
        step_array starts = flow_steps(flow, fetch->statement, DO_ENTER);
        array_each (start, &starts)
            array_push(&usage.works,
                       (struct gpu_work){*start, stream_from(flow, *start), fetch->device_cells});
        array_free(&starts);
    }
    return usage;
}

// The proofs of later edits take a blocking download to be done with its source, and so could remove a wait
// that now keeps the host or another stream from writing there too soon.
static const char *check_source_is_in_order(const struct fetch_row *row, const struct fetch *fetch)
{
    const struct flow *flow = row->context->flow;
    struct step step = first_gpu_step(flow, fetch->statement);
    if (!step.instance || instruction_at(step)->node->library->is_async)
        return NULL;
    struct handle stream = handle_of(flow, step, instruction_at(step)->stream);
    bool is_in_order = true;
    array_each (cell, &fetch->device_cells)
        is_in_order = is_in_order && cell_is_on_device(flow->cells, *cell);
    array_each (work, &row->context->usage->works) {
        const char *name;
        is_in_order =
            is_in_order && (stream_follows(work->stream, stream) ||
                            !cells_overlap(flow->cells, &work->writes, &fetch->device_cells, &name));
    }
    return is_in_order ? NULL : "the host, or work in another stream, may write the download's source";
}

// Each statement is asked about as if the others were gone already.
const char *fetch_row_check_waits(const struct fetch_row *row, const struct node *loop)
{
    const struct rewrite_context *context = row->context;
    struct gpu_usage usage = usage_after_edit(row);
    const char *objection = NULL;
    for (size_t i = 0; !objection && i < row->statements.count; i++) {
        struct wait_question question = {row->statements.items[i], .loop = loop,
                                         .also_gone = &row->statements};
        objection = check_wait(context->arena, context->flow, &usage, &question);
    }
    array_free(&usage.works);
    array_each (fetch, &row->fetches)
        objection = either(objection, check_source_is_in_order(row, fetch));
    return objection;
}

// A helper's check must mean the same in its caller, and one in the loop the same after it.
static bool check_can_move(const struct node *check, const struct node *call, const struct node *loop)
{
    bool is_in_helper = check->function != loop->function;
    if (is_in_helper && check->parent->parent != check->function->body)
        return false;
    each_node (node, check) {
        if (node_contains(call, node))
            continue;
        bool is_local = node->kind == NODE_NAME && node->symbol->owner;
        const struct node *declaration = is_local ? node->symbol->declaration : NULL;
        if (is_local && !node_contains(check, declaration) &&
            (is_in_helper || node_contains(loop, declaration)))
            return false;
        if (node->kind == NODE_BREAK || node->kind == NODE_CONTINUE || node->kind == NODE_GOTO ||
            (is_in_helper && node->kind == NODE_RETURN))
            return false;
    }
    return true;
}

static enum failure_handling strongest_handling(const struct fetch_row *row)
{
    enum failure_handling strongest = FAILURE_IS_IGNORED;
    array_each (statement, &row->statements)
        strongest = GREATER(strongest, handling_in_statement(row->context->flow, *statement));
    return strongest;
}

bool fetch_row_failure_ends_program(const struct fetch_row *row)
{
    return strongest_handling(row) == FAILURE_ENDS_PROGRAM;
}

const char *fetch_row_checked(const struct fetch_row *row, const struct node *loop, const char *call)
{
    const struct flow *flow = row->context->flow;
    enum failure_handling strongest = strongest_handling(row);
    array_each (statement, &row->statements) {
        const struct node *own = gpu_call_of(flow, *statement);
        const struct node *check = statement_of(own);
        bool is_model = handling_in_statement(flow, *statement) == strongest && node_value_is_used(own) &&
                        check && check->kind != NODE_DECLARATIONS && check_can_move(check, own, loop);
        const char *lines = is_model ? statement_lines_with(row->context->arena, check, own, call) : NULL;
        if (lines)
            return lines;
    }
    return strongest == FAILURE_IS_IGNORED ? arena_format(row->context->arena, "%s;\n", call) : NULL;
}
