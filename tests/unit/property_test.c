// Generates small programs, makes every set of the edits that the analyzer accepts, and checks by brute force
// that no schedule then changes a value that the host reads. CUADVISE_PROGRAMS sets how many; each has its
// own seed. Each is judged with its streams followed apart, and with them merged as soon as they end.
#include <stdio.h>
#include <stdlib.h>

#include "analyzer/findings/judging.h"
#include "schedules.h"
#include "testing.h"
#include "trace.h"

enum {
    DEFAULT_PROGRAMS = 6000,
    CUDA_EVENT_COUNT = 2,
    WATCHES_ANY = 1,
    WATCHES_WRITES = 2,
};

static uint64_t random_state;

static int pick(int choices)
{
    random_state = hash_pair(random_state, 1);
    return (int)(random_state % (uint64_t)choices);
}

static struct step random_step(int stream_count)
{
    static const enum step_kind kinds[] = {
        STEP_KERNEL,      STEP_KERNEL,      STEP_KERNEL,     STEP_COPY, STEP_COPY,        STEP_COPY,
        STEP_COPY,        STEP_FILL,        STEP_RECORD,     STEP_JOIN, STEP_WAIT_DEVICE, STEP_WAIT_DEVICE,
        STEP_WAIT_STREAM, STEP_WAIT_STREAM, STEP_WAIT_EVENT, STEP_READ, STEP_READ,        STEP_WRITE,
    };
    struct step step = {kinds[pick(COUNT_OF(kinds))]};
    step.stream = pick(stream_count);
    step.target = pick(CELL_COUNT);
    step.source = (step.target + 1 + pick(CELL_COUNT - 1)) % CELL_COUNT;
    if (step.kind == STEP_COPY && step.target >= FIRST_HOST_CELL)
        step.source %= FIRST_HOST_CELL;
    if (step.kind == STEP_COPY && (step.target >= FIRST_HOST_CELL || step.source >= FIRST_HOST_CELL) &&
        pick(2)) {
        step.blocks = true;
        step.stream = 0;
    }
    if (step.kind == STEP_FILL || step.kind == STEP_RECORD || step.kind == STEP_JOIN ||
        step.kind == STEP_WAIT_EVENT)
        step.target %= CUDA_EVENT_COUNT;
    if (step.kind == STEP_READ || step.kind == STEP_WRITE)
        step.target |= FIRST_HOST_CELL;
    return step;
}

// Now and then a step comes again, or a copy goes back, as in real loops.
static struct tiny_program random_program(uint64_t seed)
{
    struct tiny_program program = {0};
    random_state = seed;
    int stream_count = 1 + pick(STREAM_COUNT);
    for (int length = 6 + pick(7); program.count < length; program.count++) {
        struct step step = program.count > 0 && pick(4) == 0 ? program.steps[pick(program.count)]
                                                             : random_step(stream_count);
        if (step.kind == STEP_COPY && pick(3) == 0)
            step = (struct step){STEP_COPY, step.stream, step.source, step.target, step.blocks};
        program.steps[program.count] = step;
    }
    program.steps[program.count++] = (struct step){STEP_WAIT_DEVICE};
    program.steps[program.count++] = (struct step){STEP_READ, .target = FIRST_HOST_CELL};
    program.steps[program.count++] = (struct step){STEP_READ, .target = FIRST_HOST_CELL + 1};
    return program;
}

// The collector sees only the accesses that a guard stops.
static uint32_t trace_host_step(const struct step *step, unsigned *watches)
{
    unsigned lifted = step->kind == STEP_WRITE ? WATCHES_ANY | WATCHES_WRITES : WATCHES_ANY;
    bool faults = watches[step->target] & lifted;
    watches[step->target] &= ~lifted;
    return faults
               ? host_access((uint32_t)step->target + 1, step->kind == STEP_WRITE ? TOUCH_WRITE : TOUCH_READ)
               : NO_EVENT;
}

static uint32_t trace_step(const struct step *step, bool changes_nothing, unsigned *watches)
{
    uint32_t stream = (uint32_t)step->stream + 1;
    uint32_t target = (uint32_t)step->target + 1;
    uint32_t source = (uint32_t)step->source + 1;
    switch (step->kind) {
    case STEP_KERNEL:
        watches[step->target] |= WATCHES_ANY;
        watches[step->source] |= WATCHES_ANY;
        return launch(stream, target, source);
    case STEP_COPY:
        watches[step->target] |= WATCHES_ANY;
        watches[step->source] |= step->blocks ? 0 : WATCHES_WRITES;
        return copy(stream, target, source,
                    (step->blocks ? EVENT_BLOCKING : 0) |
                        (changes_nothing ? EVENT_CONTENT_SAME : EVENT_CONTENT_CHANGED));
    case STEP_FILL:
        return fill(stream, target);
    case STEP_RECORD:
        return add_call(OP_EVENT_RECORD, stream, target, 0);
    case STEP_JOIN:
        return add_call(OP_STREAM_JOIN, stream, target, 0);
    case STEP_WAIT_DEVICE:
        return wait_for_device();
    case STEP_WAIT_STREAM:
        return wait_for_stream(stream);
    case STEP_WAIT_EVENT:
        return add_call(OP_EVENT_WAIT, 0, target, 0);
    default:
        return trace_host_step(step, watches);
    }
}

enum staffing {
    ONE_THREAD,
    BRIEF_THREADS, // each hands over to the next, or to the first thread for a step
    STAFFING_COUNT
};

static void hand_over(uint32_t *newest_thread)
{
    *newest_thread += pick(3) == 0;
    on_thread(pick(4) == 0 ? 0 : *newest_thread);
}

// Two launches on each buffer come first, so that none looks like one whose address a kernel kept.
static void trace_program(const struct tiny_program *program, enum staffing staffing, uint32_t *events)
{
    unsigned watches[CELL_COUNT] = {0};
    bool changes_nothing[MAX_STEPS];
    uint32_t newest_thread = 0;
    run_in_order(program, changes_nothing);
    for (int i = 1; i < STREAM_COUNT; i++)
        new_stream(i == STREAM_COUNT - 1 ? STREAM_NON_BLOCKING : STREAM_BLOCKING);
    for (int i = 0; i < CUDA_EVENT_COUNT; i++)
        new_cuda_event();
    for (int i = 0; i < CELL_COUNT; i++) {
        uint32_t buffer = new_buffer(i < FIRST_HOST_CELL ? MEMORY_DEVICE : MEMORY_PINNED);
        launch(LEGACY, buffer, 0);
        launch(LEGACY, buffer, 0);
    }
    wait_for_device();
    read_clock();
    for (int i = 0; i < program->count; i++) {
        at_line((uint32_t)i + 2);
        if (staffing == BRIEF_THREADS)
            hand_over(&newest_thread);
        events[i] = trace_step(&program->steps[i], changes_nothing[i], watches);
    }
    trace_analyze();
}

static bool is_needless(const struct step *step, uint32_t event)
{
    if (step->kind == STEP_COPY || step->kind == STEP_FILL)
        return analysis_copy(&trace.analysis, event)->state == VERDICT_NEEDLESS;
    return step->kind >= STEP_WAIT_DEVICE && step->kind <= STEP_WAIT_EVENT &&
           analysis_wait(&trace.analysis, event)->state == VERDICT_NEEDLESS;
}

// A round trip's download can only go if the uploads of its bytes do.
static bool is_accepted(const struct tiny_program *program, const uint32_t *events, unsigned removed)
{
    for (int upload = 0; upload < program->count; upload++) {
        const struct copy_verdict *verdict =
            program->steps[upload].kind == STEP_COPY ? analysis_copy(&trace.analysis, events[upload]) : NULL;
        for (int download = 0; verdict && verdict->reason == REASON_ROUND_TRIP && download < upload;
             download++) {
            if (events[download] == verdict->witness && removed & 1U << download && !(removed & 1U << upload))
                return false;
        }
    }
    return true;
}

static struct tiny_program without(struct tiny_program program, const uint32_t *events, unsigned removed)
{
    for (int i = 0; i < program.count; i++) {
        if (removed & 1U << i)
            program.steps[i].kind = analysis_wait(&trace.analysis, events[i])->state > VERDICT_NEEDLESS
                                        ? STEP_MARK
                                        : STEP_NOTHING;
    }
    return program;
}

static void print_program(const struct tiny_program *program, unsigned removed)
{
    static const char *const names[] = {
        "kernel",          "copy",           "fill", "record", "join", "mark", "wait for device",
        "wait for stream", "wait for event", "read", "write"};
    for (int i = 0; i < program->count; i++) {
        const struct step *step = &program->steps[i];
        print_error("%c %s%s: stream %d, target %d, source %d\n", removed & 1U << i ? '-' : ' ',
                    step->blocks ? "blocking " : "", names[step->kind], step->stream, step->target,
                    step->source);
    }
}

static unsigned needless_steps(const struct tiny_program *program, const uint32_t *events)
{
    unsigned needless = 0;
    for (int i = 0; i < program->count; i++)
        needless |= (unsigned)is_needless(&program->steps[i], events[i]) << i;
    return needless;
}

// Returns how many sets of edits it tried.
static size_t check_edits(const struct tiny_program *program, const uint32_t *events, uint64_t outcome,
                          uint64_t seed)
{
    unsigned needless = needless_steps(program, events);
    size_t tried = 0;
    for (unsigned removed = needless; removed != 0; removed = (removed - 1) & needless) {
        struct tiny_program edited = without(*program, events, removed);
        uint64_t edited_outcome = 0;
        if (!is_accepted(program, events, removed))
            continue;
        tried++;
        if (!is_deterministic(&edited, &edited_outcome) || edited_outcome != outcome) {
            print_program(program, removed);
            fail_msg("the edits break the program of seed %llu", (unsigned long long)seed);
        }
    }
    return tried;
}

static void judge_with_merges(bool is_pressed)
{
    struct effort effort = effort_allowed(trace.recording.events.count);
    effort.followed_apart = 0;
    effort.kept_recent = 0;
    effort.steps_reserved = is_pressed ? INT64_MAX : 0;
    judge_calls(&trace.analysis, effort);
}

// On one thread, merging loses nothing until the analysis is pressed.
static size_t check_program(const struct tiny_program *program, enum staffing staffing, uint64_t outcome,
                            uint64_t seed)
{
    uint32_t events[MAX_STEPS] = {0};
    trace_program(program, staffing, events);
    size_t tried = check_edits(program, events, outcome, seed);
    unsigned checked = needless_steps(program, events);
    for (int is_pressed = 0; is_pressed <= 1; is_pressed++) {
        judge_with_merges(is_pressed);
        unsigned needless = needless_steps(program, events);
        if (staffing == ONE_THREAD && !is_pressed && needless != checked)
            fail_msg("merging changes the verdicts of seed %llu", (unsigned long long)seed);
        tried += needless != checked ? check_edits(program, events, outcome, seed) : 0;
    }
    return tried;
}

TEST(no_accepted_set_of_edits_changes_what_the_host_reads)
{
    const char *wanted = getenv("CUADVISE_PROGRAMS");
    uint64_t count = wanted ? strtoull(wanted, NULL, 10) : DEFAULT_PROGRAMS;
    size_t tried = 0;
    for (uint64_t seed = 0; seed < count; seed++) {
        struct tiny_program program = random_program(seed);
        uint64_t outcome;
        if (!is_deterministic(&program, &outcome))
            continue;
        for (enum staffing staffing = 0; staffing < STAFFING_COUNT; staffing++) {
            trace_begin(NULL);
            tried += check_program(&program, staffing, outcome, seed);
            trace_end(NULL);
        }
    }
    print_message("%zu sets of edits were tried\n", tried);
    assert_true(tried > count);
}

TEST(the_interpreter_notices_a_missing_wait)
{
    struct tiny_program program = {{{STEP_KERNEL, 1, 2, 0}, {STEP_WAIT_STREAM, 1}, {STEP_READ, 0, 2}}, 3};
    uint64_t outcome;
    assert_true(is_deterministic(&program, &outcome));
    program.steps[1].stream = 2;
    assert_false(is_deterministic(&program, &outcome));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_accepted_set_of_edits_changes_what_the_host_reads),
        cmocka_unit_test(the_interpreter_notices_a_missing_wait),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
