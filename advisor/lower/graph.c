// Whole functions: their parameters, and those that have no text.
#include "advisor/lower/lowering.h"

static bool is_assigned_to(const struct node *place)
{
    while (place->parent->kind == NODE_CONVERT)
        place = place->parent;
    return place->parent->kind == NODE_ASSIGN && place->parent->first_child == place;
}

static bool only_takes_value(const struct node *use)
{
    const struct node *user = use->parent;
    if (use->flags & NODE_BINDS_REFERENCE)
        return false;
    switch (user->kind) {
    case NODE_CONVERT:
        return only_takes_value(user);
    case NODE_CHOICE:
        return use == user->first_child || (!is_assigned_to(user) && only_takes_value(user));
    case NODE_ASSIGN:
        return use != user->first_child || (!is_assigned_to(user) && only_takes_value(user));
    case NODE_BINARY:
        return (user->sign[0] != '\0' && !node_has_sign(user, ",")) ||
               (!is_assigned_to(user) && only_takes_value(user));
    case NODE_DECLARE:
    case NODE_INITIALIZE:
        return !user->symbol || !user->symbol->is_reference;
    case NODE_RETURN:
        return !use->function->result || use->function->result->kind != TYPE_REFERENCE;
    default:
        return user->kind != NODE_ADDRESS && user->kind != NODE_LIST && user->kind != NODE_OPAQUE;
    }
}

static void find_lent_symbols(struct graphs *graphs, const struct function *function)
{
    each_node (node, function->body) {
        if (node->kind == NODE_NAME && !only_takes_value(node))
            map_put(&graphs->lent_symbols, hash_pair(node->symbol->number, 0), 1);
        for (size_t i = 0;
             node->hidden && !node->hidden->is_only_on_device && i < node->hidden->variables.count; i++)
            map_put(&graphs->lent_symbols, hash_pair(node->hidden->variables.items[i]->number, 0), 1);
    }
}

bool graphs_track(const struct graphs *graphs, const struct symbol *variable)
{
    bool is_array = variable->type && variable->type->kind == TYPE_ARRAY && !variable->is_parameter;
    bool is_scalar =
        !variable->type || (variable->type->kind != TYPE_RECORD && !is_array && !variable->is_reference);
    return variable->owner && is_scalar && !variable->is_captured && !variable->has_cleanup &&
           !map_get(&graphs->lent_symbols, hash_pair(variable->number, 0));
}

value_id value_of_argument(const struct graphs *graphs, const struct node *argument)
{
    return map_get(&graphs->argument_values, hash_pair(argument->number, 0));
}

// A record is copied from where the caller has it. The caller destroys its own, which may have to see
// changes.
static void take_parameter(struct lowering *lowering, const struct symbol *parameter)
{
    value_id given = new_value(lowering);
    value_id address = address_of_variable(lowering, parameter);
    bool is_record = parameter->type->kind == TYPE_RECORD;
    bool takes_address = is_record || parameter->is_reference;
    array_push(&lowering->graph->parameters,
               (struct argument){takes_address ? 0 : given, takes_address ? given : 0});
    if (parameter->type->kind != TYPE_NUMBER)
        constrain(lowering, is_record ? COPY_CONTENTS : STORE_POINTER, address, given);
    if (!type_is_trivial(is_record ? parameter->type : NULL, SPECIAL_DESTROY))
        constrain(lowering, COPY_CONTENTS, given, address);
    emit_access(lowering, DO_WRITE, lowering->function->body, address);
    if (!parameter->is_reference && !graphs_track(lowering->graphs, parameter))
        push_cleanup(lowering, (struct cleanup){lowering->function->body, lowering->function->body, address});
}

// The closure says which variables, or which copies of them, those are.
static bool captures_something(const struct function *code)
{
    each_node (node, code->body) {
        if (node->kind == NODE_LAMBDA ||
            (node->kind == NODE_NAME && node->symbol->is_captured && node->symbol->owner != code))
            return true;
    }
    return false;
}

static void lower_body(struct lowering *lowering)
{
    struct function *function = lowering->function;
    find_lent_symbols(lowering->graphs, function);
    lowering->repetitions |= function_jumps_back(function);
    catch_long_jumps(lowering);
    constrain(lowering, STORE_POINTER, address_of_variable(lowering, function->this_pointer),
              lowering->graph->object);
    emit_access(lowering, DO_WRITE, function->body,
                function->owner ? address_of_variable(lowering, function->this_pointer) : 0);
    if (function->owner && function->owner->is_closure && captures_something(function))
        emit_access(lowering, DO_READ, function->body, lowering->graph->object);
    array_each (parameter, &function->parameters)
        take_parameter(lowering, *parameter);
    if (function->body->hidden)
        lower_hidden(lowering, function->body);
    bool is_in_try = false;
    each_child (part, function->body)
        is_in_try = is_in_try || statement_is_constructors_try(part);
    if (!is_in_try)
        lower_initializers(lowering);
    each_child (part, function->body) {
        if (part->kind != NODE_INITIALIZE)
            lower_statement(lowering, part);
    }
    close_scope(lowering, 0, function->body);
    if (function->is_main)
        lower_exit(lowering, function->body, NULL, true);
}

// Every return of a destructor goes on to the members.
static void lower_destructor(struct lowering *lowering)
{
    struct graph *graph = lowering->graph;
    lower_body(lowering);
    uint32_t members = new_label(lowering);
    array_each (instruction, &graph->instructions)
        instruction->next = instruction->next == RETURN_INSTRUCTION ? members : instruction->next;
    place_label(lowering, members);
    lower_member_destruction(lowering);
}

// A smart pointer may be given the function that frees its memory.
static void lower_without_body(struct lowering *lowering)
{
    struct graph *graph = lowering->graph;
    const struct function *function = lowering->function;
    enum call_class class = function->is_users ? CALL_UNKNOWN : library_call_named(function->name)->class;
    if (class == CALL_HEAP_FREE || (class == CALL_FREE && !library_call_named(function->name)->is_async)) {
        emit_access(lowering, DO_FREE, NULL, graph->other_parameters);
        array_last(&graph->instructions)->effects = class == CALL_FREE ? EFFECT_FREE : 0;
        return;
    }
    constrain(lowering, LET_ESCAPE, 0, either_value(lowering, graph->object, graph->other_parameters));
    constrain(lowering, LET_ESCAPE, 0, graph->result_address);
    constrain(lowering, MOVE_POINTER, graph->result, address_of_fixed(lowering, CELL_UNKNOWN));
    struct instruction *unknown = emit(lowering, DO_UNKNOWN, NULL);
    unknown->effects = function == lowering->graphs->unshown ? EFFECTS_OF_UNSHOWN_CODE : EFFECT_UNKNOWN;
    unknown->flags |= MAY_USE_GPU;
    emit_possible_throw(lowering, NULL);
}

static void lower_start(struct lowering *lowering)
{
    const struct program *program = lowering->graphs->program;
    value_id library = address_of_fixed(lowering, CELL_LIBRARY);
    struct function *main = NULL;
    constrain(lowering, STORE_POINTER, library, library);
    for (size_t i = 0; i < program->functions.count; i++) {
        struct function *function = program->functions.items[i];
        main = function->is_main && function->body ? function : main;
        if (function->is_initializer && function->body)
            emit_call(lowering, NULL, (struct call){.callee = function});
    }
    if (main)
        emit_call(lowering, NULL, (struct call){.callee = main, .others = {library, library}});
    jump_to(lowering, RETURN_INSTRUCTION);
}

// Which of them have been made is not known.
static void lower_at_exit(struct lowering *lowering)
{
    const struct program *program = lowering->graphs->program;
    uint32_t head = begin_repetition(lowering);
    emit_call(lowering, NULL,
              (struct call){
                  .target = derive(lowering, LOAD_POINTER, address_of_fixed(lowering, CELL_EXIT_HANDLERS))});
    for (size_t i = 0; i < program->symbols.count; i++) {
        const struct symbol *symbol = program->symbols.items[i];
        if (symbol->owner || !symbol->declaration || type_is_trivial(symbol->type, SPECIAL_DESTROY))
            continue;
        uint32_t skipped = emit_branch(lowering, NULL);
        emit_special(lowering, NULL, symbol->type, SPECIAL_DESTROY, address_of_variable(lowering, symbol), 0);
        place_label(lowering, skipped);
    }
    end_repetition(lowering, head);
}

static void lower_function(struct lowering *lowering)
{
    struct function *function = lowering->function;
    if (function == lowering->graphs->start) {
        lower_start(lowering);
    } else if (function == lowering->graphs->at_exit) {
        lower_at_exit(lowering);
    } else if (function->is_defaulted) {
        array_push(&lowering->graph->parameters, (struct argument){0, new_value(lowering)});
        lower_defaulted(lowering);
    } else if (!function->body) {
        lower_without_body(lowering);
    } else if (function->special == SPECIAL_DESTROY) {
        lower_destructor(lowering);
    } else {
        lower_body(lowering);
    }
    jump_to(lowering, RETURN_INSTRUCTION);
}

struct graph *graph_of(struct graphs *graphs, struct function *function)
{
    while (graphs->by_function.count <= function->number)
        array_push(&graphs->by_function, NULL);
    if (graphs->by_function.items[function->number])
        return graphs->by_function.items[function->number];
    struct graph *graph = allocate(1, sizeof *graph);
    struct lowering lowering = {graphs,
                                graph,
                                function,
                                NO_INSTRUCTION,
                                .break_target = {NO_INSTRUCTION},
                                .continue_target = {NO_INSTRUCTION},
                                .last_case_test = NO_INSTRUCTION};
    graphs->by_function.items[function->number] = graph;
    graph->function = function;
    graph->object = new_value(&lowering);
    graph->other_parameters = new_value(&lowering);
    graph->result = new_value(&lowering);
    graph->result_address = new_value(&lowering);
    for (int i = ENTRY_INSTRUCTION; i <= UNWIND_INSTRUCTION; i++)
        new_label(&lowering);
    graph->instructions.items[RETURN_INSTRUCTION].kind = DO_RETURN;
    graph->instructions.items[UNWIND_INSTRUCTION].kind = DO_UNWIND;
    lowering.last = ENTRY_INSTRUCTION;
    lower_function(&lowering);
    array_free(&lowering.cleanups);
    map_free(&lowering.labels);
    map_free(&lowering.values);
    return graph;
}

// A library's call of a virtual method may go to any overrider.
static void add_overriders_of_hooks(const struct program *program, struct node *call)
{
    for (size_t i = call->hooks.count; i-- > 0;) {
        const struct function *hook = call->hooks.items[i];
        for (size_t j = 0; hook->is_virtual && j < program->functions.count; j++) {
            struct function *other = program->functions.items[j];
            if (other != hook && other->is_virtual && other->body && same_string(other->name, hook->name) &&
                types_are_related(other->owner, hook->owner))
                array_push(&call->hooks, other);
        }
    }
}

static bool may_lend_library_state(const struct node *node)
{
    if (node->kind == NODE_NAME)
        return ends_with(node->symbol->name, "environ");
    return node->name && matches_any(node->name, "putenv initstate setstate");
}

void graphs_init(struct graphs *graphs, struct program *program)
{
    *graphs = (struct graphs){program};
    graphs->start = program_add_function(program, "the program's start");
    graphs->at_exit = program_add_function(program, "the program's exit");
    graphs->unknown = program_add_function(program, "");
    graphs->unshown = program_add_function(program, "");
    array_each (entry, &program->nodes) {
        const struct node *node = *entry;
        add_overriders_of_hooks(program, *entry);
        graphs->changes_device |=
            node->library && same_string(node->name, "cudaSetDevice") && !node_is_null(node->first_child);
        graphs->lends_library_state |= may_lend_library_state(node);
        graphs->has_long_jumps |= node_takes_long_jumps(node);
        bool allocates = node->kind == NODE_NEW || type_has_model(node->type, CLASS_OWNER);
        if (allocates && !type_is_trivial(node->type->item, SPECIAL_DESTROY))
            type_add_with_derived(&graphs->allocated_types, node->type->item);
        struct type *thrown = node->kind == NODE_THROW && node->first_child ? node->first_child->type : NULL;
        if (thrown && type_brings_users_code(thrown) && !type_is_trivial(thrown, SPECIAL_DESTROY))
            type_add_with_derived(&graphs->thrown_types, thrown);
    }
}

void graphs_free(struct graphs *graphs)
{
    array_each (entry, &graphs->by_function) {
        struct graph *graph = *entry;
        if (!graph)
            continue;
        array_each (call, &graph->calls)
            array_free(&call->arguments);
        array_free(&graph->calls);
        array_free(&graph->instructions);
        array_free(&graph->constraints);
        array_free(&graph->parameters);
        free(graph);
    }
    array_free(&graphs->by_function);
    array_free(&graphs->thrown_types);
    array_free(&graphs->allocated_types);
    map_free(&graphs->special_functions);
    map_free(&graphs->lent_symbols);
    map_free(&graphs->argument_values);
}
