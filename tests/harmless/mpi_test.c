// Jobs of two ranks. MPI_SUFFIX chooses among Debian's implementations, as ".mpich" does.
#include "harness.h"

#define MPIRUN                                                                                       \
    "OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1 " \
    "mpirun$MPI_SUFFIX -n 2 "
#define FLAGS "-g -D_GNU_SOURCE -I \"$CUDA_HEADERS\" "
#define DRIVER " ${STANDIN:--L\"$CUDA_HEADERS/../lib/stubs\" -lcuda}"
#define ANALYZE_RANKS CUADVISE "analyze --all cuadvise.0.db cuadvise.1.db"

static void build_scenarios(void)
{
    need("command -v mpicc$MPI_SUFFIX");
    expect_status(
        0, "mpicc$MPI_SUFFIX " FLAGS
           "\"$SOURCES/with_mpi.c\" \"$SOURCES/main.c\" \"$SOURCES/scenario.c\" -o with_mpi -pthread" DRIVER);
}

// Of other threads, before the call's end.
static size_t count_arrivals(const struct recording *recording, uint64_t key, const struct event *call)
{
    size_t count = 0;
    array_each (tie, &recording->ties) {
        const struct event *other = &recording->events.items[tie->event];
        count += tie->key == key && tie->roles & TIE_ARRIVES && other->thread != call->thread &&
                 other->start_ns <= call->start_ns + call->duration_ns;
    }
    return count;
}

// In cuadvise.db, each call that needs the other rank has exactly one call of that to wait for. Returns how
// many needs there are.
static size_t assert_ties_match(void)
{
    const struct recording *recording = recorded();
    size_t count = 0;
    array_each (tie, &recording->ties) {
        if (!(tie->roles & TIE_NEEDS))
            continue;
        assert_int_equal(count_arrivals(recording, tie->key, &recording->events.items[tie->event]), 1);
        count++;
    }
    return count;
}

static const char *record_and_check(const char *scenario)
{
    const char *output = expect_status(0, RECORD "env " MPIRUN "./with_mpi %s", scenario);
    assert_stated("with_mpi.c", scenario);
    return output;
}

TEST(ranks_are_recorded_together_or_apart)
{
    build_scenarios();
    expect_status(0, MPIRUN RECORD "./with_mpi exchanges");
    assert_contains(expect_status(0, ANALYZE_RANKS), "needed in 8: MPI sends or receives");
    assert_contains(expect_status(0, CUADVISE "profile -i 'cuadvise.?.db'"), "16  cuLaunchKernel");
    record_and_check("exchanges");
    assert_int_equal(count_events(recorded(), OP_LAUNCH), 16);
}

TEST(ranks_that_are_missing_or_cut_short_are_named)
{
    build_scenarios();
    expect_status(0, MPIRUN RECORD "./with_mpi exchanges");
    assert_contains(expect_status(0, CUADVISE "analyze cuadvise.0.db"),
                    "of a job of 2, the recording lacks rank 1,");
    expect_status(2, CUADVISE "analyze --fail-on launch cuadvise.1.db");
    expect_status(0, CUADVISE "analyze --fail-on launch cuadvise.0.db cuadvise.1.db");
    expect_status(0, MPIRUN "sh -c '" RECORD "./with_mpi one_is_killed; true'");
    assert_contains(expect_status(0, ANALYZE_RANKS), "cut short in rank 1");
}

TEST(only_waits_for_what_mpi_uses_are_needed)
{
    build_scenarios();
    record_and_check("requests");
    assert_in_range(assert_ties_match(), 8, 16);
    record_and_check("persistent_requests");
    assert_in_range(assert_ties_match(), 8, 16);
    record_and_check("collectives");
    assert_int_equal(assert_ties_match(), 4 * 5);
    record_and_check("strided_type");
    assert_null(strstr(record_and_check("freed_sends"), "not watched"));
    need("test -n \"$STANDIN\"");
    record_and_check("from_the_device");
}

// Five sends, their receives, a probe and the broadcast.
TEST(messages_are_matched_however_they_are_received)
{
    build_scenarios();
    expect_status(0, RECORD "env " MPIRUN "./with_mpi ways_to_receive");
    assert_int_equal(assert_ties_match(), 12);
    expect_status(0, RECORD "env " MPIRUN "./with_mpi cancelled_receives");
    assert_int_equal(assert_ties_match(), 4 * 4);
    expect_status(0, RECORD "env " MPIRUN "./with_mpi communicators_with_the_same_members");
    assert_int_equal(assert_ties_match(), 10 * 4);
}

// In cuadvise.db: the needs of the calls of this function that took so long.
static size_t count_needs(const char *function, uint64_t least_ns)
{
    const struct recording *recording = recorded();
    size_t count = 0;
    array_each (tie, &recording->ties) {
        const struct event *call = &recording->events.items[tie->event];
        count += tie->roles & TIE_NEEDS && call->duration_ns >= least_ns &&
                 strcmp(recording->names.items[call->name], function) == 0;
    }
    return count;
}

TEST(no_waiting_goes_unseen)
{
    const uint64_t pause_ns = 100000000;
    build_scenarios();
    expect_status(0, RECORD "env " MPIRUN "./with_mpi threads");
    assert_int_equal(count_needs("MPI_Wait", 0), 4 * 2000);
    expect_status(0, RECORD "env " MPIRUN "./with_mpi spins");
    assert_int_equal(count_needs("MPI_Test", pause_ns), 1);
    assert_int_equal(count_needs("MPI_Request_get_status", pause_ns), 1);
    expect_status(0, RECORD "env " MPIRUN "./with_mpi shared_file");
    assert_int_equal(count_needs("MPI_File_write_at_all", 0), 2);
    assert_int_equal(count_needs("MPI_File_close", 0), 2);
}

static void assert_rank_1_is_awaited(const char *report)
{
    assert_contains(report, "(rank 1) on their own work");
    assert_contains(report, "The critical path runs through rank 1");
    assert_contains(report, "the host's work before");
}

TEST(the_slow_rank_is_named)
{
    build_scenarios();
    expect_status(0, MPIRUN RECORD "./with_mpi unbalanced");
    assert_rank_1_is_awaited(expect_status(0, ANALYZE_RANKS));
    expect_status(0, RECORD "env " MPIRUN "./with_mpi unbalanced");
    assert_rank_1_is_awaited(expect_status(0, CUADVISE "analyze"));
}

TEST(ranks_may_be_on_two_hosts)
{
    build_scenarios();
    need("\"$SOURCES/two_hosts.sh\" --check");
    expect_status(0, "\"$SOURCES/two_hosts.sh\" " RECORD "./with_mpi unbalanced");
    assert_rank_1_is_awaited(expect_status(0, ANALYZE_RANKS));
    expect_status(0, "\"$SOURCES/two_hosts.sh\" " RECORD "./with_mpi exchanges");
    assert_contains(expect_status(0, ANALYZE_RANKS), "needed in 8: MPI sends or receives");
    assert_contains(expect_status(0, "grep -c second-host cuadvise.1.db"), "1");
}

TEST(what_mpi_has_is_not_guarded)
{
    build_scenarios();
    expect_status(0, "CUADVISE_NO_PROTECTION_KEYS=1 " MPIRUN RECORD "./with_mpi kernel_beside_a_send");
    assert_contains(expect_status(0, CUADVISE "analyze --all cuadvise.0.db"), "were not watched");
    need(MPIRUN "./with_mpi window"); // some builds of Open MPI cannot make one on a single machine
    assert_contains(record_and_check("window"), "since the program calls MPI_Win_create");
}

TEST(fortran_is_followed)
{
    const char *const bindings[] = {"mpi", "mpi_f08"};
    need("command -v mpifort$MPI_SUFFIX && command -v gfortran");
    expect_status(0, "cc -c " FLAGS "\"$SOURCES/scenario.c\"");
    for (size_t i = 0; i < COUNT_OF(bindings); i++) {
        expect_status(
            0, "mpifort$MPI_SUFFIX -g -DBINDING=%s \"$SOURCES/with_mpi.F90\" scenario.o -o with_mpi" DRIVER,
            bindings[i]);
        expect_status(0, MPIRUN RECORD "./with_mpi");
        assert_contains(expect_status(0, ANALYZE_RANKS), "needed in 8: MPI sends or receives");
    }
}

// Debian's is built for Open MPI.
TEST(mpi4py_is_followed)
{
    need("test \"$MPI_SUFFIX\" = .openmpi && /usr/bin/python3 -c 'import mpi4py'");
    expect_status(0, "cc -shared -fPIC " FLAGS "\"$SOURCES/scenario.c\" -o scenario.so" DRIVER);
    expect_status(0, MPIRUN RECORD "/usr/bin/python3 \"$SOURCES/with_mpi.py\" ./scenario.so");
    assert_contains(expect_status(0, ANALYZE_RANKS), "needed in 8: MPI sends or receives");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranks_are_recorded_together_or_apart),
        cmocka_unit_test(ranks_that_are_missing_or_cut_short_are_named),
        cmocka_unit_test(only_waits_for_what_mpi_uses_are_needed),
        cmocka_unit_test(messages_are_matched_however_they_are_received),
        cmocka_unit_test(no_waiting_goes_unseen),
        cmocka_unit_test(the_slow_rank_is_named),
        cmocka_unit_test(ranks_may_be_on_two_hosts),
        cmocka_unit_test(what_mpi_has_is_not_guarded),
        cmocka_unit_test(fortran_is_followed),
        cmocka_unit_test(mpi4py_is_followed),
    };
    return cmocka_run_group_tests(tests, harness_enter, harness_leave);
}
