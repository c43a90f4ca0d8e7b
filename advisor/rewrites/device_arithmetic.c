#include "advisor/rewrites/device_arithmetic.h"

#include <string.h>

#include "advisor/prove/device_calls.h"
#include "advisor/prove/operands.h"

#define OPERATORS "[-+*/%&|^<>] [<>=!]= << >> && ||"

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

struct symbol *variable_set_by(const struct node *statement)
{
    const struct node *first = statement->first_child;
    if (!first || statement->flags & (NODE_IS_MACRO | NODE_IN_MACRO))
        return NULL;
    bool declares = statement->kind == NODE_DECLARATIONS && first->kind == NODE_DECLARE && !first->next &&
                    first->first_child;
    bool assigns = statement->kind == NODE_ASSIGN && first->kind == NODE_NAME && first->next &&
                   matches_any(statement->sign, "= [-+*/%&|^]= <<= >>=");
    return (declares || assigns) && type_is_device_number(first->symbol->type) ? first->symbol : NULL;
}

struct symbol *fetched_variable(const struct fetch *fetch)
{
    const struct node *address = node_without_conversions(fetch->destination);
    const struct node *name =
        address->kind == NODE_ADDRESS ? node_without_conversions(address->first_child) : NULL;
    return name && name->kind == NODE_NAME ? name->symbol : NULL;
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
    bool is_own = types_are_alike(kernel->parameters.items[position]->type, type) && !find_word(own, "const");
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
           types_are_alike(expression->first_child->type, expression->type))
        expression = expression->first_child;
    return expression;
}

static const char *parameter_with_value(const struct translation *translation, const struct node *expression)
{
    const struct function *kernel = translation->launch->callee;
    for (size_t i = 0; i < kernel->parameters.count; i++) {
        const struct symbol *parameter = kernel->parameters.items[i];
        if (parameter->name[0] != '\0' && types_are_alike(parameter->type, expression->type) &&
            !late_work_is_read_by(translation->work, node_child(translation->launch, (int)i)) &&
            operands_are_same(without_idle_conversions(node_child(translation->launch, (int)i)), expression))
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
    if (!type_is_device_number(written->type) || text[0] == '\0' || strchr(text, '\n') ||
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
    if (!device_can_make_call(translation->arena, call, &translation->moved->may_round))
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
           types_are_alike(source->type->item, type) && source->start == fetch->source->start;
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
    if (!type_is_device_number(expression->type) ||
        expression->flags & (NODE_IS_MACRO | NODE_IN_MACRO | NODE_IS_VOLATILE) ||
        expression->variant != VARIANT_NONE)
        return NULL;
    if (is_read_place(expression))
        return name_of_place(translation, expression);
    bool keeps_value =
        expression->kind == NODE_CONVERT && types_are_alike(expression->first_child->type, expression->type);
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
    if (!type || !type_is_device_number(parameter->type))
        return false;
    translation->change = (struct parameter_change){position, "", ""};
    const struct node *place = argument->kind == NODE_CONVERT ? argument->first_child : argument;
    bool is_passed_on =
        is_read_place(place) && types_are_alike(place->type, parameter->type) &&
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
