// The compiler chooses the order in which a call's arguments, or an operator's operands, are worked out. They
// are lowered from left to right, and the other orders are added afterwards.
#include "advisor/lower/lowering.h"

void operand_order_mark(struct lowering *lowering, operand_order *order)
{
    uint32_t label = new_label(lowering);
    place_label(lowering, label);
    array_push(order, label);
}

static struct instruction *instruction_of(const struct lowering *lowering, uint32_t index)
{
    return &lowering->graph->instructions.items[index];
}

static bool is_plain_access(const struct instruction *instruction)
{
    return (instruction->kind == DO_READ || instruction->kind == DO_WRITE) && !instruction->variable;
}

// Where an exception lands may have been lowered in its midst.
static bool is_active(const struct lowering *lowering, uint32_t index, uint32_t first, uint32_t end,
                      struct map *seen)
{
    for (; index > first && index < end && !map_get(seen, hash_pair(index, 0));) {
        const struct instruction *instruction = instruction_of(lowering, index);
        bool is_choice = instruction->kind == DO_BRANCH && !(instruction->effects & EFFECT_THROW);
        map_put(seen, hash_pair(index, 0), 1);
        if (instruction->kind != DO_NOTHING && instruction->kind != DO_BRANCH &&
            !is_plain_access(instruction))
            return true;
        if (is_choice && is_active(lowering, instruction->other, first, end, seen))
            return true;
        index = instruction->next;
    }
    return false;
}

// What follows `point` gets the accesses of an operand in front of it.
static void repeat_accesses(struct lowering *lowering, uint32_t point, const id_array *accesses)
{
    uint32_t resumed = lowering->last;
    uint32_t following = instruction_of(lowering, point)->next;
    lowering->last = point;
    array_each (index, accesses) {
        struct instruction copy = *instruction_of(lowering, *index);
        copy.next = NO_INSTRUCTION;
        *emit(lowering, copy.kind, copy.node) = copy;
    }
    if (point == resumed)
        return;
    jump_to(lowering, following);
    lowering->last = resumed;
}

static void add_way(struct lowering *lowering, uint32_t from, uint32_t to)
{
    uint32_t resumed = lowering->last;
    uint32_t following = instruction_of(lowering, from)->next;
    lowering->last = from;
    uint32_t other = emit_branch(lowering, NULL);
    jump_to(lowering, following);
    lowering->last = other;
    jump_to(lowering, to);
    lowering->last = resumed;
}

// Each may be passed over, and from the end there is a way back: that has all orders, and a few more.
static void allow_any_order(struct lowering *lowering, const operand_order *order, const id_array *active)
{
    uint32_t start = order->items[0];
    uint32_t end = *array_last(order);
    array_each (operand, active)
        add_way(lowering, order->items[*operand], order->items[*operand + 1]);
    place_label(lowering, new_label(lowering));
    add_way(lowering, end, start);
}

void operand_order_finish(struct lowering *lowering, operand_order *order)
{
    id_array active = {0};
    id_array accesses = {0};
    operand_order_mark(lowering, order);
    for (uint32_t i = 0; i + 1 < order->count; i++) {
        uint32_t first = order->items[i];
        uint32_t end = order->items[i + 1];
        struct map seen = {0};
        bool acts = is_active(lowering, instruction_of(lowering, first)->next, first, end, &seen);
        if (acts)
            array_push(&active, i);
        for (uint32_t index = first; !acts && index < end; index++) {
            if (is_plain_access(instruction_of(lowering, index)) && map_get(&seen, hash_pair(index, 0)))
                array_push(&accesses, index);
        }
        map_free(&seen);
    }
    if (active.count == 1) {
        repeat_accesses(lowering, order->items[0], &accesses);
        repeat_accesses(lowering, *array_last(order), &accesses);
    } else if (active.count > 1) {
        allow_any_order(lowering, order, &active);
    }
    array_free(&active);
    array_free(&accesses);
    array_free(order);
}
