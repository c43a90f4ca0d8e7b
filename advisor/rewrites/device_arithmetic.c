#include "advisor/rewrites/device_arithmetic.h"

#include <string.h>

#define NUMBER_TYPES "bool char short int long long?long signed?char unsigned?* float double"
#define OPERATORS "[-+*/%&|^<>] [<>=!]= << >> && ||"
#define WHOLE_FUNCTIONS "abs labs llabs min max"
#define FRACTIONAL_FUNCTIONS                                                                                \
    "sqrt sqrtf cbrt cbrtf fabs fabsf fmin fminf fmax fmaxf exp expf exp2 exp2f log logf log2 log2f log10 " \
    "log10f pow powf sin sinf cos cosf tan tanf tanh tanhf floor floorf ceil ceilf copysign copysignf"

enum {
    DEEPEST_CALL = 8
};

// The kernel's name for what a statement or a download gave, or for an expression of the host's.
struct device_name {
    const void *origin;
    const char *host_text;
    const char *name;
};

struct translation {
    const struct late_work *work;
    const struct flow *flow;
    struct arena *arena;
    const struct node *statement;
    const struct node *launch;
    struct device_inputs inputs;
    struct moved_arithmetic *moved;
    ARRAY(struct device_name) names;
    struct parameter_change change; // of the parameter that is being translated
};

static const char *without_const(const char *type)
{
    return type + (starts_with(type, "const ") ? strlen("const ") : 0);
}

static bool is_number(const struct type *type)
{
    return type && type->kind <= TYPE_WIDE_NUMBER && matches_any(without_const(type->name), NUMBER_TYPES) &&
           type->bytes <= (int64_t)sizeof(double);
}

static bool is_same_type(const struct type *first, const struct type *second)
{
    return first == second || (is_number(first) && is_number(second) &&
                               same_string(without_const(first->name), without_const(second->name)));
}

struct symbol *variable_set_by(const struct node *statement)
{
    const struct node *first = statement->first_child;
    if (!first || statement->flags & (NODE_IS_MACRO | NODE_IN_MACRO))
        return NULL;
    bool declares = statement->kind == NODE_DECLARATIONS && first->kind == NODE_DECLARE && !first->next &&
                    first->first_child;
    bool assigns = statement->kind == NODE_ASSIGN && first->kind == NODE_NAME && first->next &&
                   matches_any(statement->sign, "= [-+*/%&|^]= <<= >>=");
    return (declares || assigns) && is_number(first->symbol->type) ? first->symbol : NULL;
}

struct symbol *fetched_variable(const struct fetch *fetch)
{
    const struct node *address = node_without_conversions(fetch->destination);
    const struct node *name =
        address->kind == NODE_ADDRESS ? node_without_conversions(address->first_child) : NULL;
    return name && name->kind == NODE_NAME ? name->symbol : NULL;
}

static bool are_same(const struct node *first, const struct node *second)
{
    if (!first || !second)
        return node_is_null(first) && node_is_null(second);
    if (first->flags & second->flags & NODE_IS_CONSTANT)
        return first->value == second->value;
    bool is_known = first->kind == NODE_NAME || first->kind == NODE_MEMBER || first->kind == NODE_CONVERT ||
                    first->kind == NODE_DEREFERENCE ||
                    (first->kind == NODE_BINARY && first->sign[0] != '\0') ||
                    node_calls(first, CALL_ACCESSOR);
    if (!is_known || first->kind != second->kind || first->symbol != second->symbol ||
        !is_same_type(first->type, second->type) ||
        !same_string(either(first->sign, ""), either(second->sign, "")) ||
        !same_string(either(first->name, ""), either(second->name, "")))
        return false;
    const struct node *other = second->first_child;
    each_child (operand, first) {
        if (!other || !are_same(operand, other))
            return false;
        other = other->next;
    }
    return other == NULL;
}

// As in `&sums[i]`, `sums + i` and `sums`.
static bool is_address_of(const struct node *address, const struct node *place)
{
    address = node_without_conversions(address);
    if (address->kind == NODE_ADDRESS)
        return are_same(node_without_conversions(address->first_child), place);
    if (place->kind != NODE_DEREFERENCE)
        return false;
    const struct node *base = node_without_conversions(place->first_child);
    if (address->kind == NODE_BINARY && node_has_sign(address, "+"))
        return are_same(node_without_conversions(address->first_child), base) &&
               are_same(address->first_child->next, place->first_child->next);
    return are_same(address, base) && node_is_null(place->first_child->next);
}

static bool is_name_taken(const struct translation *translation, const char *name)
{
    array_each (entry, &translation->names) {
        if (same_string(entry->name, name))
            return true;
    }
    return kernel_has_word(translation->arena, translation->launch->callee, name);
}

static const char *add_name(struct translation *translation, struct device_name entry)
{
    const char *wanted = entry.name;
    for (int attempt = 2; is_name_taken(translation, entry.name); attempt++)
        entry.name = arena_format(translation->arena, "%s_%d", wanted, attempt);
    array_push(&translation->names, entry);
    return entry.name;
}

static const char *known_name(const struct translation *translation, const void *origin,
                              const char *host_text)
{
    array_each (entry, &translation->names) {
        if (entry->origin == origin && same_string(either(entry->host_text, ""), either(host_text, "")))
            return entry->name;
    }
    return NULL;
}

// The kernel's own word for it holds in each instance of a template.
static const char *type_text(const struct translation *translation, const struct type *type)
{
    const struct function *kernel = translation->launch->callee;
    int position = translation->change.position;
    const char *own = without_const(parameter_type_text(translation->arena, kernel, position));
    bool is_own = is_same_type(kernel->parameters.items[position]->type, type) && !find_word(own, "const");
    return is_own ? own : without_const(type->name);
}

static void add_parameter(struct translation *translation, const char *declaration, const char *argument)
{
    struct parameter_change *change = &translation->change;
    const char *comma = change->parameters[0] ? ", " : "";
    change->parameters = arena_format(translation->arena, "%s%s%s", change->parameters, comma, declaration);
    change->arguments = arena_format(translation->arena, "%s%s%s", change->arguments, comma, argument);
}

static void add_line(struct translation *translation, const char *type, const char *name, const char *value)
{
    translation->moved->lines =
        arena_format(translation->arena, "%s%s %s = %s;\n", translation->moved->lines, type, name, value);
}

static bool passes_place_up(const struct node *node)
{
    return node->parent->kind == NODE_CONVERT ||
           (node->parent->kind == NODE_CHOICE && node != node->parent->first_child);
}

// The memory that an operand's value comes from. A place may be read only further up, as a side of a `?:` is.
static id_set cells_of_value(const struct flow *flow, const struct node *operand)
{
    struct effects own = {0};
    id_set cells = {0};
    const struct node *plain = node_without_conversions(operand);
    effects_add(flow, operand, NULL, &own);
    each_node (node, operand) {
        if (node->kind == NODE_NAME)
            flow_variable_memory(flow, node->symbol, &cells);
        if (node->flags & NODE_BINDS_REFERENCE && is_number(node->type))
            flow_argument_memory(flow, node, &cells);
    }
    bool is_settled = !node_is_place(operand) || (plain->kind == NODE_NAME && !plain->symbol->is_reference);
    for (const struct node *outer = operand; !is_settled && passes_place_up(outer); outer = outer->parent) {
        effects_add_own(flow, outer->parent, &own);
        if (outer->parent->flags & NODE_BINDS_REFERENCE)
            flow_argument_memory(flow, outer->parent, &cells);
    }
    id_set_add_all(&cells, &own.sets[HOST_READS]);
    effects_free(&own);
    return cells;
}

static bool is_changed_by(const struct translation *translation, const struct node *operand,
                          const struct node *statement)
{
    id_set cells = cells_of_value(translation->flow, operand);
    struct effects other = {0};
    const char *name;
    effects_add(translation->flow, statement, NULL, &other);
    bool changes = effects_change(translation->flow, &other, &cells, &name);
    effects_free(&other);
    array_free(&cells);
    return changes;
}

static bool lasts_until_launch(const struct translation *translation, const struct node *expression,
                               const struct node *from)
{
    for (; from != translation->statement->next; from = from->next) {
        if (!is_constant_within(translation->flow, expression, from) ||
            is_changed_by(translation, expression, from))
            return false;
    }
    return true;
}

static bool is_conditional(const struct node *expression, const struct node *statement)
{
    for (; expression != statement; expression = expression->parent) {
        const struct node *parent = expression->parent;
        if (expression != parent->first_child &&
            (parent->kind == NODE_CHOICE || node_has_sign(parent, "&&") || node_has_sign(parent, "||")))
            return true;
    }
    return false;
}

// The host makes any that changes the type: how a bit-field is promoted depends on its width.
static const struct node *without_idle_conversions(const struct node *expression)
{
    while (expression->kind == NODE_CONVERT && expression->first_child->start == expression->start &&
           !(expression->flags & NODE_IS_MACRO) &&
           is_same_type(expression->first_child->type, expression->type))
        expression = expression->first_child;
    return expression;
}

static const char *parameter_with_value(const struct translation *translation, const struct node *expression)
{
    const struct function *kernel = translation->launch->callee;
    for (size_t i = 0; i < kernel->parameters.count; i++) {
        const struct symbol *parameter = kernel->parameters.items[i];
        if (parameter->name[0] != '\0' && is_same_type(parameter->type, expression->type) &&
            !late_work_is_read_by(translation->work, node_child(translation->launch, (int)i)) &&
            are_same(without_idle_conversions(node_child(translation->launch, (int)i)), expression))
            return parameter->name;
    }
    return NULL;
}

static bool is_literal(const struct node *expression, const char *text)
{
    const struct node *plain = node_without_conversions(expression);
    if (text[0] == '-' && plain->kind == NODE_OTHER && plain->first_child)
        return is_literal(plain->first_child, text + 1);
    return plain->kind == NODE_OTHER && !plain->first_child && matches_any(text, "[0-9]* .[0-9]*");
}

// What does not depend on the download is still worked out by the host, and is passed to the kernel.
static const char *translate_host_value(struct translation *translation, const struct node *expression)
{
    struct arena *arena = translation->arena;
    const struct node *statement = statement_of(expression);
    const struct node *written = without_idle_conversions(expression);
    const char *text = node_text(arena, expression);
    if (is_literal(expression, text))
        return text;
    if (!is_number(written->type) || text[0] == '\0' || strchr(text, '\n') ||
        !lasts_until_launch(translation, expression, statement) ||
        (is_conditional(expression, statement) && expression_may_fault(expression)))
        return NULL;
    const char *name =
        either(parameter_with_value(translation, written), known_name(translation, written->type, text));
    if (name)
        return name;
    const struct node *plain = node_without_conversions(written);
    bool is_word = (plain->kind == NODE_NAME || plain->kind == NODE_MEMBER) &&
                   !(written->flags & NODE_IS_MACRO) && (plain->symbol->owner || plain->symbol->is_field) &&
                   plain->symbol->name[0] != '\0';
    name = add_name(translation,
                    (struct device_name){written->type, text, is_word ? plain->symbol->name : "operand"});
    add_parameter(translation, arena_format(arena, "%s %s", type_text(translation, written->type), name),
                  text);
    return name;
}

static bool is_known_function(struct translation *translation, const struct node *call, int depth);

static bool is_plain_step(struct translation *translation, const struct node *node, int depth)
{
    translation->moved->may_round |= (node->flags & NODE_IS_FRACTIONAL) != 0;
    if (node->hidden || (node->flags & NODE_IS_FRACTIONAL && !is_number(node->type)))
        return false;
    if (node->kind == NODE_NAME || node->kind == NODE_DECLARE)
        return (node->symbol->owner && is_number(node->symbol->type)) || node->flags & NODE_IS_CONSTANT;
    if (node->kind == NODE_CALL)
        return is_known_function(translation, node, depth + 1) && !(node->flags & NODE_RETURNS_REFERENCE);
    return node->kind == NODE_OTHER || node->kind == NODE_BLOCK || node->kind == NODE_IF ||
           node->kind == NODE_RETURN || node->kind == NODE_DECLARATIONS || node->kind == NODE_ASSIGN ||
           node->kind == NODE_CONVERT || node->kind == NODE_BINARY || node->kind == NODE_CHOICE;
}

// The device may be given other code than the host.
static bool may_differ_on_device(const struct sources *sources)
{
    array_each (source, &sources->list) {
        if (strstr(text_string(&(*source)->contents), "__CUDA_ARCH__"))
            return true;
    }
    return false;
}

// Clang lets the device call such a function, and nvcc does not.
static bool is_only_constexpr(struct arena *arena, const struct function *function)
{
    const char *text = node_text(arena, function->body);
    return find_word(text, "constexpr") && !find_word(text, "__device__");
}

// The C++ library's templates for mixed types are the host's alone.
static bool has_one_type(const struct node *call)
{
    each_child (argument, call) {
        bool is_exponent = same_string(call->name, "pow") && argument != call->first_child &&
                           same_string(without_const(argument->type->name), "int") &&
                           same_string(without_const(call->type->name), "double");
        if (!is_same_type(argument->type, call->type) && !is_exponent)
            return false;
    }
    return true;
}

static bool is_known_function(struct translation *translation, const struct node *call, int depth)
{
    const struct function *callee = call->callee;
    if (depth > DEEPEST_CALL || call->flags & (NODE_IS_METHOD_CALL | NODE_IS_INDIRECT | NODE_IS_CONSTRUCTION))
        return false;
    if (!callee)
        return matches_any(call->name, WHOLE_FUNCTIONS " " FRACTIONAL_FUNCTIONS) && has_one_type(call);
    if (!callee->body || !function_is_readable(callee) || !callee->may_be_on_device || callee->is_on_device ||
        may_differ_on_device(callee->source->all) || is_only_constexpr(translation->arena, callee))
        return false;
    each_node (node, callee->body) {
        if (!is_plain_step(translation, node, depth))
            return false;
    }
    return true;
}

static const char *translate(struct translation *translation, const struct node *expression);

// The node's own text, around that of its operands.
static const char *translate_operands(struct translation *translation, const struct node *node, uint32_t done)
{
    struct arena *arena = translation->arena;
    const struct source *source = node->function->source;
    const char *text = "";
    each_child (operand, node) {
        const char *own = operand->start >= done && operand->end > operand->start && operand->end <= node->end
                              ? translate(translation, operand)
                              : NULL;
        if (!own)
            return NULL;
        text = arena_format(arena, "%s%s%s", text, source_slice(arena, source, done, operand->start), own);
        done = operand->end;
    }
    text = arena_format(arena, "%s%s", text, source_slice(arena, source, done, node->end));
    return strchr(text, '\n') || strstr(text, "//") ? NULL : text;
}

// The device cannot call std::min and std::max, and has its own.
static const char *translate_call(struct translation *translation, const struct node *call)
{
    const char *text = node_text(translation->arena, call);
    if (!is_known_function(translation, call, 0))
        return NULL;
    if (!(call->flags & NODE_RETURNS_REFERENCE))
        return translate_operands(translation, call, call->start);
    bool has_twin = matches_any(text, "std::min(* std::max(*") && call->type->bytes >= (int64_t)sizeof(int);
    return has_twin ? translate_operands(translation, call, call->start + (uint32_t)strlen("std")) : NULL;
}

// The last statement, from the row on, that may have changed what is read there. Or NULL.
static struct node *origin_of(const struct translation *translation, const struct node *place)
{
    const struct node *first = translation->work->row->statements.items[0];
    for (struct node *earlier = statement_of(place); earlier != first;) {
        earlier = node_previous(earlier);
        if (is_changed_by(translation, place, earlier))
            return earlier;
    }
    return NULL;
}

static bool is_typed_download(const struct translation *translation, const struct fetch *fetch,
                              const struct type *type)
{
    const struct node *source = node_without_conversions(fetch->source);
    bool is_on_device = fetch->device_cells.count > 0;
    array_each (cell, &fetch->device_cells)
        is_on_device = is_on_device && cell_is_on_device(translation->flow->cells, *cell);
    bool fits_in_log = true;
    array_each (other, &translation->work->row->fetches)
        fits_in_log = fits_in_log && other->bytes > 0;
    return is_on_device && fits_in_log && fetch->bytes == type->bytes &&
           is_same_type(source->type->item, type) && source->start == fetch->source->start;
}

static const char *read_fetched(struct translation *translation, const struct fetch *fetch,
                                const struct node *place)
{
    struct arena *arena = translation->arena;
    const char *wrapper = translation->inputs.wrapper;
    const char *const *arguments = translation->inputs.arguments;
    const char *argument =
        arguments ? arguments[fetch - translation->work->row->fetches.items] : fetch->source_text;
    if (!is_address_of(fetch->destination, place) || !is_typed_download(translation, fetch, place->type))
        return NULL;
    const char *name = known_name(translation, fetch, NULL);
    if (!name) {
        const char *type = type_text(translation, place->type);
        const char *wanted = arena_format(arena, "%s_on_device", name_stem(fetch->destination));
        name = add_name(translation, (struct device_name){fetch, NULL, wanted});
        add_parameter(translation,
                      wrapper ? arena_format(arena, "%s<%s> %s", wrapper, type, name)
                              : arena_format(arena, "const %s *%s", type, name),
                      argument);
    }
    return wrapper ? arena_format(arena, "%s.get()", name) : arena_format(arena, "*%s", name);
}

static const char *name_of_place(struct translation *translation, const struct node *place);

static const char *repeat_statement(struct translation *translation, struct node *statement)
{
    const struct node *first = statement->first_child;
    array_push(&translation->moved->sources, statement);
    if (statement->kind == NODE_DECLARATIONS)
        return translate(translation, first->first_child);
    if (node_has_sign(statement, "="))
        return translate(translation, first->next);
    const char *old = name_of_place(translation, first);
    const char *operand = old ? translate(translation, first->next) : NULL;
    translation->moved->may_round |= ((first->flags | first->next->flags) & NODE_IS_FRACTIONAL) != 0;
    return operand ? arena_format(translation->arena, "%s %.*s %s", old, (int)strlen(statement->sign) - 1,
                                  statement->sign, as_operand(translation->arena, first->next, operand))
                   : NULL;
}

// An expression for what a place holds, which still has to be converted to its type.
static const char *value_of_place(struct translation *translation, const struct node *place)
{
    struct node *origin = origin_of(translation, place);
    array_each (fetch, &translation->work->row->fetches) {
        if (fetch->statement == origin)
            return read_fetched(translation, fetch, place);
    }
    bool is_set = origin && place->kind == NODE_NAME && variable_set_by(origin) == place->symbol;
    return is_set ? repeat_statement(translation, origin) : NULL;
}

static const char *name_of_place(struct translation *translation, const struct node *place)
{
    const struct node *origin = origin_of(translation, place);
    const char *text = node_text(translation->arena, place);
    const char *name = origin ? known_name(translation, origin, text) : NULL;
    const char *value = name ? NULL : value_of_place(translation, place);
    if (!value)
        return name;
    name = add_name(translation, (struct device_name){origin, text, name_stem(place)});
    add_line(translation, arena_format(translation->arena, "const %s", type_text(translation, place->type)),
             name, value);
    return name;
}

static bool is_read_place(const struct node *node)
{
    return node->kind == NODE_NAME || node->kind == NODE_MEMBER || node->kind == NODE_DEREFERENCE ||
           node_calls(node, CALL_ACCESSOR);
}

static bool depends_on_download(const struct translation *translation, const struct node *expression)
{
    id_set cells = cells_of_value(translation->flow, expression);
    const char *name;
    bool depends = cells_overlap(translation->flow->cells, &cells, &translation->work->cells, &name);
    array_free(&cells);
    return depends;
}

static const char *translate(struct translation *translation, const struct node *expression)
{
    if (!depends_on_download(translation, expression))
        return translate_host_value(translation, expression);
    if (!is_number(expression->type) ||
        expression->flags & (NODE_IS_MACRO | NODE_IN_MACRO | NODE_IS_VOLATILE) ||
        expression->variant != VARIANT_NONE)
        return NULL;
    if (is_read_place(expression))
        return name_of_place(translation, expression);
    bool keeps_value =
        expression->kind == NODE_CONVERT && is_same_type(expression->first_child->type, expression->type);
    each_child (operand, expression)
        translation->moved->may_round |=
            !keeps_value && (operand->flags | expression->flags) & NODE_IS_FRACTIONAL;
    if (expression->kind == NODE_CALL)
        return translate_call(translation, expression);
    bool is_known =
        expression->kind == NODE_CONVERT || expression->kind == NODE_CHOICE ||
        (expression->kind == NODE_BINARY && matches_any(expression->sign, OPERATORS)) ||
        (expression->kind == NODE_OTHER && expression->sign && matches_any(expression->sign, "[-+!~]"));
    return is_known ? translate_operands(translation, expression, expression->start) : NULL;
}

static bool translate_argument(struct translation *translation, int position)
{
    const struct function *kernel = translation->launch->callee;
    const struct symbol *parameter = kernel->parameters.items[position];
    const struct node *argument = node_child(translation->launch, position);
    const char *type = parameter_type_text(translation->arena, kernel, position);
    if (!type || !is_number(parameter->type))
        return false;
    translation->change = (struct parameter_change){position, "", ""};
    const struct node *place = argument->kind == NODE_CONVERT ? argument->first_child : argument;
    bool is_passed_on =
        is_read_place(place) && is_same_type(place->type, parameter->type) &&
        !((argument->flags | place->flags) & (NODE_IS_MACRO | NODE_IN_MACRO | NODE_IS_VOLATILE));
    const char *value = is_passed_on ? value_of_place(translation, place) : translate(translation, argument);
    if (!value)
        return false;
    add_line(translation, type, parameter->name, value);
    array_push(&translation->moved->changes, translation->change);
    return true;
}

const char *move_arithmetic(const struct late_work *work, const struct node *statement,
                            struct device_inputs inputs, struct moved_arithmetic *moved)
{
    const struct rewrite_context *context = work->row->context;
    const struct node *launch = node_without_conversions(statement);
    struct translation translation = {work, context->flow, context->arena, statement, launch, inputs, moved};
    const char *problem = check_kernel_can_change(context, launch);
    bool is_moved = !problem;
    *moved = (struct moved_arithmetic){.lines = ""};
    for (int i = 0; is_moved && i < (int)launch->argument_count; i++)
        is_moved = !late_work_is_read_by(work, node_child(launch, i)) || translate_argument(&translation, i);
    array_free(&translation.names);
    if (is_moved && moved->changes.count > 0)
        return NULL;
    return either(
        problem,
        arena_format(context->arena,
                     "the launch at %s needs the value for more than arithmetic that the device can do",
                     node_place(context->arena, launch)));
}

void moved_arithmetic_free(struct moved_arithmetic *moved)
{
    array_free(&moved->changes);
    array_free(&moved->sources);
}
