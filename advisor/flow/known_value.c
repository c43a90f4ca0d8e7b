#include "advisor/flow/known_value.h"

static struct known_value with_value(struct known_value known, int64_t value)
{
    known.value = value;
    known.is_exact = true;
    return known;
}

static struct known_value compare(const struct node *comparison, struct known_value known)
{
    const struct node *left = comparison->first_child;
    const struct node *constant = left->flags & NODE_IS_CONSTANT ? left : left->next;
    struct known_value other = known_value_of(constant == left ? left->next : left, known);
    if (!other.subject || !(constant->flags & NODE_IS_CONSTANT) || (!other.is_exact && constant->value != 0))
        return (struct known_value){0};
    int order = !other.is_exact    ? 1
                : constant == left ? COMPARE(constant->value, other.value)
                                   : COMPARE(other.value, constant->value);
    if (matches_any(comparison->sign, "== !="))
        return with_value(other, (order == 0) == node_has_sign(comparison, "=="));
    bool may_be_unsigned =
        constant->type->kind == TYPE_WIDE_NUMBER && (other.value < 0 || constant->value < 0);
    if (!other.is_exact || may_be_unsigned || !matches_any(comparison->sign, "< > <= >="))
        return (struct known_value){0};
    return with_value(other,
                      order == 0 ? comparison->sign[1] == '=' : (order < 0) == (comparison->sign[0] == '<'));
}

// One operand can settle && and ||. What is known holds after both.
static struct known_value combine(const struct node *logical, struct known_value known)
{
    bool settling = node_has_sign(logical, "||");
    each_child (operand, logical) {
        struct known_value value = known_value_of(operand, known);
        if (value.subject && known_value_is_true(value) == settling &&
            !node_assigns(operand->next, known.subject))
            return with_value(value, settling);
    }
    return (struct known_value){0};
}

static struct known_value convert(const struct node *conversion, struct known_value known)
{
    const int64_t fits_any_type = 127;
    struct known_value value = known_value_of(conversion->first_child, known);
    if (conversion->type->is_boolean)
        return with_value(value, known_value_is_true(value));
    bool keeps_type = same_string(conversion->type->name, conversion->first_child->type->name);
    bool is_kept = keeps_type || (value.is_exact ? value.value >= 0 && value.value <= fits_any_type
                                                 : conversion->type->bytes >= (int64_t)sizeof(int));
    return is_kept ? value : (struct known_value){0};
}

struct known_value known_value_of(const struct node *expression, struct known_value known)
{
    if (!expression || !known.subject)
        return (struct known_value){0};
    if (known.subject == expression || (expression->kind == NODE_NAME && known.subject == expression->symbol))
        return known;
    if (expression->kind == NODE_CONVERT)
        return convert(expression, known);
    if ((expression->kind == NODE_ASSIGN && node_has_sign(expression, "=")) ||
        (expression->library && same_string(expression->name, "__builtin_expect")))
        return known_value_of(expression->first_child, known);
    if (expression->kind == NODE_OTHER && node_has_sign(expression, "!")) {
        struct known_value value = known_value_of(expression->first_child, known);
        return with_value(value, !known_value_is_true(value));
    }
    if (expression->kind != NODE_BINARY)
        return (struct known_value){0};
    return matches_any(expression->sign, "&& ||") ? combine(expression, known) : compare(expression, known);
}
