#include "advisor/lower/lowering.h"

static uint32_t add_instruction(struct lowering *lowering, enum instruction_kind kind,
                                const struct node *node)
{
    array_push(&lowering->graph->instructions,
               (struct instruction){kind, lowering->repetitions > 0 ? IS_REPEATED : 0, .node = node,
                                    .next = NO_INSTRUCTION, .other = NO_INSTRUCTION});
    return (uint32_t)lowering->graph->instructions.count - 1;
}

uint32_t new_label(struct lowering *lowering)
{
    return add_instruction(lowering, DO_NOTHING, NULL);
}

void jump_to(struct lowering *lowering, uint32_t label)
{
    if (lowering->last != NO_INSTRUCTION)
        lowering->graph->instructions.items[lowering->last].next = label;
    lowering->last = NO_INSTRUCTION;
}

void place_label(struct lowering *lowering, uint32_t label)
{
    jump_to(lowering, label);
    lowering->last = label;
}

struct instruction *emit(struct lowering *lowering, enum instruction_kind kind, const struct node *node)
{
    place_label(lowering, add_instruction(lowering, kind, node));
    return array_last(&lowering->graph->instructions);
}

void emit_access(struct lowering *lowering, enum instruction_kind kind, const struct node *node,
                 value_id address)
{
    if (address != 0)
        emit(lowering, kind, node)->address = address;
}

uint32_t emit_branch(struct lowering *lowering, const struct node *condition)
{
    uint32_t otherwise = new_label(lowering);
    struct instruction *branch = emit(lowering, DO_BRANCH, condition);
    branch->operand = condition;
    branch->other = otherwise;
    return otherwise;
}

void emit_possible_throw(struct lowering *lowering, const struct node *node)
{
    if (lowering->function->is_c && !lowering->graphs->has_long_jumps)
        return;
    uint32_t landing = current_landing(lowering);
    struct instruction *branch = emit(lowering, DO_BRANCH, node);
    branch->other = landing;
    branch->effects = EFFECT_THROW;
}

void emit_effect(struct lowering *lowering, const struct node *node, unsigned effects)
{
    if (effects & ~(unsigned)EFFECT_THROW)
        emit(lowering, DO_EFFECT, node)->effects = effects & ~(unsigned)EFFECT_THROW;
    if (effects & EFFECT_THROW)
        emit_possible_throw(lowering, node);
}

uint32_t begin_repetition(struct lowering *lowering)
{
    lowering->repetitions++;
    emit_branch(lowering, NULL);
    return lowering->last;
}

void end_repetition(struct lowering *lowering, uint32_t head)
{
    lowering->repetitions--;
    jump_to(lowering, head);
    place_label(lowering, lowering->graph->instructions.items[head].other);
}

value_id new_value(struct lowering *lowering)
{
    return ++lowering->graph->value_count;
}

static value_id add_source(struct lowering *lowering, struct constraint constraint)
{
    constraint.to = new_value(lowering);
    constraint.is_repeated = lowering->repetitions > 0;
    array_push(&lowering->graph->constraints, constraint);
    return constraint.to;
}

value_id derive(struct lowering *lowering, enum constraint_kind kind, value_id from)
{
    return from == 0 ? 0 : add_source(lowering, (struct constraint){kind, .from = from});
}

void constrain(struct lowering *lowering, enum constraint_kind kind, value_id to, value_id from)
{
    if (from != 0 && (to != 0 || kind == LET_ESCAPE))
        array_push(&lowering->graph->constraints, (struct constraint){kind, to, from});
}

value_id either_value(struct lowering *lowering, value_id first, value_id second)
{
    if (first == 0 || second == 0 || first == second)
        return first != 0 ? first : second;
    value_id both = derive(lowering, MOVE_POINTER, first);
    constrain(lowering, MOVE_POINTER, both, second);
    return both;
}

static value_id add_source_once(struct lowering *lowering, uint64_t key, struct constraint constraint)
{
    if (map_get(&lowering->values, key) == 0)
        map_put(&lowering->values, key, add_source(lowering, constraint));
    return map_get(&lowering->values, key);
}

value_id address_of_fixed(struct lowering *lowering, enum fixed_cell cell)
{
    return add_source_once(lowering, hash_pair(POINT_TO_FIXED, cell),
                           (struct constraint){POINT_TO_FIXED, .cell = cell});
}

value_id address_of_variable(struct lowering *lowering, const struct symbol *variable)
{
    if (variable->is_shared)
        return address_of_fixed(lowering, CELL_SHARED);
    if (variable->is_alias)
        return address_of_fixed(lowering, CELL_ANY);
    return add_source_once(lowering, hash_pair(POINT_TO_VARIABLE, variable->number),
                           (struct constraint){POINT_TO_VARIABLE, .symbol = variable});
}

value_id address_of_field(struct lowering *lowering, value_id object, const struct symbol *field)
{
    if (object == 0)
        return object;
    return add_source(lowering, (struct constraint){SELECT_FIELD, .from = object, .symbol = field});
}

value_id address_of_function(struct lowering *lowering, struct function *function)
{
    return add_source(lowering, (struct constraint){POINT_TO_FUNCTION, .function = function});
}

value_id address_of_new(struct lowering *lowering, const struct node *maker, enum memory_class memory)
{
    return add_source(lowering, (struct constraint){POINT_TO_NEW, .memory = memory, .node = maker});
}

value_id address_of_temporary(struct lowering *lowering, const struct node *node)
{
    return add_source(lowering, (struct constraint){POINT_TO_TEMPORARY, .node = node});
}

value_id address_of_neighbour(struct lowering *lowering, value_id pointer, const struct type *item)
{
    bool may_split_struct = !item || type_element(item)->kind <= TYPE_WIDE_NUMBER;
    return derive(lowering, may_split_struct ? SELECT_SHIFTED : SELECT_ITEM, pointer);
}

value_id address_of_bytes(struct lowering *lowering, value_id start, int64_t bytes)
{
    if (start == 0)
        return start;
    return add_source(lowering, (struct constraint){SELECT_BYTES, .from = start, .bytes = bytes});
}

value_id address_of_items(struct lowering *lowering, value_id object, const struct type *type)
{
    if (object == 0 || !type_leads_to_items(type))
        return object;
    if (type->model != CLASS_CONTAINER)
        return derive(lowering, LOAD_POINTER, object);
    return add_source(lowering,
                      (struct constraint){type_is_text(type) ? SELECT_TEXT : SELECT_STORAGE, .from = object,
                                          .memory = type->is_on_device ? MEMORY_OF_DEVICE : MEMORY_OF_HOST});
}
