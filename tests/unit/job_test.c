// Jobs whose ranks wait for each other in MPI calls. Each rank is recorded by itself, on a clock of its own.
#include "analyzer/findings/analyze.h"
#include "analyzer/findings/spread.h"
#include "analyzer/questions/overview.h"
#include "store/import_nccl.h"
#include "store/merge.h"
#include "testing.h"
#include "trace.h"

enum {
    ROUNDS = 200,
    CALL_NS = 10 * MICROSECOND, // an MPI call's own time
    PERIOD_NS = 5 * MILLISECOND + CALL_NS,
    WASTE_LINE = 11,
    WORK_LINE = 20,
};

enum exchange {
    COLLECTIVE,
    SEND_AND_RECEIVE, // with the other of two ranks
    SENDS,
    RECEIVES,
    UNKNOWN_CALL,
};

// Its round is a kernel of 1 ms, a needless wait if it has waste, host work, and the exchange. The slowest
// rank comes to that after 5 ms.
struct rank_plan {
    uint32_t number;
    bool has_waste;
    int64_t host_work_ns;
    enum exchange exchange;
    int64_t clock_error_ns;
    int64_t drift_one_in; // or 0
};

static struct recording whole;
static struct analysis analysis;

static uint64_t message_key(uint64_t round, uint32_t sender)
{
    return 2 * round + sender + 1;
}

static void add_tie(uint64_t key, unsigned roles)
{
    array_push(&trace.recording.ties, (struct tie){key, (uint32_t)trace.recording.events.count - 1, roles});
}

static void call_mpi_until(uint64_t end_ns)
{
    event_at(add_call(OP_MPI_CALL, 0, 0, 0))->duration_ns = end_ns - trace.now_ns;
    trace.now_ns = end_ns;
}

static void exchange(struct rank_plan plan, uint64_t round)
{
    at_line(WORK_LINE);
    call_mpi_until((round + 1) * PERIOD_NS);
    if (plan.exchange == COLLECTIVE)
        add_tie(round + 1, TIE_ARRIVES | TIE_NEEDS);
    if (plan.exchange == SEND_AND_RECEIVE || plan.exchange == SENDS)
        add_tie(message_key(round, plan.number), TIE_ARRIVES);
    if (plan.exchange == SEND_AND_RECEIVE || plan.exchange == RECEIVES)
        add_tie(message_key(round, !plan.number), TIE_NEEDS);
    if (plan.exchange == UNKNOWN_CALL)
        add_tie(0, TIE_NEEDS);
}

static uint64_t on_own_clock(struct rank_plan plan, uint64_t time_ns)
{
    return time_ns + plan.clock_error_ns + (plan.drift_one_in ? time_ns / plan.drift_one_in : 0);
}

// The context stands at 0, so the merge cannot see the error.
static void distort_clock(struct rank_plan plan)
{
    for (size_t i = 1; i < trace.recording.events.count; i++) {
        struct event *event = event_at((uint32_t)i);
        event->duration_ns = on_own_clock(plan, event_end_ns(event)) - on_own_clock(plan, event->start_ns);
        event->start_ns = on_own_clock(plan, event->start_ns);
    }
    array_each (work, &trace.recording.works)
        work->start_ns = on_own_clock(plan, work->start_ns);
    trace.now_ns = on_own_clock(plan, trace.now_ns);
}

static struct recording take_recording(uint32_t number, uint32_t job_size)
{
    array_push(&trace.recording.ranks, (struct rank){0, number, job_size});
    import_nccl_ties(&trace.recording, 0, 0);
    trace_analyze();
    struct recording recording = trace.recording;
    trace.recording = (struct recording){0};
    trace_end(NULL);
    return recording;
}

static struct recording record_rank(struct rank_plan plan, uint32_t job_size)
{
    trace_begin(NULL);
    for (uint64_t round = 0; round < ROUNDS; round++) {
        at_line(WASTE_LINE - 1);
        launch(LEGACY, 0, 0);
        at_line(WASTE_LINE);
        if (plan.has_waste)
            wait_for_device();
        host_works(plan.host_work_ns);
        exchange(plan, round);
    }
    at_line(WORK_LINE + 1);
    wait_for_device();
    distort_clock(plan);
    return take_recording(plan.number, job_size);
}

static void analyze_parts(struct recording *parts, size_t count)
{
    struct error error;
    assert_true(recordings_merge(&whole, parts, count, &error));
    analysis_run(&analysis, &whole);
}

static void analyze_pair(struct rank_plan first, struct rank_plan second)
{
    second.number = 1;
    analyze_parts((struct recording[]){record_rank(first, 2), record_rank(second, 2)}, 2);
}

static int end_analysis(void **state)
{
    (void)state;
    analysis_free(&analysis);
    recording_free(&whole);
    return 0;
}

static void assert_about(int64_t time_ns, int64_t expected_ns)
{
    int64_t slack_ns = 3 * MILLISECOND;
    assert_in_range(time_ns, GREATER(expected_ns - slack_ns, 0), expected_ns + slack_ns);
}

static int64_t saving_ns(void)
{
    array_each (finding, &analysis.findings) {
        assert_int_equal(finding->most_saving_ns, finding->saving_ns);
        if (same_string(finding->detector->kind, "sync.unnecessary"))
            return finding->saving_ns;
    }
    return 0;
}

static bool is_omitted(const char *cause)
{
    array_each (omission, &analysis.omissions) {
        if (same_string(omission->cause, cause))
            return true;
    }
    return false;
}

static struct rank_plan slow_with_waste(enum exchange exchange)
{
    return (struct rank_plan){.has_waste = true, .host_work_ns = 4 * MILLISECOND, .exchange = exchange};
}

static struct rank_plan working_for(int64_t work_ns, enum exchange exchange)
{
    return (struct rank_plan){.host_work_ns = work_ns, .exchange = exchange};
}

TEST(a_fix_in_a_rank_that_waits_saves_nothing)
{
    struct rank_plan quick = {.has_waste = true, .host_work_ns = MILLISECOND};
    analyze_pair(quick, working_for(5 * MILLISECOND, COLLECTIVE));
    assert_about(analysis.run_ns, (int64_t)ROUNDS * PERIOD_NS);
    assert_int_equal(saving_ns(), 0);
}

TEST(a_fix_in_the_slowest_rank_saves_the_job_all_of_it)
{
    analyze_pair(working_for(2 * MILLISECOND, COLLECTIVE), slow_with_waste(COLLECTIVE));
    assert_about(saving_ns(), (int64_t)ROUNDS * MILLISECOND);
}

TEST(a_saving_ends_where_another_rank_becomes_the_slowest)
{
    analyze_pair(working_for(4750 * MICROSECOND, SEND_AND_RECEIVE), slow_with_waste(SEND_AND_RECEIVE));
    assert_about(saving_ns(), (int64_t)ROUNDS * 250 * MICROSECOND);
}

TEST(clocks_may_differ_and_drift)
{
    const enum exchange pairs[][2] = {
        {COLLECTIVE, COLLECTIVE}, {SEND_AND_RECEIVE, SEND_AND_RECEIVE}, {RECEIVES, SENDS}};
    for (size_t i = 0; i < 4 * COUNT_OF(pairs); i++) {
        struct rank_plan plans[] = {working_for(2 * MILLISECOND, pairs[i / 4][0]),
                                    slow_with_waste(pairs[i / 4][1])};
        plans[i % 2].clock_error_ns = 40 * MILLISECOND;
        plans[i % 2].drift_one_in = 20000;
        bool is_swapped = i / 2 % 2;
        analyze_pair(plans[is_swapped], plans[!is_swapped]);
        assert_about(saving_ns(), (int64_t)ROUNDS * MILLISECOND);
        if (i + 1 < 4 * COUNT_OF(pairs))
            end_analysis(NULL);
    }
}

TEST(the_critical_path_and_the_imbalance_name_the_slow_rank)
{
    analyze_pair(working_for(MILLISECOND, COLLECTIVE), slow_with_waste(COLLECTIVE));
    struct overview overview = overview_make(&analysis);
    assert_int_equal(overview.critical_rank.rank, 1);
    assert_about(overview.critical_rank.time_ns, analysis.run_ns);
    assert_int_equal(overview.critical_rank.longest.activity, ACTIVITY_HOST);
    assert_about(overview.critical_rank.longest.time_ns, (int64_t)ROUNDS * 4 * MILLISECOND);
    struct spread load = spread_of_load(&analysis);
    assert_int_equal(load.most.rank, 1);
    assert_about(load.most.time_ns - load.mean_ns, (int64_t)ROUNDS * 2 * MILLISECOND);
}

// A second thread is in one MPI call all the time, as one that listens for a message to stop.
static struct recording record_with_listener(struct rank_plan plan)
{
    trace_begin(NULL);
    on_thread(1);
    event_at(add_call(OP_MPI_CALL, 0, 0, 0))->duration_ns = (uint64_t)ROUNDS * PERIOD_NS - trace.now_ns;
    add_tie(0, TIE_NEEDS);
    on_thread(0);
    for (uint64_t round = 0; round < ROUNDS; round++) {
        launch(LEGACY, 0, 0);
        host_works(plan.host_work_ns);
        exchange(plan, round);
    }
    return take_recording(plan.number, 2);
}

TEST(a_thread_that_only_listens_does_not_hide_the_work_of_its_rank)
{
    struct rank_plan slow = {.number = 1, .host_work_ns = 4 * MILLISECOND};
    analyze_parts((struct recording[]){record_with_listener(working_for(MILLISECOND, COLLECTIVE)),
                                       record_with_listener(slow)},
                  2);
    struct spread load = spread_of_load(&analysis);
    assert_int_equal(load.most.rank, 1);
    assert_about(load.most.time_ns - load.least.time_ns, (int64_t)ROUNDS * 3 * MILLISECOND);
}

TEST(two_jobs_in_one_recording_do_not_wait_for_each_other)
{
    struct rank_plan slow = slow_with_waste(COLLECTIVE);
    slow.number = 1;
    struct rank_plan quick = working_for(MILLISECOND, COLLECTIVE);
    struct recording parts[] = {record_rank(quick, 2), record_rank(slow, 2), record_rank(quick, 2),
                                record_rank(slow, 2)};
    analyze_parts(parts, COUNT_OF(parts));
    const struct job_member *members = analysis.timing.meetings.members;
    assert_int_equal(members[0].job, members[1].job);
    assert_int_equal(members[2].job, members[3].job);
    assert_int_not_equal(members[0].job, members[2].job);
    assert_about(saving_ns(), (int64_t)ROUNDS * MILLISECOND);
}

// Rank 0 gets its messages from a rank that is not there, and is as slow as rank 1.
TEST(waiting_for_an_absent_rank_does_not_hide_the_saving)
{
    struct rank_plan slow = slow_with_waste(SENDS);
    slow.number = 2;
    analyze_parts(
        (struct recording[]){record_rank(working_for(MILLISECOND, UNKNOWN_CALL), 3), record_rank(slow, 3)},
        2);
    assert_about(saving_ns(), (int64_t)ROUNDS * MILLISECOND);
    assert_true(is_omitted("missing_ranks"));
}

TEST(calls_that_wait_for_something_unknown_are_named)
{
    analyze_pair(working_for(MILLISECOND, UNKNOWN_CALL), slow_with_waste(UNKNOWN_CALL));
    assert_true(is_omitted("untied_calls"));
}

// The host waits for NCCL's kernel, which ends once the slowest rank's has begun.
static struct recording record_with_nccl(struct rank_plan plan, const char *kernel)
{
    trace_begin(NULL);
    for (uint64_t round = 0; round < ROUNDS; round++) {
        at_line(WASTE_LINE - 1);
        trace.work_ns = MILLISECOND;
        launch(LEGACY, 0, 0);
        at_line(WASTE_LINE);
        if (plan.has_waste)
            wait_for_device();
        host_works(plan.host_work_ns);
        at_line(WORK_LINE);
        trace.work_ns = (round + 1) * PERIOD_NS - trace.now_ns;
        launch(LEGACY, 0, 0);
        array_last(&trace.recording.works)->name = intern_name(&trace.interner, kernel);
        wait_for_device();
        read_clock();
    }
    distort_clock(plan);
    return take_recording(plan.number, 2);
}

static void analyze_with_nccl(struct rank_plan first, struct rank_plan second, const char *kernel)
{
    second.number = 1;
    second.clock_error_ns = 40 * MILLISECOND;
    analyze_parts((struct recording[]){record_with_nccl(first, kernel), record_with_nccl(second, kernel)}, 2);
}

TEST(nccl_joins_the_ranks_on_the_gpu)
{
    const char *kernel = "ncclDevKernel_AllReduce_Sum_f32_RING_LL";
    analyze_with_nccl(working_for(2 * MILLISECOND, COLLECTIVE), slow_with_waste(COLLECTIVE), kernel);
    assert_about(saving_ns(), (int64_t)ROUNDS * MILLISECOND);
    struct overview overview = overview_make(&analysis);
    assert_int_equal(overview.critical_rank.rank, 1);
    assert_about(overview.critical_rank.time_ns, analysis.run_ns);
    end_analysis(NULL);

    struct rank_plan quick = {.has_waste = true, .host_work_ns = MILLISECOND};
    analyze_with_nccl(quick, working_for(5 * MILLISECOND, COLLECTIVE), kernel);
    assert_int_equal(saving_ns(), 0);
}

TEST(sends_of_nccl_are_not_matched)
{
    analyze_with_nccl(working_for(2 * MILLISECOND, COLLECTIVE), slow_with_waste(COLLECTIVE),
                      "ncclDevKernel_SendRecv");
    assert_true(is_omitted("untied_calls"));
}

// Each seems to receive what the other sends only afterwards.
static struct recording record_circle(uint32_t number)
{
    trace_begin(NULL);
    launch(LEGACY, 0, 0);
    call_mpi_until(MILLISECOND);
    add_tie(message_key(0, !number), TIE_NEEDS);
    call_mpi_until(2 * MILLISECOND);
    add_tie(message_key(0, number), TIE_ARRIVES);
    return take_recording(number, 2);
}

TEST(a_circle_of_ties_is_broken)
{
    analyze_parts((struct recording[]){record_circle(0), record_circle(1)}, 2);
    assert_int_equal(analysis.timing.job.loose_count, 1);
    assert_int_equal(analysis.run_ns, 2 * MILLISECOND);
}

// Kernels of 1 ms, each after a wait of 2 ms for its turn. Only the last of a round's waits is needed.
static struct recording record_taking_turns(uint32_t number, bool has_host_function)
{
    trace_begin(NULL);
    for (uint64_t round = 0; round < ROUNDS; round++) {
        for (uint32_t line = WASTE_LINE; line < WASTE_LINE + 3; line++) {
            at_line(WASTE_LINE - 1);
            if (has_host_function)
                add_call(OP_HOST_FUNCTION, LEGACY, 0, 0);
            trace.stream_ends_ns[LEGACY] = trace.now_ns + 2 * (uint64_t)MILLISECOND;
            launch(LEGACY, 0, 0);
            at_line(line);
            wait_for_device();
        }
        at_line(WORK_LINE);
        read_clock();
        call_mpi_until(trace.now_ns);
        add_tie(round + 1, TIE_ARRIVES | TIE_NEEDS);
    }
    return take_recording(number, 2);
}

static int64_t time_of_limit(enum run_limit limit)
{
    struct overview overview = overview_make(&analysis);
    const struct limit_share *share = overview.shares;
    while (share->limit != limit)
        share++;
    return share->time_ns;
}

TEST(a_removed_wait_saves_a_turn_on_a_shared_gpu)
{
    analyze_parts((struct recording[]){record_taking_turns(0, false), record_taking_turns(1, false)}, 2);
    assert_about(analysis.run_ns, ROUNDS * 9LL * MILLISECOND);
    assert_about(time_of_limit(LIMIT_SHARED_GPU), ROUNDS * 6LL * MILLISECOND);
    assert_about(time_of_limit(LIMIT_GPU_WORK), ROUNDS * 3LL * MILLISECOND);
    change_list changes = {0};
    array_each (finding, &analysis.findings)
        change_list_append(&changes, &finding->changes);
    assert_about(replay(&whole, &analysis.timing, &changes), ROUNDS * 5LL * MILLISECOND);
    array_free(&changes);
}

TEST(work_behind_a_host_function_waits_for_no_turn)
{
    analyze_parts((struct recording[]){record_taking_turns(0, true), record_taking_turns(1, true)}, 2);
    assert_int_equal(time_of_limit(LIMIT_SHARED_GPU), 0);
}

#define JOB_TEST(name) cmocka_unit_test_teardown(name, end_analysis)

int main(void)
{
    const struct CMUnitTest tests[] = {
        JOB_TEST(a_fix_in_a_rank_that_waits_saves_nothing),
        JOB_TEST(a_fix_in_the_slowest_rank_saves_the_job_all_of_it),
        JOB_TEST(a_saving_ends_where_another_rank_becomes_the_slowest),
        JOB_TEST(clocks_may_differ_and_drift),
        JOB_TEST(the_critical_path_and_the_imbalance_name_the_slow_rank),
        JOB_TEST(a_thread_that_only_listens_does_not_hide_the_work_of_its_rank),
        JOB_TEST(two_jobs_in_one_recording_do_not_wait_for_each_other),
        JOB_TEST(waiting_for_an_absent_rank_does_not_hide_the_saving),
        JOB_TEST(calls_that_wait_for_something_unknown_are_named),
        JOB_TEST(nccl_joins_the_ranks_on_the_gpu),
        JOB_TEST(sends_of_nccl_are_not_matched),
        JOB_TEST(a_removed_wait_saves_a_turn_on_a_shared_gpu),
        JOB_TEST(work_behind_a_host_function_waits_for_no_turn),
        JOB_TEST(a_circle_of_ties_is_broken),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
