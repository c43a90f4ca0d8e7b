#include "advisor/flow/instances.h"

#include "support/path.h"
#include "support/progress.h"

// In instructions. Each question may walk through all of them.
enum {
    STEP_BUDGET = 250000,
    SMALLEST_CLONE_LIMIT = 40,
};

#define MOST_POINTER_WORK 600000000ULL

struct size {
    uint64_t instructions; // with those of the callees that are not shared
    bool is_open;
    bool is_recursive;
};

struct call_site {
    struct instance *instance;
    uint32_t call;
};

struct maker {
    struct flow *flow;
    uint64_t clone_limit;
    uint64_t shared_total;
    ARRAY(struct size) sizes;
    ARRAY(struct call_site) sites;
    struct map shared;
    struct map roots;
    struct map bindings;
    struct map entries;
    size_t filled; // instances whose constraints are in
};

static bool is_cloned(const struct maker *maker, const struct function *function)
{
    const struct size *size = &maker->sizes.items[function->number];
    return !size->is_recursive && size->instructions <= maker->clone_limit &&
           function != maker->flow->graphs.at_exit;
}

static void measure(struct maker *maker, struct function *function)
{
    while (maker->sizes.count <= function->number)
        array_push(&maker->sizes, (struct size){0});
    struct size *size = &maker->sizes.items[function->number];
    size->is_recursive |= size->is_open;
    if (size->is_open || size->instructions > 0)
        return;
    const struct graph *graph = graph_of(&maker->flow->graphs, function);
    uint64_t instructions = graph->instructions.count;
    size->is_open = true;
    array_each (call, &graph->calls) {
        if (!call->callee)
            continue;
        measure(maker, call->callee);
        instructions +=
            is_cloned(maker, call->callee) ? maker->sizes.items[call->callee->number].instructions : 0;
    }
    maker->sizes.items[function->number].is_open = false;
    maker->sizes.items[function->number].instructions = instructions;
    maker->shared_total += is_cloned(maker, function) ? 0 : instructions;
}

// The largest limit that keeps the program within its budget.
static void choose_clone_limit(struct maker *maker)
{
    struct function *start = maker->flow->graphs.start;
    for (maker->clone_limit = STEP_BUDGET;; maker->clone_limit /= 2) {
        maker->sizes.count = 0;
        maker->shared_total = 0;
        measure(maker, start);
        if (maker->shared_total + maker->sizes.items[start->number].instructions <= STEP_BUDGET ||
            maker->clone_limit <= SMALLEST_CLONE_LIMIT)
            return;
    }
}

static struct instance *add_instance(struct maker *maker, struct function *function, bool is_on_device)
{
    struct flow *flow = maker->flow;
    struct graph *graph = graph_of(&flow->graphs, function);
    struct instance *instance = allocate(1, sizeof *instance);
    *instance = (struct instance){graph,
                                  (uint32_t)flow->instances.count,
                                  points_to_add_slots(&flow->points_to, graph->value_count + 2),
                                  flow->step_count,
                                  .targets = allocate(graph->calls.count, sizeof *instance->targets),
                                  .is_on_device = is_on_device};
    flow->step_count += (uint32_t)graph->instructions.count;
    array_push(&flow->instances, instance);
    while (flow->by_function.count <= function->number)
        array_push(&flow->by_function, (instance_array){0});
    array_push(&flow->by_function.items[function->number], instance);
    return instance;
}

static bool is_called_from(const struct instance *instance, const struct function *function)
{
    while (instance->graph->function != function && !instance->is_shared && instance->callers.count > 0)
        instance = instance->callers.items[0].instance;
    return instance->graph->function == function;
}

static struct instance *instance_for(struct maker *maker, const struct instance *caller,
                                     struct function *function, bool is_on_device)
{
    measure(maker, function);
    if (is_cloned(maker, function) && maker->flow->step_count <= 2 * STEP_BUDGET &&
        !is_called_from(caller, function))
        return add_instance(maker, function, is_on_device);
    uint64_t key = hash_pair(function->number, is_on_device);
    if (map_get(&maker->shared, key) == 0) {
        add_instance(maker, function, is_on_device)->is_shared = true;
        map_put(&maker->shared, key, (uint32_t)maker->flow->instances.count);
    }
    return maker->flow->instances.items[map_get(&maker->shared, key) - 1];
}

static void pass(struct maker *maker, const struct instance *from, value_id given, const struct instance *to,
                 value_id taken)
{
    if (given != 0 && taken != 0)
        points_to_add_edge(&maker->flow->points_to, from->first_slot + given, to->first_slot + taken);
}

static void pass_arguments(struct maker *maker, const struct instance *caller, const struct call *call,
                           const struct instance *callee)
{
    const struct graph *graph = callee->graph;
    for (size_t i = 0; i <= GREATER(call->arguments.count, graph->parameters.count); i++) {
        struct argument given = i < call->arguments.count ? call->arguments.items[i] : call->others;
        struct argument taken = i < graph->parameters.count
                                    ? graph->parameters.items[i]
                                    : (struct argument){graph->other_parameters, graph->other_parameters};
        pass(maker, caller, given.value, callee, taken.value);
        pass(maker, caller, given.address, callee, taken.address);
    }
    pass(maker, caller, call->object, callee, graph->object);
    pass(maker, caller, call->result_address, callee, graph->result_address);
    pass(maker, callee, graph->result, caller, call->result);
}

static void bind(struct maker *maker, struct call_site site, struct function *function)
{
    const struct call *call = &site.instance->graph->calls.items[site.call];
    uint64_t key = hash_pair(hash_pair(site.instance->number, site.call), function->number);
    if (map_get(&maker->bindings, key))
        return;
    map_put(&maker->bindings, key, 1);
    struct instance *callee = instance_for(maker, site.instance, function,
                                           site.instance->is_on_device || call->place == RUNS_ON_DEVICE);
    array_push(&site.instance->targets[site.call], callee);
    array_push(&callee->callers, (struct step){site.instance, call->instruction});
    pass_arguments(maker, site.instance, call, callee);
}

static void add_entry(struct maker *maker, struct function *function, enum entry_flag entry)
{
    struct points_to *points_to = &maker->flow->points_to;
    uint64_t key = hash_pair(function->number, entry);
    if (!function->body || map_get(&maker->entries, key))
        return;
    map_put(&maker->entries, key, 1);
    bool is_on_device = function->is_kernel || (function->is_on_device && entry == FROM_OUTSIDE);
    struct instance *instance = add_instance(maker, function, is_on_device);
    const struct graph *graph = instance->graph;
    instance->own_entries = entry;
    array_each (parameter, &graph->parameters)
        points_to_add_cell(points_to, instance->first_slot + (parameter->value | parameter->address),
                           CELL_UNKNOWN);
    points_to_add_cell(points_to, instance->first_slot + graph->object, CELL_UNKNOWN);
    points_to_add_cell(points_to, instance->first_slot + graph->other_parameters, CELL_UNKNOWN);
    points_to_add_cell(points_to, instance->first_slot + graph->result_address, CELL_UNKNOWN);
    points_to_add_edge(points_to, instance->first_slot + graph->result, points_to_escape_slot(points_to));
}

static uint32_t root_once(struct maker *maker, const void *key, struct cell root, bool *is_new)
{
    *is_new = map_get(&maker->roots, hash_pair((uintptr_t)key, 0)) == 0;
    if (*is_new)
        map_put(&maker->roots, hash_pair((uintptr_t)key, 0),
                points_to_add_root(&maker->flow->points_to, root));
    return map_get(&maker->roots, hash_pair((uintptr_t)key, 0));
}

static bool may_hold_pointer(const struct type *type)
{
    if (!type)
        return true;
    if (type->kind == TYPE_ARRAY)
        return may_hold_pointer(type->item);
    if (!type_has_model(type, CLASS_PLAIN))
        return type->kind > TYPE_WIDE_NUMBER && !type_has_model(type, CLASS_VALUE);
    bool holds_one = !type->is_complete;
    array_each (field, &type->fields)
        holds_one = holds_one || may_hold_pointer((*field)->type);
    array_each (base, &type->bases)
        holds_one = holds_one || may_hold_pointer(*base);
    return holds_one;
}

// What is defined out of sight is that code's to change, and may point to all that it has. The standard
// streams are not, and a library's number has EFFECT_LIBRARY_STATE instead.
static bool is_kept_out_of_sight(const struct symbol *variable)
{
    if (variable->owner || variable->declaration || variable->is_parameter)
        return false;
    if (variable->is_users)
        return !variable->is_constant || may_hold_pointer(variable->type);
    if (variable->is_on_device || type_has_model(variable->type, CLASS_STREAM) ||
        matches_any(variable->name, "stdin stdout stderr"))
        return false;
    if (variable->is_constant)
        return may_hold_pointer(variable->type);
    return !variable->is_global || variable->type->kind > TYPE_WIDE_NUMBER;
}

// A lambda names the variables of the function around it, so all instances share those.
static uint32_t cell_of_variable(struct maker *maker, const struct instance *instance,
                                 const struct symbol *variable)
{
    struct points_to *points_to = &maker->flow->points_to;
    struct cell root = {.symbol = variable,
                        .kind = ROOT_VARIABLE,
                        .is_indexed =
                            variable->type && variable->type->kind == TYPE_ARRAY && !variable->is_parameter};
    bool is_new = false;
    if (variable->owner && !variable->is_captured) {
        root.instance = instance;
        return points_to_add_root(points_to, root);
    }
    uint32_t cell = root_once(maker, variable, root, &is_new);
    uint32_t stored = points_to->cells.items[cell].stored;
    if (!is_new || variable->owner)
        return cell;
    if (!variable->declaration || !variable->declaration->first_child ||
        variable->declaration->first_child->flags & NODE_IS_CONSTANT || type_is_aggregate(variable->type))
        points_to_add_cell(points_to, stored, variable->is_users ? CELL_NOTHING : CELL_LIBRARY);
    if (is_kept_out_of_sight(variable))
        points_to_add_cell(points_to, points_to_escape_slot(points_to), cell);
    return cell;
}

static uint32_t cell_of_source(struct maker *maker, const struct instance *instance,
                               const struct constraint *constraint)
{
    bool is_new = false;
    switch (constraint->kind) {
    case POINT_TO_VARIABLE:
        return cell_of_variable(maker, instance, constraint->symbol);
    case POINT_TO_FUNCTION:
        return root_once(maker, constraint->function,
                         (struct cell){.kind = ROOT_FUNCTION, .function = constraint->function}, &is_new);
    case POINT_TO_FIXED:
        return constraint->cell;
    default:
        return points_to_add_root(
            &maker->flow->points_to,
            (struct cell){.kind = constraint->kind == POINT_TO_NEW ? ROOT_NEW : ROOT_TEMPORARY,
                          .memory = constraint->memory,
                          .maker = constraint->node,
                          .instance = instance,
                          .is_repeated = constraint->is_repeated});
    }
}

static void add_call(struct maker *maker, struct instance *instance, uint32_t number)
{
    const struct call *call = &instance->graph->calls.items[number];
    struct call_site site = {instance, number};
    if (call->callee) {
        bind(maker, site, call->callee);
        return;
    }
    array_push(&maker->sites, site);
    points_to_add_use(&maker->flow->points_to, instance->first_slot + call->target,
                      (struct slot_use){BIND_CALL, (uint32_t)maker->sites.count - 1});
}

// Unknown code in a kernel keeps nothing. It may give back what its function gave it, and the kernel counts
// as using all that it can reach.
static void add_constraint(struct maker *maker, struct instance *instance,
                           const struct constraint *constraint)
{
    struct points_to *points_to = &maker->flow->points_to;
    uint32_t to = instance->first_slot + constraint->to;
    uint32_t from = instance->first_slot + constraint->from;
    uint32_t given_away = instance->is_on_device ? instance->first_slot + instance->graph->value_count + 1
                                                 : points_to_escape_slot(points_to);
    if (instance->is_on_device && constraint->kind == POINT_TO_FIXED && constraint->cell == CELL_UNKNOWN) {
        points_to_add_cell(points_to, to, CELL_NOTHING);
        points_to_add_edge(points_to, given_away, to);
    } else if (constraint->kind <= POINT_TO_FIXED) {
        points_to_add_cell(points_to, to, cell_of_source(maker, instance, constraint));
    } else if (constraint->kind == MOVE_POINTER || constraint->kind == SELECT_REACHED) {
        points_to_add_edge(points_to, from, to);
        if (constraint->kind == SELECT_REACHED)
            points_to_add_use(points_to, to, (struct slot_use){SELECT_REACHED, to});
    } else if (constraint->kind == STORE_POINTER || constraint->kind == COPY_CONTENTS) {
        points_to_add_use(points_to, to, (struct slot_use){constraint->kind, from, .is_target = true});
        if (constraint->kind == COPY_CONTENTS)
            points_to_add_use(points_to, from, (struct slot_use){COPY_CONTENTS, to});
    } else if (constraint->kind == LET_ESCAPE) {
        points_to_add_edge(points_to, from, given_away);
        if (instance->is_on_device)
            points_to_add_use(points_to, given_away, (struct slot_use){SELECT_REACHED, given_away});
    } else if (constraint->kind == SELECT_BYTES) {
        points_to_add_use(points_to, from, (struct slot_use){SELECT_BYTES, to, .bytes = constraint->bytes});
    } else if (constraint->kind == BIND_CALL) {
        add_call(maker, instance, constraint->to - 1);
    } else {
        points_to_add_use(points_to, from,
                          (struct slot_use){constraint->kind, to, constraint->symbol, constraint->memory});
    }
}

static void take_discovery(struct maker *maker, struct discovery discovery)
{
    struct flow *flow = maker->flow;
    struct function *function = flow->cells->items[discovery.cell].function;
    if (discovery.call == NO_CALL) {
        add_entry(maker, function, AT_ANY_TIME);
        return;
    }
    struct call_site site = maker->sites.items[discovery.call];
    if (!function || !site.instance->graph->calls.items[site.call].only_if_unknown)
        bind(maker, site, function ? function : flow->graphs.unknown);
}

static bool solve(struct maker *maker)
{
    struct flow *flow = maker->flow;
    struct points_to *points_to = &flow->points_to;
    do {
        while (points_to->discoveries.count > 0)
            take_discovery(maker, points_to->discoveries.items[--points_to->discoveries.count]);
        for (; maker->filled < flow->instances.count; maker->filled++) {
            struct instance *instance = flow->instances.items[maker->filled];
            progress_step("following pointers", maker->filled, flow->instances.count);
            array_each (constraint, &instance->graph->constraints)
                add_constraint(maker, instance, constraint);
        }
        if (!points_to_solve(points_to, MOST_POINTER_WORK))
            return false;
    } while (points_to->discoveries.count > 0);
    return true;
}

static bool is_reached(const struct flow *flow, const struct function *function)
{
    return flow_instances(flow, function)->count > 0;
}

static bool is_missing(const struct function *function, const char *folder)
{
    return function && function->is_users && !function->body && !function->is_defaulted &&
           !function->is_pure && function->header && path_is_within(folder, function->header);
}

// An object from there may have virtual methods, and a pointer may lead to a function.
static bool names_missing_code(const struct node *node, const char *folder)
{
    const struct symbol *variable = node->kind == NODE_NAME ? node->symbol : NULL;
    bool is_missing_one = is_missing(node->callee, folder);
    array_each (hook, &node->hooks)
        is_missing_one = is_missing_one || is_missing(*hook, folder);
    return is_missing_one ||
           (variable && variable->declared_in && !variable->is_shared && is_kept_out_of_sight(variable) &&
            may_hold_pointer(variable->type) && path_is_within(folder, variable->declared_in->path));
}

// What is declared in the program's own folders, and not defined, lies in a file without debug info.
static bool lacks_code(const struct flow *flow)
{
    const struct program *program = flow->program;
    const struct function *main = NULL;
    struct arena arena = {0};
    array_each (function, &program->functions)
        main = (*function)->is_main && (*function)->body ? *function : main;
    bool lacks = !main || program->lacks_units;
    const char *folder = main ? path_folder(&arena, path_folder(&arena, main->source->path)) : "";
    array_each (node, &program->nodes)
        lacks = lacks || (is_reached(flow, (*node)->function) && names_missing_code(*node, folder));
    array_each (instance, &flow->instances)
        lacks = lacks || is_missing((*instance)->graph->function, folder);
    arena_free(&arena);
    return lacks;
}

static void add_known_entries(struct maker *maker)
{
    const struct program *program = maker->flow->program;
    for (size_t i = 0; i < program->functions.count; i++) {
        struct function *function = program->functions.items[i];
        if (function->is_called_by_library)
            add_entry(maker, function, AT_ANY_TIME);
        else if (function->outside_caller)
            add_entry(maker, function, FROM_OUTSIDE);
    }
}

// A constant stays as it is, but what it points to need not. An object may have mutable members.
static void export_variable(struct maker *maker, const struct symbol *variable)
{
    struct points_to *points_to = &maker->flow->points_to;
    uint32_t cell = cell_of_variable(maker, NULL, variable);
    if (variable->is_constant && type_element(variable->type)->kind != TYPE_RECORD)
        points_to_add_edge(points_to, points_to->cells.items[cell].visible, points_to_escape_slot(points_to));
    else
        points_to_add_cell(points_to, points_to_escape_slot(points_to), cell);
}

// The part of the program that is out of sight may use all that has a name outside its file.
static void open_program(struct maker *maker)
{
    const struct program *program = maker->flow->program;
    maker->flow->is_open = true;
    for (size_t i = 0; i < program->functions.count; i++) {
        struct function *function = program->functions.items[i];
        if (!function->is_called_by_library && !function->is_main &&
            (function->is_external || function->is_virtual))
            add_entry(maker, function, FROM_OUTSIDE);
    }
    for (size_t i = 0; i < program->symbols.count; i++) {
        if (program->symbols.items[i]->is_external && program->symbols.items[i]->is_users)
            export_variable(maker, program->symbols.items[i]);
    }
}

static bool has_line(const struct function *function, const struct frame *frame)
{
    return function->body && frame->file != 0 && frame->file == function->source->recorded_file &&
           frame->line >= node_first_line(function->body) && frame->line <= node_last_line(function->body);
}

// What ran, though no call was seen to lead there, was called in some way that is not known.
static void add_recorded_entries(struct maker *maker, const struct recording *recording)
{
    const function_array *functions = &maker->flow->program->functions;
    array_each (frame, &recording->frames) {
        bool is_explained = !maker->flow->program->sources->by_recorded_file[frame->file];
        for (size_t i = 0; !is_explained && i < functions->count; i++)
            is_explained =
                has_line(functions->items[i], frame) && is_reached(maker->flow, functions->items[i]);
        for (size_t i = 0; !is_explained && i < functions->count; i++) {
            if (has_line(functions->items[i], frame))
                add_entry(maker, functions->items[i], AT_ANY_TIME);
        }
    }
}

// Each new entry may lead to code that is missing.
static bool solve_and_open(struct maker *maker)
{
    if (!solve(maker))
        return false;
    if (maker->flow->is_open || !lacks_code(maker->flow))
        return true;
    open_program(maker);
    return solve(maker);
}

void instances_make(struct flow *flow, const struct recording *recording)
{
    struct maker maker = {flow};
    choose_clone_limit(&maker);
    add_instance(&maker, flow->graphs.start, false);
    bool is_solved = solve(&maker);
    add_known_entries(&maker);
    is_solved = is_solved && solve_and_open(&maker);
    add_recorded_entries(&maker, recording);
    if (!is_solved || !solve_and_open(&maker))
        flow->problem = "the program's pointers are too tangled to follow";
    array_free(&maker.sizes);
    array_free(&maker.sites);
    map_free(&maker.shared);
    map_free(&maker.roots);
    map_free(&maker.bindings);
    map_free(&maker.entries);
}
