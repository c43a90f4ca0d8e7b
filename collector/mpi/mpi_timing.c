#include "collector/mpi/mpi_timing.h"

#include <stdlib.h>
#include <string.h>

#include "collector/mpi/mpi_library.h"
#include "collector/stacks/stack.h"
#include "launchers.h"

enum {
    LONGEST_PAUSE_IN_POLLING_NS = 10000, // a longer one is the program's work
    TESTS_IN_A_SPIN = 16,
};

static THREAD_LOCAL struct {
    uint64_t start_ns;
    uint64_t end_ns;
    struct mpi_question question;
    uint64_t repeat_count; // of that question, with no pause
} polling;

static struct spool_touch *ties_of(struct timed_call *call)
{
    return call->many_ties ? call->many_ties : call->few_ties;
}

void timed_call_add_tie(struct timed_call *call, uint64_t key, unsigned roles)
{
    if (call->tie_count == FEW_TIES && !call->many_ties) {
        call->many_ties = malloc(SPOOL_MAX_TOUCHES * sizeof *call->many_ties);
        if (call->many_ties)
            memcpy(call->many_ties, call->few_ties, sizeof call->few_ties);
    }
    if (call->tie_count < (call->many_ties ? SPOOL_MAX_TOUCHES : FEW_TIES))
        ties_of(call)[call->tie_count++] = (struct spool_touch){.address = key, .flags = roles};
}

// In a loop that only spins, a pause is no work: the system has run something else.
void timed_call_begin(struct timed_call *call, struct mpi_question question)
{
    call->start_ns = clock_now_ns();
    bool may_go_on =
        polling.end_ns != 0 && (!current_thread || current_thread->last_event_end_ns <= polling.start_ns);
    bool is_prompt = call->start_ns - polling.end_ns < LONGEST_PAUSE_IN_POLLING_NS;
    bool is_repeated = question.form && memcmp(&question, &polling.question, sizeof question) == 0;
    bool goes_on = may_go_on && (is_prompt || (is_repeated && polling.repeat_count >= TESTS_IN_A_SPIN));
    if (goes_on)
        call->start_ns = polling.start_ns;
    polling.repeat_count = goes_on && is_repeated ? polling.repeat_count + 1 : 0;
    polling.question = question;
    polling.end_ns = 0;
}

void timed_call_end(struct timed_call *call)
{
    call->end_ns = clock_now_ns();
}

void timed_call_found_nothing(struct timed_call *call)
{
    polling.start_ns = call->start_ns;
    polling.end_ns = call->end_ns;
    free(call->many_ties);
}

// CUDA's functions have the low keys.
static uint16_t name_key(struct thread_state *thread, struct mpi_entry *entry)
{
    static _Atomic uint16_t next_key = UINT16_MAX;
    if (entry->name_key == 0)
        entry->name_key = next_key--;
    struct spool_name record = {.key = entry->name_key};
    if (thread_key_is_new(thread, record.key))
        spool_append(&thread->spool, SPOOL_NAME, &record, sizeof record,
                     entry->name + (entry->name[0] == 'P'));
    return (uint16_t)record.key;
}

// For a launcher whose variables we do not know.
static void describe_rank(struct thread_state *thread)
{
    static atomic_flag is_described;
    struct mpi_group world;
    if (atomic_flag_test_and_set(&is_described) || rank_from_launcher().job_size > 0 ||
        !mpi_group_of(mpi_world(), &world) || world.size < 2 || world.size > MOST_RANKS)
        return;
    struct spool_rank record = {.number = (uint32_t)world.rank, .job_size = (uint32_t)world.size};
    spool_append(&thread->spool, SPOOL_RANK, &record, sizeof record, NULL);
}

static void write_part(struct thread_state *thread, struct timed_call *call, const struct spool_event *part,
                       unsigned kept_roles)
{
    struct spool_event *event = memcpy(thread->call, part, sizeof *part);
    size_t count = 0;
    for (size_t i = 0; i < call->tie_count; i++) {
        event->touches[count] = ties_of(call)[i];
        event->touches[count].flags &= kept_roles;
        count += event->touches[count].flags != 0;
    }
    thread_write_event(thread, event, count);
}

// An MPI that knows CUDA makes calls of its own inside this one. No event may hold another, so then the
// arrival is a moment before those, and the waiting is what comes after them.
static void write_call(struct thread_state *thread, struct timed_call *call, struct spool_event *event)
{
    uint64_t inner_end_ns = thread->last_event_end_ns;
    bool has_inner_calls = inner_end_ns > call->start_ns && inner_end_ns <= call->end_ns;
    event->start_ns = call->start_ns;
    if (has_inner_calls) {
        event->end_ns = call->start_ns;
        write_part(thread, call, event, TIE_ARRIVES);
        event->start_ns = inner_end_ns;
    }
    event->end_ns = call->end_ns;
    write_part(thread, call, event, has_inner_calls ? TIE_NEEDS | TIE_MAY_NEED : ~0U);
}

void timed_call_record(struct timed_call *call, struct mpi_entry *entry, enum operation operation)
{
    if (collector.is_in_window && !inside_collector && !thread_is_inside_cuda(current_thread)) {
        struct interruption interruption = collector_enter();
        struct thread_state *thread = thread_state_get();
        if (thread) {
            struct spool_event event = {.operation = operation, .driver_name = name_key(thread, entry)};
            event.stack_key = stack_capture(thread);
            describe_rank(thread);
            write_call(thread, call, &event);
            thread->overhead_ns += clock_now_ns() - call->end_ns;
        }
        collector_leave(interruption);
    }
    free(call->many_ties);
}
