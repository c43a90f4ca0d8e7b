// The making of a closure. A captured copy is taken for the variable itself.
#include "advisor/lower/lowering.h"

// It is not followed when a closure is copied or destroyed.
static void let_special_members_escape(struct lowering *lowering, struct type *type, struct map *seen)
{
    type = type_element(type);
    if (!type || type->kind != TYPE_RECORD || map_get(seen, hash_pair((uintptr_t)type, 0)))
        return;
    map_put(seen, hash_pair((uintptr_t)type, 0), 1);
    array_each (method, &type->methods) {
        if ((*method)->body && ((*method)->special == SPECIAL_COPY || (*method)->special == SPECIAL_DESTROY))
            constrain(lowering, LET_ESCAPE, 0, address_of_function(lowering, *method));
    }
    array_each (field, &type->fields)
        let_special_members_escape(lowering, (*field)->type, seen);
    const type_array *const others[] = {&type->arguments, &type->bases, &type->derived};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        array_each (other, others[i])
            let_special_members_escape(lowering, *other, seen);
    }
}

// It also copies what the lambdas inside it name.
static void read_captures(struct lowering *lowering, const struct node *lambda, const struct function *code)
{
    each_node (name, code->body) {
        if (name->kind == NODE_LAMBDA)
            read_captures(lowering, lambda, name->callee);
        if (name->kind != NODE_NAME || !name->symbol->is_captured || name->symbol->owner == code)
            continue;
        value_id address = address_of_variable(lowering, name->symbol);
        bool is_indirect =
            name->symbol->is_reference || same_string(name->symbol->name, "this"); // as in [*this]
        emit_access(lowering, DO_READ, lambda, address);
        emit_access(lowering, DO_READ, lambda, is_indirect ? derive(lowering, LOAD_POINTER, address) : 0);
        if (type_is_text(name->type) || lambda->type->model == CLASS_UNKNOWN)
            emit_access(lowering, DO_READ, lambda, derive(lowering, SELECT_REACHED, address));
        constrain(lowering, LET_ESCAPE, 0, lambda->type->model == CLASS_UNKNOWN ? address : 0);
    }
}

void lower_lambda(struct lowering *lowering, const struct node *node)
{
    struct map seen = {0};
    let_special_members_escape(lowering, node->type->model == CLASS_UNKNOWN ? node->type : NULL, &seen);
    map_free(&seen);
    each_child (capture, node) {
        value_id address = address_of_variable(lowering, capture->symbol);
        if (capture->first_child)
            lower_into(lowering, capture->first_child, address, capture->symbol->type);
        emit_access(lowering, DO_WRITE, capture, address);
        constrain(lowering, LET_ESCAPE, 0, node->type->model == CLASS_UNKNOWN ? address : 0);
    }
    if (!(node->flags & NODE_BINDS_ALL_CAPTURES))
        read_captures(lowering, node, node->callee);
}
