// Replaces a loop that copies adjacent pieces, and does nothing else, with one copy.
#include "advisor/rewrites/rewrites.h"

#include "advisor/prove/counted_loops.h"
#include "analyzer/findings/copy_costs.h"

// A constant times some variables. `counters` is how often the loop's counter is among them.
struct product {
    int64_t constant;
    uint64_t variables; // a sum of their hashes
    int counters;
};

struct merge {
    const struct rewrite_context *context;
    const struct node *loop;
    struct counted_loop counted;
};

// Whether its initializer would give the same value anywhere in the loop.
static bool equals_initializer(const struct merge *merge, const struct symbol *variable)
{
    const struct node *declaration = variable->declaration;
    if (!declaration || !declaration->first_child || !variable->is_constant || !variable->owner ||
        declaration->parent->parent != merge->loop->parent || function_jumps_back(merge->loop->function))
        return false;
    for (const struct node *node = declaration->parent; node && node != merge->loop->next;
         node = node->next) {
        if (!is_constant_within(merge->context->flow, declaration->first_child, node))
            return false;
    }
    return true;
}

static bool multiply(const struct merge *merge, const struct node *factor, struct product *product)
{
    if (factor->flags & NODE_IS_CONSTANT)
        return !__builtin_mul_overflow(product->constant, factor->value, &product->constant);
    factor = node_without_widening(factor);
    if (factor->kind == NODE_BINARY && node_has_sign(factor, "*"))
        return multiply(merge, factor->first_child, product) &&
               multiply(merge, factor->first_child->next, product);
    if (factor->kind != NODE_NAME)
        return false;
    struct product named = *product;
    if (equals_initializer(merge, factor->symbol) &&
        multiply(merge, factor->symbol->declaration->first_child, &named))
        *product = named;
    else if (factor->symbol == merge->counted.counter)
        product->counters++;
    else
        product->variables += hash_pair(factor->symbol->number, 1);
    return true;
}

// For `base + offset` and `&base[offset]`: the text of the base, if each round moves on by exactly `piece`.
static const char *base_of(const struct merge *merge, const struct node *pointer, const struct product *piece)
{
    struct arena *arena = merge->context->arena;
    const struct node *sum = node_without_conversions(pointer);
    if (sum->kind == NODE_ADDRESS && node_without_conversions(sum->first_child)->kind == NODE_DEREFERENCE)
        sum = node_without_conversions(sum->first_child);
    else if (sum->kind != NODE_BINARY || !node_has_sign(sum, "+"))
        return NULL;
    const struct node *base = sum->first_child;
    struct product step = {base->item_bytes};
    bool is_adjacent = base->next && multiply(merge, base->next, &step) && step.counters == 1 &&
                       step.constant > 0 && step.constant == piece->constant &&
                       step.variables == piece->variables;
    return is_adjacent && is_constant_within(merge->context->flow, base, merge->loop)
               ? simple_text(arena, base)
               : NULL;
}

static const char *merged_call(const struct merge *merge, const struct node *call)
{
    struct arena *arena = merge->context->arena;
    struct product piece = {1};
    const char *count = simple_text(arena, merge->counted.bound);
    if (!count || !argument_text(arena, call, 3) || !multiply(merge, node_child(call, 2), &piece) ||
        piece.counters != 0)
        return NULL;
    const char *destination = base_of(merge, call->first_child, &piece);
    const char *source = base_of(merge, node_child(call, 1), &piece);
    const char *stream = argument_text(arena, call, 4);
    for (const struct node *argument = node_child(call, 2); argument; argument = argument->next)
        source = is_constant_within(merge->context->flow, argument, merge->loop) ? source : NULL;
    if (!destination || !source)
        return NULL;
    return arena_format(arena, "%s(%s, %s, (size_t)%s * %s, %s%s%s)", call->name, destination, source,
                        as_operand(arena, merge->counted.bound, count),
                        as_operand(arena, node_child(call, 2), argument_text(arena, call, 2)),
                        argument_text(arena, call, 3), stream ? ", " : "", either(stream, ""));
}

// Each piece but the last of a run of the loop is left with just the time of its bytes.
static void predict(const struct analysis *analysis, const struct site *site, const struct node *loop,
                    change_list *changes)
{
    for (size_t i = 0; i + 1 < site->events.count; i++) {
        if (!left_between(analysis, loop, site->events.items[i], site->events.items[i + 1]))
            array_push(changes, merged_copy(analysis->recording, site->events.items[i]));
    }
}

// A copy fails if it runs over the edge of a registered range.
static const char *doubt_about_registration(const struct rewrite_context *context, const struct node *copy)
{
    id_set host_end = {0};
    const char *doubt = NULL;
    flow_argument_memory(context->flow, node_child(copy, copy_is_upload(copy)), &host_end);
    array_each (call, &context->flow->program->calls) {
        id_set registered = {0};
        const char *name;
        if ((*call)->library && matches_any((*call)->name, "cu*HostRegister*"))
            flow_argument_memory(context->flow, (*call)->first_child, &registered);
        if (cells_overlap(context->flow->cells, &host_end, &registered, &name))
            doubt = arena_format(context->arena, "the call at %s may register only some of the pieces",
                                 node_place(context->arena, *call));
        array_free(&registered);
    }
    array_free(&host_end);
    return doubt;
}

static bool ends_may_overlap(const struct rewrite_context *context, const struct node *copy)
{
    struct effects own = {0};
    const char *name;
    effects_add_own(context->flow, copy, &own);
    bool overlap =
        cells_overlap(context->flow->cells, &own.sets[DEVICE_READS], &own.sets[DEVICE_WRITES], &name);
    effects_free(&own);
    return overlap;
}

static bool is_whole_body(const struct node *statement, const struct node *loop)
{
    return loop->body == statement ||
           (loop->body->kind == NODE_BLOCK && loop->body->first_child == statement && !statement->next);
}

static const char *propose(const struct rewrite_context *context, const struct site *site,
                           proposal_list *proposals)
{
    struct arena *arena = context->arena;
    struct node *loop = enclosing_loop(site->statement);
    struct merge merge = {context, loop};
    const struct node *call = site->cuda_call;
    if (!loop || !call || !is_whole_body(site->statement, loop) || !runs_whenever(call, site->statement) ||
        !matches_any(call->name, "cudaMemcpy cudaMemcpyAsync") ||
        !(copy_is_upload(call) || copy_is_download(call)) ||
        !counted_loop_read(arena, context->flow, loop, &merge.counted) || !merge.counted.declares_counter ||
        merge.counted.includes_bound || !node_is_null(merge.counted.first))
        return "the copy is not all that a loop from 0 does";
    const char *merged = merged_call(&merge, call);
    const char *lines = merged ? statement_lines_with(arena, site->statement, call, merged) : NULL;
    if (!lines || find_word(lines, merge.counted.counter->name))
        return "the source does not show that the pieces are adjacent at both ends";
    const char *problem = either(check_room_around(arena, loop, site->statement, false),
                                 check_names(arena, site->statement, loop, merge.counted.counter));
    if (problem)
        return problem;
    if (!(loop->flags & NODE_ALWAYS_RUNS))
        lines = lines_under(
            arena, site->statement,
            arena_format(arena, "%s > 0",
                         as_operand(arena, merge.counted.bound, simple_text(arena, merge.counted.bound))),
            lines, NULL);
    struct proposal proposal = {
        .action = "copy all of the loop's pieces in one call",
        .doubt = ends_may_overlap(context, call) ? "the copy's two ends may overlap"
                                                 : doubt_about_registration(context, call),
        .assumption = "the two ends lie apart, and the pieces are all in one registered range or all in none",
    };
    edit_replace(arena, &proposal.edits, loop, lines);

    predict(context->analysis, site, loop, &proposal.changes);
    array_push(proposals, proposal);
    return NULL;
}

const struct statement_rewrite merge_copies = {"copy.small", propose};
