// Lists of initializers. libclang shows one as it is written: without the constructors and conversions that
// make its members from its items, and perhaps without inner braces.
#include "advisor/lower/lowering.h"

enum {
    DEEPEST_MEMBER = 6
};

enum hidden_code_owner {
    NO_CODE,
    LIBRARYS_CODE,
    USERS_CODE,
};

static enum hidden_code_owner code_that_makes(struct type *type, int depth);

static enum hidden_code_owner code_that_makes_members(const struct type *type, int depth)
{
    enum hidden_code_owner owner = type->unseen_bases > 0 ? USERS_CODE : NO_CODE;
    type_array members = {0};
    array_each (field, &type->fields)
        array_push(&members, (*field)->type);
    array_each (base, &type->bases)
        array_push(&members, *base);
    array_each (member, &members) {
        enum hidden_code_owner own = code_that_makes(*member, depth + 1);
        owner = GREATER(owner, own);
    }
    array_free(&members);
    return owner;
}

// From something of another type.
static enum hidden_code_owner code_that_makes(struct type *type, int depth)
{
    type = type_element(type);
    if (type->kind != TYPE_RECORD)
        return NO_CODE;
    if (type->has_constructor || depth > DEEPEST_MEMBER)
        return USERS_CODE;
    if (type->model == CLASS_PLAIN)
        return code_that_makes_members(type, depth);
    return type->model == CLASS_CALLABLE || (type->model != CLASS_VALUE && type_brings_users_code(type))
               ? USERS_CODE
               : LIBRARYS_CODE;
}

static enum hidden_code_owner code_that_converts(const struct type *type)
{
    if (type->kind != TYPE_RECORD)
        return NO_CODE;
    if (type->model != CLASS_PLAIN)
        return type->model != CLASS_VALUE && type_brings_users_code(type) ? USERS_CODE : LIBRARYS_CODE;
    bool converts = type->is_closure || type->has_conversion || type->bases.count + type->unseen_bases > 0;
    return converts ? USERS_CODE : NO_CODE;
}

// A name in front, as in `.rows = 4`, and braces that call a constructor have no type.
static bool is_untyped(const struct node *item)
{
    return same_string(item->type->name, "void");
}

static const struct node *without_designator(const struct node *item)
{
    if (item->kind == NODE_LIST || !is_untyped(item))
        return item;
    const struct node *value = item;
    each_child (part, item)
        value = part;
    return value;
}

// The type of the member that an item makes, or NULL if the list does not show which that is.
static struct type *member_type(const struct node *list, const struct symbol *field)
{
    struct type *type = list->type;
    if (field)
        return field->type;
    if (type->kind == TYPE_ARRAY || (type_has_model(type, CLASS_INLINE) && type->item))
        return type->item;
    return type->kind == TYPE_RECORD ? NULL : type;
}

static enum hidden_code_owner code_for_item(const struct node *list, struct type *member,
                                            const struct node *value)
{
    bool is_own_type = member && value->type->kind == TYPE_RECORD && type_element(member) == value->type;
    if (is_own_type || (value->kind == NODE_LIST && !is_untyped(value)))
        return NO_CODE;
    enum hidden_code_owner making =
        member ? code_that_makes(member, 0) : code_that_makes_members(list->type, 0);
    enum hidden_code_owner converting = code_that_converts(value->type);
    return GREATER(making, converting);
}

static bool has_only_literals(const struct node *value)
{
    if (value->kind != NODE_LIST)
        return value->flags & NODE_IS_PLAIN_NUMBER || (value->kind == NODE_OTHER && !value->first_child);
    each_child (item, value) {
        if (!has_only_literals(item))
            return false;
    }
    return true;
}

static void let_item_escape(struct lowering *lowering, const struct node *value)
{
    if (value->kind == NODE_LIST && is_untyped(value)) {
        each_child (item, value)
            let_item_escape(lowering, item);
        return;
    }
    value_id place = lower_place(lowering, value);
    emit_access(lowering, DO_READ, value, place);
    constrain(lowering, LET_ESCAPE, 0, place);
    let_methods_escape(lowering, value->type, 0);
}

static void lower_unshown_making(struct lowering *lowering, const struct node *list, const struct node *value,
                                 value_id address, enum hidden_code_owner owner)
{
    let_item_escape(lowering, value);
    emit_call(
        lowering, value->parent,
        (struct call){.callee = owner == USERS_CODE ? lowering->graphs->unshown : lowering->graphs->unknown,
                      .names_no_global = !making_may_name_globals(list->type, value),
                      .object = address});
}

static void lower_item(struct lowering *lowering, const struct node *list, const struct symbol *field,
                       const struct node *value, value_id object)
{
    value_id address = field ? address_of_field(lowering, object, field) : object;
    struct type *member = member_type(list, field);
    enum hidden_code_owner owner = code_for_item(list, member, value);
    bool binds = member && member->kind == TYPE_REFERENCE;
    if (owner == USERS_CODE || (owner == LIBRARYS_CODE && !has_only_literals(value))) {
        lower_unshown_making(lowering, list, value, address, owner);
    } else if (value->flags & NODE_IS_ARRAY && node_is_place(value)) {
        constrain(lowering, STORE_POINTER, address, lower_place(lowering, value));
    } else if (!binds && node_is_place(value) && !type_is_trivial(value->type, SPECIAL_COPY)) {
        value_id original = lower_value(lowering, value);
        constrain(lowering, STORE_POINTER, address, member ? 0 : original);
        emit_special(lowering, list, value->type, SPECIAL_COPY, address, original);
    } else {
        bool lacks_braces = !member || (type_is_aggregate(member) && member != value->type);
        if (lacks_braces && node_is_place(value) && value->kind != NODE_CONVERT)
            constrain(lowering, STORE_POINTER, address,
                      lower_place(lowering, value)); // it may bind a reference
        lower_into(lowering, value, address, field ? field->type : value->type);
    }
}

void lower_list(struct lowering *lowering, const struct node *list, value_id address)
{
    struct type *type = list->type;
    size_t position = 0;
    operand_order order = {0};
    each_child (item, list) {
        const struct symbol *field = list->flags & NODE_IS_BY_FIELD ? type->fields.items[position++] : NULL;
        if (lowering->function->is_c)
            operand_order_mark(lowering, &order);
        lower_item(lowering, list, field, without_designator(item), address);
    }
    operand_order_finish(lowering, &order);
    if (list->first_child && (list->first_child->next || type->kind == TYPE_ARRAY))
        emit_unfinished_making(lowering, list, type, address);
    if (type_is_aggregate(type) && !(list->flags & NODE_IS_BY_FIELD && position == type->fields.count)) {
        constrain(lowering, STORE_POINTER, address, address_of_fixed(lowering, CELL_NOTHING));
        uint32_t given = emit_branch(lowering, NULL);
        emit_special(lowering, list, type, SPECIAL_INITIALIZE, address, 0);
        place_label(lowering, given);
    } else if (!list->first_child) {
        constrain(lowering, STORE_POINTER, address, address_of_fixed(lowering, CELL_NOTHING));
    }
}
