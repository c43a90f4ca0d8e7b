#include "solver.h"

#include "machine.h"
#include "support/arena.h"

const struct shape shapes[] = {
    {"plain", .threads = 1, .streams = 1, .arrays = 8, .step_copies = 1},
    {"streams", .threads = 1, .streams = 1000, .arrays = 1000, .step_copies = 1, .chains_streams = true},
    {"threads", .threads = 64, .streams = 64, .arrays = 512, .step_copies = 1},
    {"allocations", .threads = 1, .streams = 1, .arrays = 100000, .step_copies = 1},
    {"paths", .threads = 1, .streams = 1, .arrays = 8, .step_copies = 500},
    {"reloads", .threads = 1, .streams = 1, .arrays = 8, .step_copies = 1, .reloads = 1000},
    {"crowded", .threads = 1, .streams = 1000, .arrays = 1, .step_copies = 1, .shares_arrays = true},
    {"brief_streams", .threads = 1, .streams = 1, .arrays = 8, .step_copies = 1, .renews_streams = true},
    {"brief_threads", .threads = 1, .streams = 1, .arrays = 8, .step_copies = 1, .renews_threads = true},
    {"brief_both", .threads = 1, .streams = 1, .arrays = 8, .step_copies = 1, .renews_streams = true,
     .renews_threads = true},
    {0},
};

#define MEMORY_ADDRESS 0x7a0000000000ULL

enum {
    BUFFER_BYTES = 1 << 20,
    BUFFER_SPACING = 2 << 20,
    LAUNCHES_IN_A_SWEEP = 5,
    FIRST_STREAM = SPOOL_PER_THREAD_STREAM + 1,
    SET_UP_LINE = 2,
    RENEWAL_LINE = 13,
    RELOAD_LINE = 15,
    EARLY_LINE = 11,
    HELPER_LINE = 18,
    FIRST_STEP_LINE = 20,
    LINES_IN_A_STEP = 40,
    SLOWEST_STEP_NS = 800000,
};

// Each stream has one of each. The arrays lie after them.
enum buffer {
    HOST_TABLE,
    HOST_INPUT,
    HOST_RESULT,
    TABLE,
    STATE,
    SCRATCH,
    BUFFER_COUNT
};

struct solver {
    const struct shape *shape;
    struct machine machine;
    uint32_t lane; // which of the streams is in use, from 0
    uint32_t line;
    bool is_first_round;
    bool reads_early;
    struct launched_rank rank;
    uint64_t meeting_ns; // when the slowest rank ends this step
};

static uint64_t buffer_address(const struct solver *solver, enum buffer buffer)
{
    return MEMORY_ADDRESS + ((uint64_t)solver->lane * BUFFER_COUNT + buffer) * BUFFER_SPACING;
}

static uint64_t array_address(const struct solver *solver, uint64_t array)
{
    return MEMORY_ADDRESS + ((uint64_t)solver->shape->streams * BUFFER_COUNT + array) * BUFFER_SPACING;
}

// Each call is on a line of its own.
static void call(struct solver *solver, struct call made)
{
    made.line = solver->line++;
    made.stream = made.stream ? made.stream : FIRST_STREAM + solver->lane;
    machine_call(&solver->machine, made);
}

static void allocate_at(struct solver *solver, uint64_t address, enum memory_kind kind)
{
    call(solver, (struct call){kind == MEMORY_PINNED ? ALLOCATE_PINNED : ALLOCATE, .object = kind,
                               .touches = {{address, BUFFER_BYTES}}});
}

static void copy(struct solver *solver, enum buffer destination, enum buffer source, unsigned flags)
{
    bool is_upload = source < TABLE;
    struct call made = {
        .function = flags & EVENT_BLOCKING ? COPY : COPY_ASYNC,
        .stream = flags & EVENT_BLOCKING ? SPOOL_LEGACY_STREAM : 0,
        .flags = flags,
        .touches = {{buffer_address(solver, destination), BUFFER_BYTES, TOUCH_WRITE},
                    {buffer_address(solver, source), BUFFER_BYTES, TOUCH_READ}},
        .work = is_upload ? WORK_UPLOAD : WORK_DOWNLOAD,
        .work_ns = 25000,
    };
    made.touches[is_upload].flags |= TOUCH_WATCHED;
    call(solver, made);
}

static uint64_t pick_array(struct solver *solver)
{
    const struct shape *shape = solver->shape;
    if (shape->shares_arrays)
        return machine_random(&solver->machine, shape->arrays);
    return machine_random(&solver->machine, shape->arrays / shape->streams) * shape->streams + solver->lane;
}

// Its kernels have two pointers and three in turn.
static void sweep(struct solver *solver, int first_kernel)
{
    const unsigned pointer = TOUCH_READ | TOUCH_WRITE | TOUCH_WHOLE;
    for (int kernel = first_kernel; kernel < first_kernel + LAUNCHES_IN_A_SWEEP; kernel++) {
        struct call launch = {LAUNCH, .work = WORK_KERNEL, .work_ns = 15000};
        launch.touches[0] = (struct spool_touch){buffer_address(solver, STATE), 0, pointer};
        launch.touches[1] = (struct spool_touch){buffer_address(solver, TABLE), 0, pointer};
        if (kernel % 2 == 1) {
            launch.touches[1].address = buffer_address(solver, SCRATCH);
            launch.touches[2] = (struct spool_touch){array_address(solver, pick_array(solver)), 0, pointer};
        }
        call(solver, launch);
    }
    call(solver, (struct call){GET_ERROR});
}

static void read_on_host(struct solver *solver)
{
    uint64_t result = buffer_address(solver, HOST_RESULT);
    call(solver,
         (struct call){HOST_ACCESS, .touches = {{result, 1, TOUCH_READ},
                                                {result, BUFFER_BYTES, TOUCH_READ | TOUCH_UNCERTAIN}}});
}

static void read_result(struct solver *solver)
{
    copy(solver, HOST_RESULT, STATE, EVENT_CONTENT_CHANGED);
    call(solver, (struct call){WAIT_FOR_STREAM});
    read_on_host(solver);
}

// These have lines of their own, so that the other lines are the same in all ranks.
static void exchange_early(struct solver *solver, bool is_after_wait)
{
    if (!solver->reads_early)
        return;
    uint32_t line = solver->line;
    solver->line = EARLY_LINE + is_after_wait;
    if (is_after_wait)
        read_on_host(solver);
    else
        copy(solver, HOST_RESULT, STATE, EVENT_CONTENT_CHANGED);
    solver->line = line;
}

static void reduce(struct solver *solver, uint64_t number)
{
    uint64_t *now_ns = &solver->machine.threads.items[0].now_ns;
    solver->meeting_ns += SLOWEST_STEP_NS;
    if (solver->rank.number + 1 == solver->rank.job_size)
        *now_ns = GREATER(*now_ns, solver->meeting_ns);
    call(solver, (struct call){ALL_REDUCE, .touches = {{number + 1, 0, TIE_ARRIVES | TIE_NEEDS}},
                               .others_ns = solver->meeting_ns});
}

static void step(struct solver *solver)
{
    bool is_chained = solver->shape->chains_streams;
    unsigned table_content = solver->is_first_round ? EVENT_CONTENT_CHANGED : EVENT_CONTENT_SAME;
    allocate_at(solver, buffer_address(solver, SCRATCH), MEMORY_DEVICE);
    copy(solver, TABLE, HOST_TABLE, table_content | (is_chained ? EVENT_BLOCKING : 0));
    if (is_chained)
        call(solver, (struct call){JOIN_EVENT, .object = GREATER(solver->lane, 1)});
    copy(solver, STATE, HOST_INPUT, EVENT_CONTENT_CHANGED);
    sweep(solver, 0);
    exchange_early(solver, false);
    call(solver, (struct call){is_chained ? WAIT_FOR_DEVICE : WAIT_FOR_STREAM, .helper_line = HELPER_LINE});
    exchange_early(solver, true);
    machine_compute(&solver->machine, 60000);
    sweep(solver, LAUNCHES_IN_A_SWEEP);
    call(solver, (struct call){RECORD_EVENT, .object = solver->lane + 1});
    read_result(solver);
    call(solver, (struct call){FREE, .touches = {{buffer_address(solver, SCRATCH)}}});
}

static void set_up(struct solver *solver)
{
    solver->line = SET_UP_LINE;
    call(solver, (struct call){CREATE_CONTEXT});
    call(solver, (struct call){LOAD_MODULE});
    uint32_t loop_line = solver->line;
    for (uint32_t lane = 0; lane < solver->shape->streams; lane++) {
        solver->lane = lane;
        solver->line = loop_line;
        call(solver, (struct call){CREATE_STREAM});
        call(solver, (struct call){CREATE_EVENT, .object = lane + 1});
        for (enum buffer buffer = 0; buffer < SCRATCH; buffer++)
            allocate_at(solver, buffer_address(solver, buffer),
                        buffer < TABLE ? MEMORY_PINNED : MEMORY_DEVICE);
    }
    loop_line = solver->line;
    for (uint32_t array = 0; array < solver->shape->arrays; array++) {
        solver->line = loop_line;
        allocate_at(solver, array_address(solver, array), MEMORY_DEVICE);
    }
    machine_join_threads(&solver->machine);
}

static void reload_if_due(struct solver *solver)
{
    if (solver->machine.calls * solver->shape->reloads / 1000000 < solver->machine.listings)
        return;
    solver->line = RELOAD_LINE;
    call(solver, (struct call){UNLOAD_MODULE});
    machine_list_libraries(&solver->machine);
    call(solver, (struct call){LOAD_MODULE});
}

// A spool has a file for each thread, so past a million calls a thread takes several steps.
static void renew(struct solver *solver, uint64_t number, uint64_t calls)
{
    solver->line = RENEWAL_LINE;
    if (solver->shape->renews_streams)
        call(solver, (struct call){DESTROY_STREAM});
    if (solver->shape->renews_threads && number % GREATER(calls / 1000000, 1) == 0)
        machine_replace_thread(&solver->machine);
    if (solver->shape->renews_streams)
        call(solver, (struct call){CREATE_STREAM});
}

// A few copies of the step are hot, as in a real program: every other step is one of the first four.
static uint32_t step_line(const struct shape *shape, uint64_t number)
{
    const uint32_t hot_copies = 4;
    uint64_t copies = number % 2 == 0 ? shape->step_copies : LESSER(shape->step_copies, hot_copies);
    return (uint32_t)(FIRST_STEP_LINE + number / 2 % copies * LINES_IN_A_STEP);
}

static uint64_t run_steps(struct solver *solver, uint64_t calls)
{
    const struct shape *shape = solver->shape;
    set_up(solver);
    solver->meeting_ns = solver->machine.threads.items[0].now_ns;
    for (uint64_t number = 0; solver->machine.calls < calls; number++) {
        solver->lane = (uint32_t)(number % shape->streams);
        solver->machine.thread = solver->lane % shape->threads;
        solver->is_first_round = number < shape->streams;
        renew(solver, number, calls);
        reload_if_due(solver);
        solver->line = step_line(shape, number);
        step(solver);
        calls += solver->reads_early; // so that all ranks make as many steps
        if (solver->rank.job_size > 0)
            reduce(solver, number);
    }
    machine_join_threads(&solver->machine);
    solver->line = 1;
    call(solver, (struct call){EXIT});
    machine_stop(&solver->machine);
    return solver->machine.calls;
}

uint64_t solver_run(const struct shape *shape, uint64_t calls, const char *folder)
{
    struct arena arena = {0};
    struct solver solver = {shape};
    machine_start(&solver.machine, folder, arena_format(&arena, "%s/solver.py", folder), shape->threads);
    calls = run_steps(&solver, calls);
    arena_free(&arena);
    return calls;
}

uint64_t solver_run_rank(struct launched_rank rank, bool reads_early, uint64_t calls, const char *folder,
                         const char *source_path)
{
    struct solver solver = {shapes, .reads_early = reads_early, .rank = rank};
    machine_start(&solver.machine, folder, source_path, 1);
    machine_make_rank(&solver.machine, rank);
    return run_steps(&solver, calls);
}
