#include "advisor/flow/points_to.h"

// Objects are numbered: unknown, then each symbol followed by its placeholder, then what each node allocates.
struct object {
    id_set contents; // what pointers in it may point to; for a placeholder, what it stands for
    id_set owners;   // of a field: the objects that it was seen to be part of
    bool is_exposed; // a pointer to it is stored somewhere
};

struct points_to {
    const struct program *program;
    struct object *objects;
    size_t count;
    bool changed;
};

uint32_t points_to_object_of(const struct symbol *symbol)
{
    return 1 + 2 * symbol->number;
}

static uint32_t placeholder_of(const struct symbol *parameter)
{
    return points_to_object_of(parameter) + 1;
}

uint32_t points_to_made_by(const struct points_to *analysis, const struct node *node)
{
    return 1 + 2 * (uint32_t)analysis->program->symbols.count + node->number;
}

struct node *points_to_maker(const struct points_to *analysis, uint32_t object)
{
    size_t first = 1 + 2 * analysis->program->symbols.count;
    return object >= first ? analysis->program->nodes.items[object - first] : NULL;
}

static const struct symbol *symbol_behind(const struct points_to *analysis, uint32_t object)
{
    bool is_symbols = object != OBJECT_UNKNOWN && (object - 1) / 2 < analysis->program->symbols.count;
    return is_symbols ? analysis->program->symbols.items[(object - 1) / 2] : NULL;
}

static bool is_placeholder(const struct points_to *analysis, uint32_t object)
{
    return object % 2 == 0 && symbol_behind(analysis, object);
}

const struct symbol *points_to_symbol(const struct points_to *analysis, uint32_t object)
{
    return object % 2 == 1 ? symbol_behind(analysis, object) : NULL;
}

static bool is_private(const struct points_to *analysis, uint32_t object)
{
    const struct symbol *symbol = points_to_symbol(analysis, object);
    if (!symbol || symbol->is_field)
        return false;
    return symbol->is_constant ||
           (!analysis->objects[object].is_exposed && (!symbol->is_external || analysis->program->is_whole));
}

static void resolve_into(const struct points_to *analysis, const id_set *objects, id_set *seen,
                         id_set *resolved)
{
    array_each (object, objects) {
        if (!is_placeholder(analysis, *object))
            id_set_add(resolved, *object);
        else if (id_set_add(seen, *object))
            resolve_into(analysis, &analysis->objects[*object].contents, seen, resolved);
    }
}

id_set points_to_resolve(const struct points_to *analysis, const id_set *objects)
{
    id_set seen = {0};
    id_set resolved = {0};
    resolve_into(analysis, objects, &seen, &resolved);
    array_free(&seen);
    return resolved;
}

// What is stored through an unknown pointer may turn up in anything that a pointer can reach.
static void load(struct points_to *analysis, const id_set *places, id_set *targets)
{
    id_set resolved = points_to_resolve(analysis, places);
    array_each (place, &resolved) {
        id_set_add_all(targets, &analysis->objects[*place].contents);
        if (*place == OBJECT_UNKNOWN)
            id_set_add(targets, OBJECT_UNKNOWN);
        if (!is_private(analysis, *place))
            id_set_add_all(targets, &analysis->objects[OBJECT_UNKNOWN].contents);
    }
    array_free(&resolved);
}

static void store_in(struct points_to *analysis, uint32_t place, const id_set *targets)
{
    analysis->changed |= id_set_add_all(&analysis->objects[place].contents, targets);
    array_each (target, targets) {
        analysis->changed |= !analysis->objects[*target].is_exposed;
        analysis->objects[*target].is_exposed = true;
    }
}

// A placeholder means something only within one call, so only that call's own variables may hold it.
static void store(struct points_to *analysis, const struct function *function, const id_set *places,
                  const id_set *targets)
{
    id_set resolved_places = points_to_resolve(analysis, places);
    id_set resolved_targets = points_to_resolve(analysis, targets);
    array_each (place, &resolved_places) {
        const struct symbol *symbol = points_to_symbol(analysis, *place);
        store_in(analysis, *place,
                 symbol && symbol->owner == function && id_set_has(places, *place) ? targets
                                                                                   : &resolved_targets);
    }
    array_free(&resolved_places);
    array_free(&resolved_targets);
}

static void places_of_symbol(struct points_to *analysis, const struct symbol *symbol, id_set *places)
{
    uint32_t object = points_to_object_of(symbol);
    if (symbol->is_reference)
        load(analysis, &(id_set){&object, 1, 1}, places);
    else
        id_set_add(places, object);
}

static void places_of_base(struct points_to *analysis, const struct node *member, id_set *places)
{
    if (member->first_child->flags & NODE_IS_POINTER)
        points_to_targets(analysis, member->first_child, places);
    else
        points_to_places(analysis, member->first_child, places);
}

static void add_owners(const struct points_to *analysis, uint32_t object, id_set *wholes)
{
    if (!id_set_add(wholes, object))
        return;
    array_each (owner, &analysis->objects[object].owners)
        add_owners(analysis, *owner, wholes);
}

// A struct that was filled as a whole keeps its pointers with itself, and not with its fields.
static void load_from_wholes(struct points_to *analysis, const struct node *member, id_set *targets)
{
    id_set wholes = {0};
    id_set bases = {0};
    places_of_base(analysis, member, &bases);
    id_set resolved = points_to_resolve(analysis, &bases);
    array_each (base, &resolved)
        add_owners(analysis, *base, &wholes);
    load(analysis, &wholes, targets);
    array_free(&wholes);
    array_free(&resolved);
    array_free(&bases);
}

void points_to_argument(struct points_to *analysis, const struct node *argument, id_set *objects)
{
    if (argument->flags & NODE_BINDS_REFERENCE)
        points_to_places(analysis, argument, objects);
    else
        points_to_targets(analysis, argument, objects);
}

void points_to_close(struct points_to *analysis, id_set *objects)
{
    for (bool grew = true; grew;) {
        id_set reached = {0};
        id_set resolved = points_to_resolve(analysis, objects);
        load(analysis, objects, &reached);
        array_each (symbol, &analysis->program->symbols) {
            array_each (owner, &analysis->objects[points_to_object_of(*symbol)].owners) {
                if (id_set_has(&resolved, *owner))
                    id_set_add_all(&reached, &analysis->objects[points_to_object_of(*symbol)].contents);
            }
        }
        grew = id_set_add_all(objects, &reached);
        array_free(&reached);
        array_free(&resolved);
    }
}

// What a call's result may point or refer to.
static void result_of_call(struct points_to *analysis, const struct node *call, id_set *targets)
{
    id_set given = {0};
    enum call_class class = call->library ? call->library->class : CALL_UNKNOWN;
    if (call->callee) {
        id_set_add(&given, points_to_object_of(call->callee->result));
        if (call->callee->is_constructor)
            id_set_add(&given, points_to_made_by(analysis, call));
        load(analysis, &given, targets);
    } else if (class == CALL_UNKNOWN || class == CALL_BARRIER) {
        id_set_add(targets, OBJECT_UNKNOWN);
    } else if (class == CALL_HEAP_ALLOCATE) {
        id_set_add(targets, points_to_made_by(analysis, call));
    } else {
        each_child (argument, call) {
            if (class == CALL_TRIVIAL_COPY)
                points_to_targets(analysis, argument, targets);
            else if (class == CALL_PLAIN || argument == call->first_child)
                points_to_argument(analysis, argument, &given);
        }
        id_set_add_all(targets, &given);
        if (class != CALL_CONTAINER_ACCESSOR)
            load(analysis, &given, targets);
        if (class == CALL_PLAIN && call->flags & NODE_IS_POINTER)
            id_set_add(targets, points_to_made_by(analysis, call));
    }
    array_free(&given);
}

// A value that is no place, and is bound to a reference, lives in a temporary of its own.
void points_to_places(struct points_to *analysis, const struct node *node, id_set *places)
{
    if (node->kind == NODE_NAME || node->kind == NODE_MEMBER) {
        places_of_symbol(analysis, node->symbol, places);
        if (node->kind == NODE_MEMBER && node->symbol->is_reference)
            load_from_wholes(analysis, node, places);
    } else if (node->kind == NODE_DEREFERENCE) {
        each_child (operand, node)
            points_to_targets(analysis, operand, places);
    } else if (node->kind == NODE_CONVERT || node->kind == NODE_ASSIGN) {
        points_to_places(analysis, node->first_child, places);
    } else if (node->kind == NODE_CHOICE && node->first_child) {
        for (const struct node *choice = node->first_child->next; choice; choice = choice->next)
            points_to_places(analysis, choice, places);
    } else if (node->kind == NODE_CALL && node->flags & NODE_RETURNS_REFERENCE) {
        result_of_call(analysis, node, places);
    } else if (node->kind == NODE_OPAQUE) {
        id_set_add(places, OBJECT_UNKNOWN);
    } else {
        id_set targets = {0};
        points_to_targets(analysis, node, &targets);
        store(analysis, NULL, &(id_set){&(uint32_t){points_to_made_by(analysis, node)}, 1, 1}, &targets);
        id_set_add(places, points_to_made_by(analysis, node));
        array_free(&targets);
    }
}

static bool is_place(const struct node *node)
{
    return node->kind == NODE_NAME || node->kind == NODE_MEMBER || node->kind == NODE_DEREFERENCE ||
           node->kind == NODE_OPAQUE || node->kind == NODE_ASSIGN ||
           (node->kind == NODE_CALL && node->flags & NODE_RETURNS_REFERENCE);
}

static void targets_of_place(struct points_to *analysis, const struct node *node, id_set *targets)
{
    id_set places = {0};
    points_to_places(analysis, node, node->flags & NODE_IS_ARRAY ? targets : &places);
    if (node->kind == NODE_MEMBER && !(node->flags & NODE_IS_ARRAY))
        load_from_wholes(analysis, node, targets);
    load(analysis, &places, targets);
    array_free(&places);
}

void points_to_targets(struct points_to *analysis, const struct node *node, id_set *targets)
{
    if (node->flags & (NODE_IS_PLAIN_NUMBER | NODE_IS_CONSTANT))
        return;
    if (is_place(node)) {
        targets_of_place(analysis, node, targets);
    } else if (node->kind == NODE_ADDRESS) {
        points_to_places(analysis, node->first_child, targets);
    } else if (node->kind == NODE_CALL) {
        result_of_call(analysis, node, targets);
    } else if (node->kind == NODE_NEW) {
        id_set_add(targets, points_to_made_by(analysis, node));
    } else {
        each_child (child, node) {
            points_to_targets(analysis, child, targets);
            if (node->kind == NODE_OTHER && child->flags & NODE_BINDS_REFERENCE)
                points_to_places(analysis, child, targets);
        }
    }
}

void points_to_at_call(struct points_to *analysis, const struct node *call, const id_set *in_callee,
                       id_set *objects)
{
    array_each (object, in_callee) {
        const struct symbol *symbol = symbol_behind(analysis, *object);
        bool is_callees = symbol && symbol->owner == call->callee;
        const struct node *argument =
            is_callees && is_placeholder(analysis, *object) ? node_argument_for(call, symbol) : NULL;
        if (argument)
            points_to_argument(analysis, argument, objects);
        else if (!is_callees || is_placeholder(analysis, *object))
            id_set_add(objects, *object);
    }
}

static void bind(struct points_to *analysis, const struct node *call, const struct symbol *parameter)
{
    const struct node *argument = node_argument_for(call, parameter);
    id_set targets = {0};
    if (argument)
        points_to_argument(analysis, argument, &targets);
    else if (parameter == call->callee->this_pointer)
        id_set_add(&targets, points_to_made_by(analysis, call));
    if (argument && argument->end == 0 && !(argument->flags & NODE_IS_PLAIN_NUMBER))
        id_set_add(&targets, OBJECT_UNKNOWN); // a default argument, which the tree does not show
    store_in(analysis, placeholder_of(parameter), &targets);
    array_free(&targets);
}

static void add_move_destination(struct points_to *analysis, const struct node *move, id_set *objects)
{
    const struct node *user = move->parent;
    while (user->kind == NODE_CONVERT ||
           (node_calls(user, CALL_PLAIN) && !(user->flags & NODE_IS_METHOD_CALL)))
        user = user->parent;
    if (user->kind == NODE_DECLARE)
        id_set_add(objects, points_to_object_of(user->symbol));
    else if (user->kind == NODE_ASSIGN)
        points_to_places(analysis, user->first_child, objects);
    else if (user->kind == NODE_CALL && user->flags & NODE_IS_METHOD_CALL)
        points_to_argument(analysis, user->first_child, objects);
}

// A container stands for its elements, so two that hand them over are taken to be parts of each other.
static void join_containers(struct points_to *analysis, const struct node *call, const id_set *arguments)
{
    if (!matches_any(call->name, "swap move") || !call->first_child ||
        call->first_child->flags & (NODE_IS_POINTER | NODE_IS_PLAIN_NUMBER))
        return;
    id_set containers = {0};
    id_set_add_all(&containers, arguments);
    if (same_string(call->name, "move"))
        add_move_destination(analysis, call, &containers);
    id_set resolved = points_to_resolve(analysis, &containers);
    array_each (container, &resolved)
        analysis->changed |= id_set_add_all(&analysis->objects[*container].owners, &resolved);
    array_free(&resolved);
    array_free(&containers);
}

// A library function may store any pointer that it is given in anything that it may write.
static void apply_library_call(struct points_to *analysis, const struct node *call)
{
    const struct library_call *row = call->library;
    bool is_opaque = row->class == CALL_UNKNOWN || row->class == CALL_BARRIER;
    id_set written = {0};
    id_set given = {0};
    id_set stored = {0};
    each_child (argument, call) {
        bool is_destination = argument == node_child(call, row->destination - 1);
        bool is_written = row->destination ? is_destination : !(argument->flags & NODE_IS_CONST_ARGUMENT);
        points_to_argument(analysis, argument, is_written ? &written : &given);
    }
    if (row->class == CALL_ALLOCATE || row->class == CALL_STREAM_CREATE) {
        id_set_add(&stored, points_to_made_by(analysis, call));
    } else if (is_opaque) {
        id_set_add(&stored, OBJECT_UNKNOWN);
    } else if (row->class == CALL_PLAIN || row->class == CALL_COPY) {
        load(analysis, &given, &stored);
        load(analysis, &written, &stored);
    }
    if (row->class == CALL_PLAIN && call->flags & NODE_IS_METHOD_CALL) {
        for (const struct node *argument = call->first_child->next; argument; argument = argument->next)
            points_to_targets(analysis, argument, &stored);
    }
    if (row->class == CALL_PLAIN && matches_any(call->name, "posix_memalign asprintf getline"))
        id_set_add(&stored, points_to_made_by(analysis, call));
    if (row->class == CALL_PLAIN)
        join_containers(analysis, call, &written);
    if (is_opaque) { // it may keep the addresses
        id_set_add_all(&given, &written);
        array_each (object, &given)
            analysis->objects[*object].is_exposed = true;
    }
    store(analysis, NULL, &written, &stored);
    array_free(&written);
    array_free(&given);
    array_free(&stored);
}

static void apply_assignment(struct points_to *analysis, const struct node *node, uint32_t object,
                             const struct node *value, bool binds)
{
    id_set places = {0};
    id_set targets = {0};
    if (object != OBJECT_UNKNOWN)
        id_set_add(&places, object);
    else
        points_to_places(analysis, node->first_child, &places);
    for (; value; value = value->next)
        (binds ? points_to_places : points_to_targets)(analysis, value, &targets);
    store(analysis, node->function, &places, &targets);
    array_free(&places);
    array_free(&targets);
}

static void note_owners(struct points_to *analysis, const struct node *member)
{
    id_set bases = {0};
    places_of_base(analysis, member, &bases);
    id_set resolved = points_to_resolve(analysis, &bases);
    analysis->changed |=
        id_set_add_all(&analysis->objects[points_to_object_of(member->symbol)].owners, &resolved);
    array_free(&resolved);
    array_free(&bases);
}

static void apply_node(struct points_to *analysis, const struct node *node)
{
    const struct symbol *receiver = node->kind == NODE_RETURN ? node->function->result : node->symbol;
    if (node->kind == NODE_DECLARE || node->kind == NODE_RETURN) {
        apply_assignment(analysis, node, points_to_object_of(receiver), node->first_child,
                         receiver->is_reference);
    } else if (node->kind == NODE_NEW) {
        apply_assignment(analysis, node, points_to_made_by(analysis, node), node->first_child, false);
    } else if (node->kind == NODE_ASSIGN) {
        bool binds = node->flags & NODE_BINDS_REFERENCE && node->first_child->kind == NODE_MEMBER &&
                     node->first_child->symbol->is_reference;
        apply_assignment(analysis, node,
                         binds ? points_to_object_of(node->first_child->symbol) : OBJECT_UNKNOWN,
                         node->first_child->next, binds);
    } else if (node->kind == NODE_MEMBER) {
        note_owners(analysis, node);
    } else if (node->kind == NODE_CALL && node->callee) {
        bind(analysis, node, node->callee->this_pointer);
        array_each (parameter, &node->callee->parameters)
            bind(analysis, node, *parameter);
    } else if (node->kind == NODE_CALL) {
        apply_library_call(analysis, node);
    }
}

// Where an object is made or destroyed out of sight, `this` is left empty: fields are told apart without it.
static void start_symbol(struct points_to *analysis, const struct symbol *symbol)
{
    const struct function *owner = symbol->owner;
    struct object *object = &analysis->objects[points_to_object_of(symbol)];
    object->is_exposed = symbol->is_captured;
    if (symbol->is_parameter && owner) {
        bool is_new_object = owner->is_constructor && symbol == owner->this_pointer;
        bool has_unseen_callers =
            owner->has_hidden_callers ||
            (owner->callers.count == 0 && !owner->is_main && !owner->is_destructor && !is_new_object);
        id_set_add(&object->contents, placeholder_of(symbol));
        if (has_unseen_callers || (owner->is_lambda && symbol == owner->this_pointer))
            id_set_add(&object[1].contents, OBJECT_UNKNOWN);
    } else if ((owner && !symbol->declaration) || (symbol->is_external && !analysis->program->is_whole)) {
        id_set_add(&object->contents, OBJECT_UNKNOWN);
    }
}

// A field that is used as a pointer, and that nothing was seen to set, was set by code out of sight.
static void fill_empty_field(struct points_to *analysis, const struct node *node)
{
    if (node->kind != NODE_MEMBER || !(node->flags & NODE_IS_POINTER))
        return;
    id_set targets = {0};
    points_to_targets(analysis, node, &targets);
    if (targets.count == 0)
        store_in(analysis, points_to_object_of(node->symbol), &(id_set){&(uint32_t){OBJECT_UNKNOWN}, 1, 1});
    array_free(&targets);
}

// Returns whether that changed anything.
static bool apply_everywhere(struct points_to *analysis,
                             void (*apply)(struct points_to *, const struct node *))
{
    analysis->changed = false;
    array_each (function, &analysis->program->functions) {
        const struct node *body = (*function)->is_live ? (*function)->body : NULL;
        for (const struct node *node = body; node; node = node_following(node, body))
            apply(analysis, node);
    }
    return analysis->changed;
}

struct points_to *points_to_solve(const struct program *program)
{
    struct points_to *analysis = allocate(1, sizeof *analysis);
    *analysis = (struct points_to){.program = program,
                                   .count = 1 + 2 * program->symbols.count + program->nodes.count};
    analysis->objects = allocate(analysis->count, sizeof *analysis->objects);
    array_each (symbol, &program->symbols)
        start_symbol(analysis, *symbol);
    for (bool changed = true; changed;)
        changed = apply_everywhere(analysis, apply_node) || apply_everywhere(analysis, fill_empty_field);
    return analysis;
}

void points_to_free(struct points_to *analysis)
{
    for (size_t i = 0; i < analysis->count; i++) {
        array_free(&analysis->objects[i].contents);
        array_free(&analysis->objects[i].owners);
    }
    free(analysis->objects);
    free(analysis);
}

// Two fields of one struct do not overlap, but each overlaps the struct.
static bool is_part_of_any(const struct points_to *analysis, uint32_t part, const id_set *wholes)
{
    id_set containers = {0};
    add_owners(analysis, part, &containers);
    bool found = false;
    array_each (container, &containers)
        found = found || id_set_has(wholes, *container);
    for (size_t i = 0; !found && id_set_has(&containers, OBJECT_UNKNOWN) && i < wholes->count; i++) {
        const struct symbol *symbol = points_to_symbol(analysis, wholes->items[i]);
        found = !is_private(analysis, wholes->items[i]) &&
                !(symbol && symbol->is_field && part != OBJECT_UNKNOWN);
    }
    array_free(&containers);
    return found;
}

static const char *name_of(const struct points_to *analysis, uint32_t object)
{
    if (points_to_symbol(analysis, object))
        return points_to_symbol(analysis, object)->name;
    array_each (symbol, &analysis->program->symbols) {
        if (object != OBJECT_UNKNOWN && !(*symbol)->is_parameter &&
            id_set_has(&analysis->objects[points_to_object_of(*symbol)].contents, object))
            return (*symbol)->name;
    }
    return NULL;
}

bool points_to_overlap(struct points_to *analysis, const id_set *first, const id_set *second,
                       const char **name)
{
    id_set sides[] = {points_to_resolve(analysis, first), points_to_resolve(analysis, second)};
    bool found = false;
    for (size_t side = 0; side < COUNT_OF(sides); side++) {
        for (size_t i = 0; !found && i < sides[side].count; i++) {
            found = is_part_of_any(analysis, sides[side].items[i], &sides[1 - side]);
            *name = found ? name_of(analysis, sides[side].items[i]) : NULL;
        }
    }
    array_free(&sides[0]);
    array_free(&sides[1]);
    return found;
}

bool points_to_are_private(const struct points_to *analysis, const id_set *objects)
{
    array_each (object, objects) {
        const struct symbol *symbol = points_to_symbol(analysis, *object);
        if (!symbol || !(symbol->is_constant || (symbol->owner && is_private(analysis, *object))))
            return false;
    }
    return true;
}
