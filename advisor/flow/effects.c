#include "advisor/flow/effects.h"

#include "support/path.h"

enum {
    MANY_CALLS = 2
};

void effects_free(struct effects *effects)
{
    for (int i = 0; i < ACCESS_SET_COUNT; i++)
        array_free(&effects->sets[i]);
}

static void add_flags(struct effects *effects, unsigned flags, const struct node *cause)
{
    if (flags & (EFFECT_UNKNOWN | EFFECT_HIDDEN) && !effects->unknown)
        effects->unknown = cause;
    effects->flags |= flags;
}

static void count_calls(struct effects *effects, unsigned count)
{
    effects->cuda_calls = LESSER(effects->cuda_calls + count, MANY_CALLS);
}

// Whether a place is only named here, for its address or for a part of it, or to be assigned.
static bool is_only_named(const struct node *node)
{
    const struct node *user = node;
    while (user->parent && user->parent->kind == NODE_CONVERT && !(user->flags & NODE_BINDS_REFERENCE))
        user = user->parent;
    const struct node *parent = user->parent;
    if (!parent || node->flags & NODE_IS_ARRAY || parent->kind == NODE_ADDRESS)
        return true;
    if (parent->kind == NODE_MEMBER)
        return !(user->flags & NODE_IS_POINTER);
    return user->flags & NODE_BINDS_REFERENCE && parent->kind == NODE_CALL &&
           (parent->callee || node_calls(parent, CALL_CONTAINER_ACCESSOR));
}

// A kernel's own reads and writes are the device's.
static void add_user_call(struct effect_analysis *analysis, const struct node *call, struct effects *effects)
{
    const struct effects *summary = &analysis->summaries[call->callee->number];
    bool is_launch = call->flags & NODE_IS_LAUNCH;
    for (int i = 0; i < ACCESS_SET_COUNT; i++) {
        int set = is_launch && i <= HOST_WRITES ? i + DEVICE_READS : i;
        id_set objects = {0}; // `summary` is `effects` when a function calls itself
        points_to_at_call(analysis->points_to, call, &summary->sets[i], &objects);
        id_set_add_all(&effects->sets[set], &objects);
        array_free(&objects);
    }
    unsigned flags = summary->flags;
    if (is_launch)
        flags = EFFECT_GPU_WORK | (flags & (EFFECT_UNKNOWN | EFFECT_HIDDEN)) |
                (flags & EFFECT_OUTPUT ? EFFECT_DEVICE_OUTPUT : 0);
    add_flags(effects, flags, summary->unknown);
    count_calls(effects, is_launch ? MANY_CALLS : summary->cuda_calls);
}

static void add_argument(struct effect_analysis *analysis, const struct node *call, int position,
                         id_set *objects)
{
    const struct node *argument = node_child(call, position - 1);
    if (argument)
        points_to_argument(analysis->points_to, argument, objects);
}

// The C++ library follows the pointers in what it is given. The C library does not.
static void add_touched_arguments(struct effect_analysis *analysis, const struct node *call, bool may_write,
                                  struct effects *effects)
{
    each_child (argument, call) {
        id_set objects = {0};
        points_to_argument(analysis->points_to, argument, &objects);
        if (argument->flags & NODE_BINDS_REFERENCE && !(call->flags & NODE_IS_METHOD_CALL))
            points_to_targets(analysis->points_to, argument, &objects);
        id_set_add_all(&effects->sets[HOST_READS], &objects);
        if (may_write && !(argument->flags & NODE_IS_CONST_ARGUMENT))
            id_set_add_all(&effects->sets[HOST_WRITES], &objects);
        array_free(&objects);
    }
}

static unsigned flags_of_class(enum call_class class)
{
    static const unsigned flags[CALL_STREAM_MARK + 1] = {
        [CALL_UNKNOWN] = EFFECT_UNKNOWN,   [CALL_BARRIER] = EFFECT_UNKNOWN,
        [CALL_OUTPUT] = EFFECT_OUTPUT,     [CALL_CLOCK] = EFFECT_CLOCK,
        [CALL_EXIT] = EFFECT_EXIT,         [CALL_ERROR_QUERY] = EFFECT_ERROR_QUERY,
        [CALL_DEVICE_WAIT] = EFFECT_WAIT,  [CALL_STREAM_WAIT] = EFFECT_WAIT,
        [CALL_EVENT_WAIT] = EFFECT_WAIT,   [CALL_COPY] = EFFECT_COPY,
        [CALL_MEMSET] = EFFECT_GPU_WORK,   [CALL_STREAM_MARK] = EFFECT_GPU_WORK,
        [CALL_ALLOCATE] = EFFECT_ALLOCATE, [CALL_STREAM_CREATE] = EFFECT_ALLOCATE,
        [CALL_FREE] = EFFECT_FREE,
    };
    return flags[class];
}

static unsigned flags_of_name(const struct node *call)
{
    if (matches_any(call->name,
                    "cudaSetDevice cudaDeviceReset cudaThreadExit cuCtx*Current* cuCtxCreate* cuCtxDestroy*"))
        return EFFECT_DEVICE_CHANGE;
    if (matches_any(call->name, "cu*StreamDestroy* cu*EventDestroy*"))
        return EFFECT_DESTROY;
    bool has_state =
        node_calls(call, CALL_PLAIN) && !(call->flags & NODE_IS_METHOD_CALL) &&
        matches_any(call->name, "*rand *rand48 *random getc getchar *getline getopt* fget* *scanf *read "
                                "*seek ftell strtok");
    return has_state ? EFFECT_LIBRARY_STATE : 0;
}

static void add_library_call(struct effect_analysis *analysis, const struct node *call,
                             struct effects *effects)
{
    const struct library_call *row = call->library;
    unsigned flags = flags_of_class(row->class) | flags_of_name(call) |
                     (call->flags & NODE_IS_LAUNCH ? EFFECT_UNKNOWN : 0);
    add_flags(effects, flags, call);
    count_calls(effects,
                (flags & (EFFECT_WAIT | EFFECT_COPY | EFFECT_GPU_WORK | EFFECT_ALLOCATE | EFFECT_FREE)) != 0);
    switch (row->class) {
    case CALL_COPY:
    case CALL_MEMSET:
        add_argument(analysis, call, row->destination, &effects->sets[DEVICE_WRITES]);
        add_argument(analysis, call, row->source, &effects->sets[DEVICE_READS]);
        break;
    case CALL_ALLOCATE:
    case CALL_STREAM_CREATE:
        add_argument(analysis, call, row->destination, &effects->sets[HOST_WRITES]);
        break;
    case CALL_FREE:
    case CALL_HEAP_FREE:
        add_argument(analysis, call, row->destination, &effects->sets[FREED]);
        break;
    case CALL_OUTPUT:
    case CALL_TRIVIAL_COPY:
    case CALL_CONTAINER_ACCESSOR:
        if (row->class != CALL_CONTAINER_ACCESSOR || same_string(call->name, "size"))
            add_touched_arguments(analysis, call, false, effects);
        break;
    case CALL_UNKNOWN:
    case CALL_BARRIER:
    case CALL_PLAIN:
    case CALL_CLOCK:
        add_touched_arguments(analysis, call, true, effects);
        break;
    default:
        break;
    }
}

void effects_add_own(struct effect_analysis *analysis, const struct node *node, struct effects *effects)
{
    bool is_place = node->kind == NODE_NAME || node->kind == NODE_MEMBER || node->kind == NODE_DEREFERENCE ||
                    (node->kind == NODE_CALL && node->flags & NODE_RETURNS_REFERENCE);
    if (is_place && !is_only_named(node))
        points_to_places(analysis->points_to, node, &effects->sets[HOST_READS]);
    if (node->kind == NODE_NAME && node->symbol->is_reference) // it is bound anew each time it is declared
        id_set_add(&effects->sets[HOST_READS], points_to_object_of(node->symbol));
    if (node->kind == NODE_ASSIGN)
        points_to_places(analysis->points_to, node->first_child, &effects->sets[HOST_WRITES]);
    else if (node->kind == NODE_DECLARE)
        id_set_add(&effects->sets[HOST_WRITES], points_to_object_of(node->symbol));
    else if (node->kind == NODE_OPAQUE)
        add_flags(effects, node->flags & NODE_IS_DIRECTIVE ? EFFECT_HIDDEN : EFFECT_UNKNOWN, node);
    else if (node->kind == NODE_CALL && node->callee)
        add_user_call(analysis, node, effects);
    else if (node->kind == NODE_CALL)
        add_library_call(analysis, node, effects);
    if (node->flags & NODE_IS_SCOPE_EXIT && node->kind != NODE_DECLARE)
        add_flags(effects, EFFECT_UNKNOWN, node);
    if (!node->parent && !function_is_readable(node->function))
        add_flags(effects, EFFECT_HIDDEN, node);
}

void effects_add(struct effect_analysis *analysis, const struct node *root, const struct node *const *skipped,
                 struct effects *effects)
{
    for (const struct node *const *skip = skipped; skip && *skip; skip++) {
        if (*skip == root)
            return;
    }
    if (root->flags & NODE_IS_ERROR_PATH)
        return;
    each_child (child, root)
        effects_add(analysis, child, skipped, effects);
    effects_add_own(analysis, root, effects);
}

unsigned effect_flags(struct effect_analysis *analysis, const struct node *root)
{
    struct effects all = {0};
    effects_add(analysis, root, NULL, &all);
    effects_free(&all);
    return all.flags;
}

static size_t size_of(const struct effects *effects)
{
    size_t size = (size_t)effects->flags + effects->cuda_calls;
    for (int i = 0; i < ACCESS_SET_COUNT; i++)
        size += effects->sets[i].count;
    return size;
}

// Summaries only grow, so with recursion too they settle.
void effect_analysis_init(struct effect_analysis *analysis, const struct program *program)
{
    *analysis = (struct effect_analysis){program, points_to_solve(program),
                                         allocate(program->functions.count, sizeof(struct effects))};
    for (bool grew = true; grew;) {
        grew = false;
        array_each (function, &program->functions) {
            struct effects *summary = &analysis->summaries[(*function)->number];
            struct effects fresh = {0};
            if ((*function)->is_live)
                effects_add(analysis, (*function)->body, NULL, &fresh);
            grew = grew || size_of(&fresh) != size_of(summary);
            effects_free(summary);
            *summary = fresh;
        }
    }
}

void effect_analysis_free(struct effect_analysis *analysis)
{
    for (size_t i = 0; i < analysis->program->functions.count; i++)
        effects_free(&analysis->summaries[i]);
    free(analysis->summaries);
    points_to_free(analysis->points_to);
}

bool effects_change(struct effect_analysis *analysis, const struct effects *writer, const id_set *objects,
                    const char **name)
{
    return points_to_overlap(analysis->points_to, objects, &writer->sets[HOST_WRITES], name) ||
           points_to_overlap(analysis->points_to, objects, &writer->sets[DEVICE_WRITES], name) ||
           points_to_overlap(analysis->points_to, objects, &writer->sets[FREED], name);
}

const char *effects_explain_unknown(struct arena *arena, const struct node *unknown)
{
    const char *place = node_place(arena, unknown);
    if (!unknown->parent)
        return arena_format(arena, "`%s` could not be read (%s)", unknown->function->name,
                            unknown->function->parse_error ? unknown->function->parse_error
                                                           : unknown->function->source->problem);
    if (unknown->flags & NODE_IS_DIRECTIVE)
        return arena_format(arena, "the directive at %s may hide code or start threads", place);
    if (unknown->flags & NODE_IS_SCOPE_EXIT)
        return arena_format(arena, "a destructor that cannot be followed runs for the code at %s", place);
    if (unknown->kind == NODE_CALL && unknown->name[0] != '\0')
        return arena_format(arena, "the call of `%s` at %s cannot be followed", unknown->name, place);
    return arena_format(arena, "the code at %s cannot be followed", place);
}
