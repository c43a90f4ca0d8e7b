#include "schedules.h"

#include "support/map.h"

struct machine {
    uint64_t cells[CELL_COUNT];
    uint64_t reads;
    unsigned done; // a bit for each step
    int next;      // the host's
};

struct search {
    const struct tiny_program *program;
    unsigned needs[MAX_STEPS]; // the steps that have to be done before each
    struct map seen;
    uint64_t outcome;
    bool has_outcome;
    bool differs;
};

static bool runs_on_gpu(const struct step *step)
{
    return step->kind <= STEP_MARK;
}

static bool streams_take_turns(int first, int second)
{
    return first == second || (first == 0 && second != 3) || (second == 0 && first != 3);
}

static unsigned last_record_before(const struct tiny_program *program, int index)
{
    for (int earlier = index - 1; earlier >= 0; earlier--) {
        if (program->steps[earlier].kind == STEP_RECORD &&
            program->steps[earlier].target == program->steps[index].target)
            return 1U << earlier;
    }
    return 0;
}

static unsigned needs_of(const struct tiny_program *program, int index)
{
    const struct step *step = &program->steps[index];
    unsigned needs =
        step->kind == STEP_JOIN || step->kind == STEP_WAIT_EVENT ? last_record_before(program, index) : 0;
    for (int i = 0; i < index; i++) {
        const struct step *earlier = &program->steps[i];
        bool is_in_a_stream = runs_on_gpu(step) || step->kind == STEP_WAIT_STREAM;
        if (runs_on_gpu(earlier) && (step->kind == STEP_WAIT_DEVICE ||
                                     (is_in_a_stream && streams_take_turns(earlier->stream, step->stream))))
            needs |= 1U << i;
    }
    return needs;
}

static void execute(struct machine *machine, const struct step *step, int index)
{
    uint64_t *cells = machine->cells;
    if (step->kind == STEP_KERNEL)
        cells[step->target] = hash_pair(hash_pair(cells[step->target], cells[step->source]), (uint64_t)index);
    else if (step->kind == STEP_COPY)
        cells[step->target] = cells[step->source];
    else if (step->kind == STEP_FILL || step->kind == STEP_WRITE)
        cells[step->target] = 100 + (uint64_t)index;
    else if (step->kind == STEP_READ)
        machine->reads = hash_pair(machine->reads, cells[step->target]);
    machine->done |= 1U << index;
}

static bool is_new(struct search *search, const struct machine *machine)
{
    uint64_t key = hash_pair(machine->reads, (uint64_t)machine->done << 8 | (uint64_t)machine->next);
    for (int i = 0; i < CELL_COUNT; i++)
        key = hash_pair(key, machine->cells[i]);
    bool was_seen = map_get(&search->seen, key);
    map_put(&search->seen, key, 1);
    return !was_seen;
}

static bool host_races(const struct search *search, const struct machine *machine)
{
    const struct step *access = &search->program->steps[machine->next];
    for (int i = 0; i < machine->next && (access->kind == STEP_READ || access->kind == STEP_WRITE); i++) {
        const struct step *work = &search->program->steps[i];
        bool conflicts =
            work->target == access->target ||
            (work->kind != STEP_FILL && work->source == access->target && access->kind == STEP_WRITE);
        if (!(machine->done & 1U << i) && work->kind <= STEP_FILL && conflicts)
            return true;
    }
    return false;
}

static void explore(struct search *search, struct machine machine);

static void try_step(struct search *search, struct machine machine, int index)
{
    if (machine.done & 1U << index || search->needs[index] & ~machine.done)
        return;
    execute(&machine, &search->program->steps[index], index);
    machine.next += index == machine.next;
    explore(search, machine);
}

static void explore(struct search *search, struct machine machine)
{
    const struct step *steps = search->program->steps;
    if (search->differs || !is_new(search, &machine))
        return;
    if (machine.next == search->program->count) {
        search->differs = search->has_outcome && search->outcome != machine.reads;
        search->outcome = machine.reads;
        search->has_outcome = true;
        return;
    }
    search->differs = host_races(search, &machine);
    for (int i = 0; i < machine.next; i++)
        try_step(search, machine, i);
    if (!runs_on_gpu(&steps[machine.next]) || steps[machine.next].blocks) {
        try_step(search, machine, machine.next);
    } else {
        machine.next++;
        explore(search, machine);
    }
}

static const struct machine fresh_machine = {.cells = {1, 2, 3, 4}};

bool is_deterministic(const struct tiny_program *program, uint64_t *outcome)
{
    struct search search = {.program = program};
    for (int i = 0; i < program->count; i++)
        search.needs[i] = needs_of(program, i);
    explore(&search, fresh_machine);
    map_free(&search.seen);
    *outcome = search.outcome;
    return !search.differs;
}

void run_in_order(const struct tiny_program *program, bool changed_nothing[MAX_STEPS])
{
    struct machine machine = fresh_machine;
    for (int i = 0; i < program->count; i++) {
        const struct step *step = &program->steps[i];
        changed_nothing[i] =
            step->kind == STEP_COPY && machine.cells[step->target] == machine.cells[step->source];
        execute(&machine, step, i);
    }
}
