#include "collector/hook/detours.h"

// The instructions that run before a system call whenever it runs, the nearest first. No known jump arrives
// after the start of the last.
struct approach {
    unsigned char *site;
    struct instruction steps[MOST_MOVED];
    size_t count;
};

static unsigned char *start_of(const struct approach *approach)
{
    return approach->count > 0 ? approach->steps[approach->count - 1].address : approach->site;
}

static void find_approach(const struct library_code *code, struct approach *approach)
{
    while (approach->count < MOST_MOVED && !library_code_is_target(code, start_of(approach))) {
        struct instruction step = library_code_before(code, start_of(approach));
        if (step.kind != INSTRUCTION_MOVABLE)
            return;
        approach->steps[approach->count++] = step;
    }
}

// `exit` is tried in an endless loop. It takes no memory, and has no room for a jump.
static bool is_exit_loop(const struct library_code *code, const struct approach *approach)
{
    struct instruction after = machine_decode(approach->site + machine_decode(approach->site).bytes);
    return (after.kind == INSTRUCTION_JUMP && after.target == start_of(approach)) ||
           library_code_before(code, start_of(approach)).kind == INSTRUCTION_HALT;
}

static void add_patch(struct detours *detours, unsigned char *address, unsigned bytes, unsigned char *target)
{
    detours->patches[detours->patch_count++] = (struct patch){address, target, bytes};
}

static void extend_stub(struct detours *detours, unsigned char *end, const unsigned char *place,
                        bool has_frame)
{
    stub_frames_add(&detours->frames, detours->next_stub, end, place, has_frame);
    detours->next_stub = end;
}

static void write_moved(struct detours *detours, const struct instruction *step)
{
    extend_stub(detours, machine_write_moved(detours->next_stub, step), step->address, false);
}

static void write_hook_call(struct detours *detours, const unsigned char *place, bool is_gate)
{
    unsigned char *end = machine_write_hook_call(detours->next_stub, place, is_gate);
    extend_stub(detours, detours->next_stub + FRAME_OPENING_BYTES, place, false);
    extend_stub(detours, end, place, true);
}

static void write_jump(struct detours *detours, unsigned char *target)
{
    extend_stub(detours, machine_write_patch(&(struct patch){detours->next_stub, target, JUMP_BYTES}), target,
                false);
}

// The stub does the work of the step with this index, and of all that follow it.
static unsigned char *write_stub(struct detours *detours, const struct approach *approach, size_t first)
{
    unsigned char *stub = detours->next_stub;
    for (size_t i = first + 1; i-- > 0;)
        write_moved(detours, &approach->steps[i]);
    write_hook_call(detours, approach->site, false);
    write_jump(detours, approach->site);
    return stub;
}

// Whatever may jump there, one whole instruction can be replaced.
static bool replace_long_step(struct detours *detours, const struct approach *approach)
{
    for (size_t i = 0; i < approach->count; i++) {
        const struct instruction *step = &approach->steps[i];
        if (step->bytes >= JUMP_BYTES) {
            add_patch(detours, step->address, step->bytes, write_stub(detours, approach, i));
            return true;
        }
    }
    return false;
}

static bool replace_several_steps(struct detours *detours, const struct library_code *code,
                                  const struct approach *approach)
{
    for (size_t i = 0; i < approach->count; i++) {
        unsigned bytes = (unsigned)(approach->site - approach->steps[i].address);
        if (bytes >= JUMP_BYTES && library_code_knows_all_targets(code, approach->site)) {
            add_patch(detours, approach->steps[i].address, bytes, write_stub(detours, approach, i));
            return true;
        }
    }
    return false;
}

// Compilers align code with long instructions that do nothing, and that nothing reaches after a jump.
static bool is_spare(const struct library_code *code, unsigned char *address)
{
    if (!library_code_starts_instruction(code, address) || library_code_is_target(code, address))
        return false;
    struct instruction padding = machine_decode(address);
    enum instruction_kind before = library_code_before(code, address).kind;
    return padding.kind == INSTRUCTION_PADDING && padding.bytes >= JUMP_BYTES &&
           (before == INSTRUCTION_JUMP || before == INSTRUCTION_RETURN) &&
           library_code_knows_all_targets(code, address);
}

static unsigned char *find_spare(const struct library_code *code, unsigned char *from)
{
    for (int distance = -SHORT_JUMP_REACH_BYTES; distance < SHORT_JUMP_REACH_BYTES; distance++) {
        if (is_spare(code, from + distance))
            return from + distance;
    }
    return NULL;
}

static bool hop_over_padding(struct detours *detours, struct library_code *code,
                             const struct approach *approach)
{
    for (size_t i = 0; i < approach->count; i++) {
        const struct instruction *step = &approach->steps[i];
        unsigned char *spare = step->bytes >= SHORT_JUMP_BYTES ? find_spare(code, step->address) : NULL;
        if (spare) {
            library_code_add_target(code, spare);
            add_patch(detours, step->address, step->bytes, spare);
            add_patch(detours, spare, machine_decode(spare).bytes, write_stub(detours, approach, i));
            return true;
        }
    }
    return false;
}

// The last resort, as a thread that waits in a stub has no stack that a debugger could show.
static bool move_system_call(struct detours *detours, struct library_code *code, unsigned char *site)
{
    struct instruction step = machine_decode(site);
    unsigned char *stub = detours->next_stub;
    write_hook_call(detours, site, false);
    write_moved(detours, &step);
    unsigned char *next = site + step.bytes;
    for (; next - site < JUMP_BYTES; next += step.bytes) {
        step = machine_decode(next);
        if (step.kind != INSTRUCTION_MOVABLE || library_code_is_target(code, next) ||
            !library_code_knows_all_targets(code, site))
            return false;
        write_moved(detours, &step);
    }
    library_code_add_target(code, next);
    add_patch(detours, site, (unsigned)(next - site), stub);
    write_jump(detours, next);
    return true;
}

static bool redirect_call_of_gate(struct detours *detours, const struct instruction *call)
{
    if (call->bytes < JUMP_BYTES || (call->kind != INSTRUCTION_CALL && call->kind != INSTRUCTION_JUMP))
        return false;
    detours->patches[detours->patch_count++] =
        (struct patch){call->address, detours->next_stub, call->bytes, call->kind == INSTRUCTION_CALL};
    write_hook_call(detours, call->target, true);
    write_jump(detours, call->target);
    return true;
}

static bool plan_site(struct detours *detours, struct library_code *code, unsigned char *site)
{
    struct instruction instruction = machine_decode(site);
    if (instruction.kind != INSTRUCTION_SYSTEM_CALL)
        return redirect_call_of_gate(detours, &instruction);
    struct approach approach;
    approach.site = site;
    approach.count = 0;
    find_approach(code, &approach);
    return replace_long_step(detours, &approach) || replace_several_steps(detours, code, &approach) ||
           hop_over_padding(detours, code, &approach) || is_exit_loop(code, &approach) ||
           move_system_call(detours, code, site);
}

const unsigned char *detours_plan(struct detours *detours, struct library_code *code)
{
    for (size_t i = 0; i < code->site_count; i++) {
        if (!plan_site(detours, code, code->sites[i]))
            return code->sites[i];
    }
    return NULL;
}
