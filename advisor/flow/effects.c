#include "advisor/flow/effects.h"

#define NOT_SEEN (EFFECT_UNKNOWN | EFFECT_HIDDEN)

// What no cell shows of the functions that code out of sight may call.
#define BEYOND_MEMORY \
    (EFFECT_ALLOCATE | EFFECT_DESTROY | EFFECT_DEVICE_CHANGE | EFFECT_DEVICE_OUTPUT | EFFECT_TRAP)

void effects_free(struct effects *effects)
{
    for (int i = 0; i < ACCESS_SET_COUNT; i++)
        array_free(&effects->sets[i]);
}

void effects_merge(struct effects *effects, const struct effects *more)
{
    for (int i = 0; i < ACCESS_SET_COUNT; i++)
        id_set_add_all(&effects->sets[i], &more->sets[i]);
    effects->flags |= more->flags;
    effects->unknown = effects->unknown.instance ? effects->unknown : more->unknown;
}

// In an instance that calls itself, the variable may be a caller's.
static bool ends_with_call(const struct flow *flow, const struct instance *instance, uint32_t cell)
{
    const struct cell *root = cell_root(flow->cells, cell);
    if (root->instance != instance || root->kind == ROOT_NEW)
        return false;
    return !instance->is_shared || instance->is_on_device ||
           (root->symbol && graphs_track(&flow->graphs, root->symbol));
}

static void add_lasting(const struct flow *flow, const struct instance *callee, const id_set *cells,
                        id_set *into)
{
    id_set lasting = {0};
    array_each (cell, cells) {
        if (!ends_with_call(flow, callee, *cell))
            array_push(&lasting, *cell);
    }
    id_set_add_all(into, &lasting);
    array_free(&lasting);
}

// Summaries leave out the paths that end in a failing exit.
static bool may_exit(const struct instance *instance)
{
    bool exits = instance->is_shared;
    for (uint32_t i = 0; !exits && i < instance->graph->instructions.count; i++) {
        exits = instance->graph->instructions.items[i].kind == DO_EXIT;
        array_each (target, step_targets((struct step){instance, i}))
            exits = exits || may_exit(*target);
    }
    return exits;
}

static unsigned flags_of_queued(const struct instance *callee)
{
    unsigned own = callee->summary.flags;
    unsigned flags = own & EFFECT_OUTPUT ? EFFECT_DEVICE_OUTPUT : 0;
    if (!callee->is_on_device)
        return flags |
               (own & (NOT_SEEN | EFFECT_CLOCK | EFFECT_SIGNAL | EFFECT_LIBRARY_STATE) || may_exit(callee)
                    ? EFFECT_DEVICE_OUTPUT | EFFECT_POLL | EFFECT_LIBRARY_STATE
                    : 0);
    return flags | (own & (EFFECT_TRAP | EFFECT_DEVICE_OUTPUT)) | (own & EFFECT_SIGNAL ? EFFECT_POLL : 0);
}

// What a kernel or a host function does counts as the GPU's.
static void add_callee(const struct flow *flow, const struct instruction *call, const struct instance *callee,
                       struct effects *effects)
{
    const struct effects *summary = &callee->summary;
    bool is_queued = call->kind == DO_ENQUEUE;
    for (int i = 0; i < ACCESS_SET_COUNT; i++) {
        int set = !is_queued ? i : i == HOST_READS || i == DEVICE_READS ? DEVICE_READS : DEVICE_WRITES;
        add_lasting(flow, callee, &summary->sets[i], &effects->sets[set]);
    }
    effects->flags |= is_queued ? flags_of_queued(callee) : summary->flags;
    if (is_queued && summary->flags & NOT_SEEN)
        id_set_add(&effects->sets[DEVICE_WRITES], CELL_ANY);
    if (!is_queued && !effects->unknown.instance)
        effects->unknown = summary->unknown;
}

static void add_all_values(const struct flow *flow, const struct instance *instance, id_set *reached)
{
    for (value_id value = 1; value <= instance->graph->value_count; value++)
        points_to_memory(&flow->points_to, instance->first_slot + value, reached);
}

// It can use whatever its function can, and what is defined elsewhere also any __device__ variable.
static void add_unknown_in_kernel(const struct flow *flow, struct step step, struct effects *effects)
{
    const struct instruction *instruction = instruction_at(step);
    const struct node *node = instruction->node;
    bool lacks_body = !node || (node->callee && node->callee->is_users);
    id_set reached = {0};
    add_all_values(flow, step.instance, &reached);
    points_to_close(&flow->points_to, &reached);
    if (lacks_body || (node->hidden && node->hidden->functions.count > 0)) {
        for (uint32_t cell = 0; cell < flow->cells->count; cell++) {
            const struct symbol *variable = cell_variable(flow->cells, cell);
            if (variable && variable->is_on_device)
                id_set_add(&reached, cell);
        }
        points_to_close(&flow->points_to, &reached);
    }
    id_set_add_all(&effects->sets[HOST_READS], &reached);
    id_set_add_all(&effects->sets[HOST_WRITES], &reached);
    effects->flags |= (instruction->effects & (EFFECT_OUTPUT | EFFECT_TRAP)) | EFFECT_SIGNAL |
                      (lacks_body ? EFFECT_OUTPUT : 0);
    array_free(&reached);
}

static void add_access(const struct flow *flow, struct step step, enum access_set set,
                       struct effects *effects)
{
    id_set cells = {0};
    flow_memory(flow, step, instruction_at(step)->address, &cells);
    id_set_add_all(&effects->sets[set], &cells);
    effects->flags |= cells.count > 0 || set == FREED ? instruction_at(step)->effects : 0;
    array_free(&cells);
}

void effects_add_all_of_step(const struct flow *flow, struct step step, struct effects *effects)
{
    const struct instruction *instruction = instruction_at(step);
    if (instruction->flags & (step.instance->is_on_device ? IS_ONLY_ON_HOST : IS_ONLY_ON_DEVICE))
        return;
    switch (instruction->kind) {
    case DO_READ:
        add_access(flow, step, HOST_READS, effects);
        return;
    case DO_WRITE:
    case DO_END:
        add_access(flow, step, HOST_WRITES, effects);
        return;
    case DO_FREE:
        add_access(flow, step, FREED, effects);
        return;
    case DO_ENQUEUE:
        flow_memory(flow, step, instruction->address, &effects->sets[DEVICE_READS]);
        flow_memory(flow, step, instruction->written, &effects->sets[DEVICE_WRITES]);
        break;
    case DO_UNKNOWN:
        if (step.instance->is_on_device) {
            add_unknown_in_kernel(flow, step, effects);
            return;
        }
        effects->unknown = effects->unknown.instance ? effects->unknown : step;
        break;
    default:
        effects->flags |= instruction->kind == DO_EXIT && step.instance->is_on_device ? EFFECT_TRAP : 0;
    }
    effects->flags |= instruction->effects;
    array_each (target, step_targets(step))
        add_callee(flow, instruction, *target, effects);
    if (effects->flags & NOT_SEEN)
        effects->flags |= flow->outside.flags & BEYOND_MEMORY;
}

void effects_add_step(const struct flow *flow, struct step step, struct effects *effects)
{
    const struct instruction *instruction = instruction_at(step);
    if (!(instruction->flags & IS_DOOMED) || step.instance->is_on_device) {
        effects_add_all_of_step(flow, step, effects);
        return;
    }
    struct effects doomed = {0};
    effects_add_all_of_step(flow, step, &doomed);
    id_set_add_all(&effects->sets[HOST_READS], &doomed.sets[HOST_READS]);
    if (instruction->kind == DO_WRITE || instruction->kind == DO_CALL)
        id_set_add_all(&effects->sets[HOST_WRITES], &doomed.sets[HOST_WRITES]);
    effects->flags |= doomed.flags & EFFECT_GPU_QUERY;
    if (doomed.flags & NOT_SEEN)
        id_set_add(&effects->sets[HOST_READS], CELL_UNKNOWN);
    effects_free(&doomed);
}

void effects_add_own(const struct flow *flow, const struct node *node, struct effects *effects)
{
    array_each (instance, flow_instances(flow, node->function)) {
        array_each (index, &flow->by_node.items[node->number])
            effects_add_step(flow, (struct step){*instance, *index}, effects);
    }
}

void effects_add(const struct flow *flow, const struct node *root, const struct node *const *skipped,
                 struct effects *effects)
{
    for (const struct node *const *skip = skipped; skip && *skip; skip++) {
        if (*skip == root)
            return;
    }
    each_child (child, root)
        effects_add(flow, child, skipped, effects);
    effects_add_own(flow, root, effects);
}

void effects_add_value(const struct flow *flow, const struct node *expression, struct effects *effects)
{
    effects_add(flow, expression, NULL, effects);
    if (expression->flags & NODE_BINDS_REFERENCE)
        flow_argument_memory(flow, expression, &effects->sets[HOST_READS]);
}

unsigned effect_flags(const struct flow *flow, const struct node *root)
{
    struct effects all = {0};
    effects_add(flow, root, NULL, &all);
    effects_free(&all);
    return all.flags;
}

static size_t size_of(const struct effects *effects)
{
    size_t size = effects->flags;
    for (int i = 0; i < ACCESS_SET_COUNT; i++)
        size += effects->sets[i].count;
    return size;
}

// Summaries only grow, so with recursion too they settle. Callees are mostly made after their callers.
void effects_summarize(struct flow *flow)
{
    bool *is_settled = allocate(flow->instances.count, sizeof *is_settled);
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (size_t i = flow->instances.count; i-- > 0;) {
            struct instance *instance = flow->instances.items[i];
            struct effects fresh = {0};
            if (is_settled[i])
                continue;
            is_settled[i] = true;
            for (uint32_t index = 0; index < instance->graph->instructions.count; index++)
                effects_add_step(flow, (struct step){instance, index}, &fresh);
            for (size_t j = 0; size_of(&fresh) != size_of(&instance->summary) && j < instance->callers.count;
                 j++) {
                is_settled[instance->callers.items[j].instance->number] = false;
                has_grown = true;
            }
            effects_free(&instance->summary);
            instance->summary = fresh;
        }
    }
    free(is_settled);
}

static bool has_library_state(const struct flow *flow, const id_set *cells)
{
    array_each (cell, cells) {
        if (flow->cells->items[*cell].root == CELL_LIBRARY_STATE)
            return true;
    }
    return false;
}

bool effects_change(const struct flow *flow, const struct effects *effects, const id_set *cells,
                    const char **name)
{
    return cells_overlap(flow->cells, cells, &effects->sets[HOST_WRITES], name) ||
           cells_overlap(flow->cells, cells, &effects->sets[DEVICE_WRITES], name) ||
           cells_overlap(flow->cells, cells, &effects->sets[FREED], name) || has_library_state(flow, cells);
}

bool effects_read(const struct flow *flow, const struct effects *effects, const id_set *cells,
                  const char **name)
{
    return cells_overlap(flow->cells, cells, &effects->sets[HOST_READS], name) ||
           cells_overlap(flow->cells, cells, &effects->sets[DEVICE_READS], name);
}

static bool may_change_out_of_sight(const struct flow *flow, const id_set *cells)
{
    array_each (cell, cells) {
        const struct cell *root = cell_root(flow->cells, *cell);
        bool is_fixed = root->symbol && root->symbol->is_constant && root->symbol->type->kind != TYPE_RECORD;
        if (root->is_escaped && !is_fixed)
            return true;
    }
    return false;
}

bool cells_are_exposed(const struct flow *flow, const id_set *cells, bool counts_reads)
{
    const char *name;
    return (counts_reads ? cells_have_escaped(flow->cells, cells) : may_change_out_of_sight(flow, cells)) ||
           effects_change(flow, &flow->outside, cells, &name) ||
           (counts_reads && effects_read(flow, &flow->outside, cells, &name));
}

bool effects_expose(const struct flow *flow, const struct effects *effects, const id_set *cells,
                    bool counts_reads)
{
    if (effects->flags & EFFECT_HIDDEN)
        return true;
    if (effects->flags & EFFECT_UNKNOWN)
        return cells_are_exposed(flow, cells, counts_reads);
    return effects->flags & EFFECT_SIGNAL && may_change_out_of_sight(flow, cells);
}

bool step_may_change(const struct flow *flow, struct step step, const id_set *cells)
{
    struct effects own = {0};
    const char *name;
    effects_add_step(flow, step, &own);
    bool changes = effects_change(flow, &own, cells, &name) || effects_expose(flow, &own, cells, false);
    effects_free(&own);
    return changes;
}

const char *find_concurrent_use(struct arena *arena, const struct flow *flow, const struct node *node,
                                const id_set *cells, bool counts_reads)
{
    if (flow_may_run_in_parallel(flow, node))
        return arena_format(arena, "`%s` may run on several threads, or be called from out of sight",
                            node->function->name);
    const struct effects *others = &flow->threads;
    if (others->flags & EFFECT_DEVICE_CHANGE)
        return "another thread, or a callback, may choose a device or reset this one";
    const char *name = NULL;
    if (!effects_change(flow, others, cells, &name) &&
        !(counts_reads && effects_read(flow, others, cells, &name)) &&
        !(others->flags & NOT_SEEN && may_change_out_of_sight(flow, cells)))
        return NULL;
    return name ? arena_format(arena, "another thread, or a callback, may use `%s`", name)
                : "another thread, or a callback, may use the same memory";
}

const char *explain_unknown(struct arena *arena, struct step unknown)
{
    if (!unknown.instance)
        return "another thread or process may use the memory, which code out of sight can reach";
    const struct node *node = step_node(unknown);
    const char *place = step_place(arena, unknown);
    const struct function *function = unknown.instance->graph->function;
    if ((instruction_at(unknown)->effects & NOT_SEEN) == EFFECT_HIDDEN)
        return node->hidden->why;
    if (function->owner && !instruction_at(unknown)->node)
        return arena_format(arena,
                            "what `%s` does when it is made, copied or destroyed, at %s, cannot be followed",
                            function->owner->name, place);
    if (node && node->kind == NODE_CALL && node->name[0] != '\0')
        return arena_format(arena, "the call of `%s` at %s cannot be followed", node->name, place);
    return arena_format(arena, "the code at %s cannot be followed", place);
}
