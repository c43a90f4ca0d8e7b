// cuadvise/recording.h on real recordings, against what the store and `cuadvise profile` make of them.
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "analyzer/findings/analyze.h"
#include "analyzer/questions/profile.h"
#include "cuadvise/recording.h"
#include "scratch.h"
#include "store/database.h"
#include "testing.h"

#define DEMO CHECKOUT "/examples/recordings/demo.db"

static struct cuadvise_recording *open_recording(const char *path)
{
    char message[512];
    struct cuadvise_recording *recording = cuadvise_recording_open(path, message, sizeof message);
    if (!recording)
        fail_msg("%s", message);
    return recording;
}

static size_t first_call_named(const struct cuadvise_recording *recording, const char *name)
{
    size_t index = 0;
    while (strcmp(cuadvise_recording_call(recording, index)->name, name) != 0)
        index++;
    return index;
}

TEST(the_run_and_its_thread_are_described)
{
    struct cuadvise_recording *recording = open_recording(DEMO);
    const struct cuadvise_run *run = cuadvise_recording_run(recording);
    assert_contains(run->command, "heat");
    assert_true(run->is_complete);
    assert_int_equal(run->exit_status, 0);
    assert_int_equal(run->thread_count, 1);
    const struct cuadvise_thread *thread = cuadvise_recording_thread(recording, 0);
    assert_contains(thread->executable, "heat");
    assert_int_equal(thread->thread_id, thread->process_id);
    assert_int_equal(cuadvise_recording_version(), CUADVISE_RECORDING_VERSION);
    cuadvise_recording_close(recording);
}

// Returns how many calls the total has.
static size_t check_total(const struct cuadvise_recording *recording, size_t thread,
                          const struct call_total *expected)
{
    struct call_total sum = {0};
    const struct cuadvise_recorded_call *call;
    for (size_t i = 0; (call = cuadvise_recording_call(recording, i)); i++) {
        if (call->thread != thread || strcmp(call->name, expected->name) != 0)
            continue;
        sum.calls++;
        sum.total_ns += (int64_t)call->duration_ns;
        sum.waiting_ns += (int64_t)call->waiting_ns;
    }
    assert_int_equal(sum.calls, expected->calls);
    assert_int_equal(sum.total_ns, expected->total_ns);
    assert_int_equal(sum.waiting_ns, expected->waiting_ns);
    return sum.calls;
}

static void check_against_profile(const char *path)
{
    struct recording stored;
    struct analysis analysis;
    struct profile profile;
    struct error error;
    assert_true(recording_load(&stored, path, &error));
    analysis_run(&analysis, &stored);
    profile_make(&profile, &analysis, &(struct profile_options){0});

    struct cuadvise_recording *recording = open_recording(path);
    size_t call_count = 0;
    for (size_t thread = 0; thread < stored.threads.count; thread++) {
        array_each (total, &profile.of_thread[thread])
            call_count += check_total(recording, thread, total);
    }
    assert_int_equal(cuadvise_recording_run(recording)->call_count, call_count);
    assert_int_equal(cuadvise_recording_run(recording)->work_count, stored.works.count);
    cuadvise_recording_close(recording);
    profile_free(&profile);
    analysis_free(&analysis);
    recording_free(&stored);
}

TEST(calls_add_up_to_the_profile)
{
    check_against_profile(DEMO);
    check_against_profile(CHECKOUT "/tests/recordings/needed_waits.db");
    check_against_profile(CHECKOUT "/tests/recordings/with_pytorch.db");
}

TEST(a_stack_leads_to_the_source_line)
{
    struct cuadvise_recording *recording = open_recording(DEMO);
    size_t index = first_call_named(recording, "cudaDeviceSynchronize");
    const struct cuadvise_recorded_call *call = cuadvise_recording_call(recording, index);
    const struct cuadvise_frame *site = cuadvise_recording_frame(recording, index, call->site_depth);
    assert_string_equal(call->driver_name, "cuCtxSynchronize");
    assert_string_equal(site->function, "main");
    assert_contains(site->file, "examples/heat.cu");
    assert_contains(scratch_run("sed -n %up '" CHECKOUT "/examples/heat.cu'", site->line).output,
                    "cudaDeviceSynchronize");
    cuadvise_recording_close(recording);
}

TEST(work_and_its_call_name_each_other)
{
    struct cuadvise_recording *recording = open_recording(DEMO);
    const struct cuadvise_work *work;
    for (size_t i = 0; (work = cuadvise_recording_work(recording, i)); i++) {
        const struct cuadvise_recorded_call *call = cuadvise_recording_call(recording, work->call);
        assert_in_range(i, call->first_work, call->first_work + call->work_count - 1);
        assert_int_equal(work->kind == CUADVISE_WORK_KERNEL, strstr(work->name, "diffuse") != NULL);
        assert_int_equal(work->kind == CUADVISE_WORK_KERNEL, work->bytes == 0);
    }
    size_t copy = first_call_named(recording, "cudaMemcpy");
    work = cuadvise_recording_work(recording, cuadvise_recording_call(recording, copy)->first_work);
    assert_int_equal(work->kind, CUADVISE_WORK_UPLOAD);
    assert_int_equal(work->bytes, 2048 * 2048);
    cuadvise_recording_close(recording);
}

TEST(numbers_past_the_end_give_null)
{
    struct cuadvise_recording *recording = open_recording(DEMO);
    const struct cuadvise_run *run = cuadvise_recording_run(recording);
    assert_null(cuadvise_recording_thread(recording, run->thread_count));
    assert_null(cuadvise_recording_call(recording, run->call_count));
    assert_null(cuadvise_recording_work(recording, run->work_count));
    assert_null(cuadvise_recording_frame(recording, run->call_count, 0));
    assert_null(cuadvise_recording_frame(recording, 0, cuadvise_recording_call(recording, 0)->frame_count));
    cuadvise_recording_close(recording);
}

TEST(bad_files_give_a_message)
{
    const char *const cases[][2] = {
        {"missing.db", "there is no recording"}, {".", "is not a file"},     {"empty.db", "is empty"},
        {"text.db", "not a cuadvise recording"}, {"cut.db", "is truncated"}, {NULL, "no recording was named"},
    };
    scratch_write("empty.db", "");
    scratch_write("text.db", "This is no database, however long one looks at it.");
    scratch_run("head -c 100000 '" DEMO "' >cut.db");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char message[512];
        assert_null(cuadvise_recording_open(cases[i][0], message, sizeof message));
        assert_contains(message, cases[i][1]);
    }
}

TEST(the_message_is_cut_to_fit_or_left_out)
{
    char message[6];
    assert_null(cuadvise_recording_open("missing.db", message, sizeof message));
    assert_string_equal(message, "there");
    assert_null(cuadvise_recording_open("missing.db", NULL, 0));
    cuadvise_recording_close(NULL);
}

// The heap that the process already has is used up first.
static bool says_out_of_memory(void)
{
    char message[512];
    setrlimit(RLIMIT_DATA, &(struct rlimit){1, 1});
    for (size_t bytes = 1 << 20; bytes > 0;) {
        void *volatile block = malloc(bytes);
        bytes = block ? bytes : bytes / 2; // NOLINT(clang-analyzer-unix.Malloc)
    }
    return !cuadvise_recording_open(DEMO, message, sizeof message) && strstr(message, "out of memory");
}

TEST(a_lack_of_memory_does_not_end_the_process)
{
#ifdef __SANITIZE_ADDRESS__
    skip(); // the sanitizer's own allocator would end it
#endif
    int status;
    pid_t child = fork();
    if (child == 0)
        _exit(!says_out_of_memory());
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_run_and_its_thread_are_described),
        cmocka_unit_test(calls_add_up_to_the_profile),
        cmocka_unit_test(a_stack_leads_to_the_source_line),
        cmocka_unit_test(work_and_its_call_name_each_other),
        cmocka_unit_test(numbers_past_the_end_give_null),
        cmocka_unit_test(bad_files_give_a_message),
        cmocka_unit_test(the_message_is_cut_to_fit_or_left_out),
        cmocka_unit_test(a_lack_of_memory_does_not_end_the_process),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
