// What happens to a scope's objects when it is left: at its end, by a jump, or by an exception.
#include "advisor/lower/lowering.h"

void push_cleanup(struct lowering *lowering, struct cleanup cleanup)
{
    cleanup.landing = cleanup.landing != 0 ? cleanup.landing : NO_INSTRUCTION;
    array_push(&lowering->cleanups, cleanup);
}

// The cleanup is one of those that stand. A destructor that may throw lands in the scopes around it.
void run_cleanup(struct lowering *lowering, const struct cleanup *cleanup, const struct node *cause)
{
    struct cleanup own = *cleanup;
    if (own.address == 0)
        return;
    size_t count = lowering->cleanups.count;
    lowering->cleanups.count = (size_t)(cleanup - lowering->cleanups.items);
    if (own.is_unshown || (own.declaration->kind == NODE_DECLARE && own.declaration->symbol->has_cleanup)) {
        constrain(lowering, LET_ESCAPE, 0, own.address);
        if (!own.is_unshown)
            call_cleanup_function(lowering, own.declaration, own.address);
        emit(lowering, DO_UNKNOWN, cause)->effects = EFFECTS_OF_UNSHOWN_CODE;
    }
    if (!type_is_trivial(own.type, SPECIAL_DESTROY)) {
        uint32_t skipped = own.may_be_left_out ? emit_branch(lowering, NULL) : new_label(lowering);
        emit_special(lowering, cause, own.type, SPECIAL_DESTROY, own.address, 0);
        place_label(lowering, skipped);
    }
    emit_access(lowering, DO_END, own.declaration, own.address);
    lowering->cleanups.count = count;
}

void run_cleanups(struct lowering *lowering, size_t count, const struct node *cause)
{
    for (size_t i = lowering->cleanups.count; i-- > count;)
        run_cleanup(lowering, &lowering->cleanups.items[i], cause);
}

void close_scope(struct lowering *lowering, size_t count, const struct node *cause)
{
    run_cleanups(lowering, count, cause);
    lowering->cleanups.count = count;
}

static uint32_t landing_within(struct lowering *lowering, size_t count)
{
    if (count == 0)
        return UNWIND_INSTRUCTION;
    struct cleanup *cleanup = &lowering->cleanups.items[count - 1];
    if (cleanup->landing != NO_INSTRUCTION)
        return cleanup->landing;
    uint32_t outer = landing_within(lowering, count - 1);
    uint32_t resumed = lowering->last;
    cleanup->landing = new_label(lowering);
    lowering->last = cleanup->landing;
    run_cleanup(lowering, cleanup, cleanup->scope);
    jump_to(lowering, outer);
    lowering->last = resumed;
    return cleanup->landing;
}

uint32_t current_landing(struct lowering *lowering)
{
    return landing_within(lowering, lowering->cleanups.count);
}

void emit_unfinished_making(struct lowering *lowering, const struct node *cause, struct type *type,
                            value_id object)
{
    if (type_is_trivial(type, SPECIAL_DESTROY) || !type_brings_users_code(type))
        return;
    uint32_t landing = current_landing(lowering);
    uint32_t finished = emit_branch(lowering, NULL);
    emit_special(lowering, cause, type, SPECIAL_DESTROY, object, 0);
    emit(lowering, DO_NOTHING, cause)->effects = EFFECT_THROW;
    jump_to(lowering, landing);
    place_label(lowering, finished);
}

static void end_long_jump_tests(struct lowering *lowering, uint32_t last_test)
{
    lowering->last_long_jump_test = last_test;
    lowering->graph->instructions.items[last_test].next = UNWIND_INSTRUCTION;
}

void catch_long_jumps(struct lowering *lowering)
{
    if (!lowering->graphs->has_long_jumps)
        return;
    end_long_jump_tests(lowering, new_label(lowering));
    push_cleanup(lowering,
                 (struct cleanup){lowering->function->body, .landing = lowering->last_long_jump_test});
}

void place_long_jump_target(struct lowering *lowering)
{
    uint32_t target = new_label(lowering);
    jump_to(lowering, target);
    lowering->last = lowering->last_long_jump_test;
    end_long_jump_tests(lowering, emit_branch(lowering, NULL));
    place_label(lowering, target);
}
