// Where the findings of Python programs are placed, and what they advise.
#include <stdio.h>

#include "analyzer/findings/frameworks/advice_table.h"
#include "analyzer/findings/kinds.h"
#include "analyzer/model/places.h"
#include "report/analysis/finding_text.h"
#include "support/path.h"
#include "testing.h"
#include "trace.h"

// An environment is often named after a framework.
#define PACKAGES "/envs/torch/lib/python3.12/site-packages/"

#define NATIVE(module, function) \
    {                            \
        module, function, 0      \
    }
#define IN_PACKAGE(path, function, line) \
    {                                    \
        PACKAGES path, function, line    \
    }
#define SCRIPT(line)                      \
    {                                     \
        "/project/train.py", "main", line \
    }
#define TORCH(function) NATIVE(PACKAGES "torch/lib/libtorch_cuda.so", function)
#define CUPY(function) NATIVE(PACKAGES "cupy/_core/core.cpython-312-x86_64-linux-gnu.so", function)
#define NUMBA(path, function) IN_PACKAGE("numba_cuda/numba/cuda/" path, function, 5)
#define XLA(function) NATIVE(PACKAGES "jax_plugins/xla_cuda13/xla_cuda_plugin.so", function)
#define AUTOGRAD_THREAD TORCH("torch::autograd::Engine::thread_init(int)")
#define ITEM TORCH("torch::autograd::THPVariable_item(_object*, _object*)")

// Innermost first.
#define at_frames(...) set_stack((const struct place[]){__VA_ARGS__, {0}})

enum {
    NEW = EVENT_BLOCKING | EVENT_CONTENT_CHANGED,
    ROUNDS = 40,
};

struct place {
    const char *path;
    const char *function;
    uint32_t line; // 0 in a native library
};

static uint32_t intern_place(const struct place *place)
{
    struct frame frame = {.function = intern_name(&trace.interner, place->function), .line = place->line};
    if (place->line == 0) {
        frame.module = intern_name(&trace.interner, place->path);
        frame.offset = hash_string(place->function);
    } else {
        frame.file = intern_file(&trace.interner, place->path, true, 0);
        frame.flags = ends_with(place->path, ".py") ? FRAME_SCRIPT : 0;
    }
    return intern_frame(&trace.interner, frame);
}

static void set_stack(const struct place *places)
{
    id_array frames = {0};
    for (; places->path; places++)
        array_push(&frames, intern_place(places));
    trace.stack = intern_stack(&trace.interner, &frames);
    array_free(&frames);
}

static const struct finding *finding_at(uint32_t line, const char *kind)
{
    if (!trace.is_analyzed)
        trace_analyze();
    array_each (finding, &trace.analysis.findings) {
        if (same_string(finding->detector->kind, kind) &&
            stack_site(&trace.recording, finding->path->stack)->line == line)
            return finding;
    }
    fail_msg("no %s at line %u", kind, line);
    abort();
}

static void assert_row(uint32_t line, const char *kind, const char *expected)
{
    const struct advice_row *row = finding_at(line, kind)->framework_row;
    assert_string_equal(row ? arena_format(&trace.analysis.arena, "%s %s", row->framework, row->situation)
                            : "none",
                        expected);
}

static void set_bytes_of_last_copy(uint64_t bytes)
{
    last_touch()->bytes = bytes;
    last_touch()[-1].bytes = bytes;
    array_last(&trace.recording.works)->size = bytes;
}

// All at the current stack.
static void fetch_a_number_each_step(const char *kernel)
{
    uint32_t field = new_buffer(MEMORY_DEVICE);
    uint32_t number = new_buffer(MEMORY_PINNED);
    for (int round = 0; round < ROUNDS; round++) {
        launch(LEGACY, field, 0);
        array_last(&trace.recording.works)->name = intern_name(&trace.interner, kernel);
        copy(LEGACY, number, field, NEW);
        set_bytes_of_last_copy(4);
        host_access(number, TOUCH_READ);
        host_works(MILLISECOND);
    }
}

static void upload_the_same_each_step(uint64_t bytes)
{
    uint32_t table = new_buffer(MEMORY_DEVICE);
    for (int round = 0; round < ROUNDS; round++) {
        copy(LEGACY, table, PAGEABLE, round == 0 ? NEW : EVENT_BLOCKING | EVENT_CONTENT_SAME);
        set_bytes_of_last_copy(bytes);
        launch(LEGACY, table, 0);
        wait_for_device();
    }
}

static void wait_for_nothing_each_step(void)
{
    uint32_t field = new_buffer(MEMORY_DEVICE);
    for (int round = 0; round < ROUNDS; round++) {
        launch(LEGACY, field, 0);
        wait_for_device();
        host_works(MILLISECOND);
    }
}

static const char *place_of_event(uint32_t event)
{
    return event_place(&trace.analysis.arena, &trace.recording, event);
}

static const char *library_call_of_event(uint32_t event)
{
    return stack_library_call(&trace.analysis.arena, &trace.recording, event_at(event)->stack);
}

TEST(pytorchs_frames_tell_why_a_number_is_fetched)
{
    at_frames(ITEM, SCRIPT(10));
    fetch_a_number_each_step("sum");
    at_frames(TORCH("void at::native::nonzero_cuda_out_impl<bool>(at::Tensor&)"),
              TORCH("at::indexing::dispatch_index(at::Tensor const&)"), SCRIPT(20));
    fetch_a_number_each_step("sum");
    at_frames(TORCH("void at::native::nonzero_cuda_out_impl<bool>(at::Tensor&)"), SCRIPT(30));
    fetch_a_number_each_step("sum");
    at_frames(TORCH("at::native::is_nonzero(at::Tensor const&)"), SCRIPT(40));
    fetch_a_number_each_step("sum");
    at_frames(TORCH("at::native::unique_cuda(at::Tensor const&)"), SCRIPT(50));
    fetch_a_number_each_step("sum");
    assert_row(10, "sync.readback", "pytorch item");
    assert_row(20, "sync.readback", "pytorch mask");
    assert_row(30, "sync.readback", "pytorch nonzero");
    assert_row(40, "sync.readback", "pytorch branch");
    assert_row(50, "sync.readback", "none");
    assert_contains(finding_at(20, "sync.readback")->advice, "with torch.where or masked_fill");
    assert_string_equal(finding_at(20, "sync.readback")->framework_row->before, "total = y[y > 0].sum()\n");
    assert_string_equal(library_call_of_event(finding_at(10, "sync.readback")->path->events[0]), "item");
}

TEST(cupys_kernels_tell_a_mask_from_a_float)
{
    at_frames(CUPY("__pyx_pw_4cupy_5_core_4core_13_ndarray_base_215__int__(_object*)"), SCRIPT(10));
    fetch_a_number_each_step("cupy_scan_naive");
    at_frames(CUPY("__pyx_pw_4cupy_5_core_4core_13_ndarray_base_235get(_object*)"), SCRIPT(20));
    fetch_a_number_each_step("cupy_sum");
    assert_row(10, "sync.readback", "cupy mask");
    assert_row(20, "sync.readback", "cupy item");
    assert_string_equal(library_call_of_event(finding_at(10, "sync.readback")->path->events[0]), "__int__");
    assert_string_equal(library_call_of_event(finding_at(20, "sync.readback")->path->events[0]), "get");
}

TEST(an_upload_is_told_by_its_size_and_its_framework)
{
    at_frames(TORCH("at::native::copy_()"), SCRIPT(10));
    upload_the_same_each_step(12);
    at_frames(TORCH("at::native::copy_()"), SCRIPT(20));
    upload_the_same_each_step(BUFFER_BYTES);
    at_frames(NUMBA("cudadrv/driver.py", "host_to_device"), NUMBA("api.py", "to_device"), SCRIPT(30));
    upload_the_same_each_step(BUFFER_BYTES);
    at_frames(NUMBA("cudadrv/driver.py", "host_to_device"), NUMBA("dispatcher.py", "_prepare_args"),
              SCRIPT(40));
    upload_the_same_each_step(BUFFER_BYTES);
    at_frames(XLA("stream_executor::gpu::CudaStream::Memcpy()"), SCRIPT(50));
    upload_the_same_each_step(BUFFER_BYTES);
    assert_row(10, "copy.duplicate", "pytorch constant");
    assert_row(20, "copy.duplicate", "pytorch resident");
    assert_row(30, "copy.duplicate", "numba constant");
    assert_row(40, "copy.duplicate", "numba host_arrays");
    assert_row(50, "copy.duplicate", "jax constant");
}

TEST(native_code_keeps_the_advice_for_c)
{
    at_frames(TORCH("at::Tensor::item()"), {"/project/main.cpp", "main", 10});
    fetch_a_number_each_step("sum");
    at_frames({"/project/extension.cu", "forward", 20}, TORCH("c10::Dispatcher::call()"), SCRIPT(5));
    wait_for_nothing_each_step();
    assert_row(10, "sync.readback", "none");
    assert_null(stack_framework(&trace.recording, finding_at(10, "sync.readback")->path->stack));
    assert_row(20, "sync.unnecessary", "none");
    assert_string_equal(finding_at(20, "sync.unnecessary")->advice, "wait only where the result is needed");
}

TEST(without_a_row_python_is_not_told_of_a_native_function)
{
    at_frames(TORCH("at::native::linalg_check()"), {"/project/train.py", "synchronize", 10});
    wait_for_nothing_each_step();
    at_frames(IN_PACKAGE("cuda/core/device.py", "sync", 7), SCRIPT(20));
    wait_for_nothing_each_step();
    assert_row(10, "sync.unnecessary", "none");
    assert_string_equal(finding_at(10, "sync.unnecessary")->advice,
                        "take this operation out of the loop, or do it only where its result is needed");
    assert_string_equal(finding_at(20, "sync.unnecessary")->advice, "use a form of sync that does not wait");
}

static void assert_group_says(const struct finding *finding, const char *part)
{
    char *printed = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&printed, &length);
    print_finding_group(out, &trace.analysis, &trace.analysis.groups.items[finding->group], "");
    fclose(out);
    assert_contains(printed, part);
    free(printed);
}

TEST(each_line_of_a_package_is_shown_below_the_users)
{
    for (uint32_t line = 100; line <= 200; line += 100) {
        at_frames(ITEM, IN_PACKAGE("models/sampling.py", "is_done", line),
                  IN_PACKAGE("models/api.py", "run", 9),
                  IN_PACKAGE("torch/utils/_contextlib.py", "decorate_context", 3), SCRIPT(10));
        fetch_a_number_each_step("sum");
    }
    const struct finding *finding = finding_at(10, "sync.readback");
    assert_group_says(finding, "inside run from main");
    assert_group_says(finding, "made at: models/sampling.py:100 in is_done, 39 calls");
    assert_group_says(finding, "made at: models/sampling.py:200 in is_done, 39 calls");
    assert_contains(finding->advice, "The call is made by models");
}

TEST(without_a_line_of_the_users_the_packages_is_the_site)
{
    at_frames(ITEM, IN_PACKAGE("torch/_tensor.py", "__float__", 3), IN_PACKAGE("server/loop.py", "serve", 10),
              IN_PACKAGE("server/__main__.py", "<module>", 2));
    fetch_a_number_each_step("sum");
    assert_row(10, "sync.readback", "pytorch item");
    assert_string_equal(place_of_event(finding_at(10, "sync.readback")->path->events[0]),
                        "server/loop.py:10");
}

static void call_backward_at(uint32_t line)
{
    on_thread(0);
    at_frames(TORCH("at::native::fill_()"), IN_PACKAGE("torch/autograd/__init__.py", "_make_grads", 2),
              IN_PACKAGE("torch/autograd/__init__.py", "backward", 3),
              IN_PACKAGE("torch/_tensor.py", "backward", 4), SCRIPT(line));
    launch(LEGACY, 0, 0);
}

static uint32_t launch_on_autograds_thread(void)
{
    on_thread(1);
    at_frames(NATIVE("/lib/libcublasLt.so.13", ""), AUTOGRAD_THREAD);
    return launch(LEGACY, 0, 0);
}

static uint64_t identity_of_event(uint32_t event)
{
    return call_path_identity(&trace.analysis.paths, &trace.recording,
                              analysis_path_of(&trace.analysis, event));
}

TEST(autograds_work_belongs_to_the_line_of_backward)
{
    uint32_t before_any = launch_on_autograds_thread();
    call_backward_at(10);
    uint32_t first = launch_on_autograds_thread();
    call_backward_at(20);
    on_thread(2);
    at_frames(TORCH("at::native::pin_memory()"), SCRIPT(90));
    add_call(OP_ERROR_QUERY, 0, 0, 0);
    uint32_t second = launch_on_autograds_thread();
    at_frames(TORCH("at::native::mm()"), IN_PACKAGE("torch/utils/checkpoint.py", "backward", 7));
    uint32_t through_python = launch(LEGACY, 0, 0);
    at_frames(TORCH("at::native::mm()"), SCRIPT(70));
    uint32_t users_own = launch(LEGACY, 0, 0);
    trace_analyze();
    assert_string_equal(place_of_event(first), "/project/train.py:10");
    assert_string_equal(library_call_of_event(first), "backward");
    assert_string_equal(place_of_event(second), "/project/train.py:20");
    assert_string_equal(place_of_event(through_python), "/project/train.py:20");
    assert_string_equal(place_of_event(users_own), "/project/train.py:70");
    assert_int_equal(identity_of_event(first), identity_of_event(before_any));
}

TEST(a_loop_with_backward_has_one_piece_of_advice_after_its_earlier_steps)
{
    trace.work_ns = MICROSECOND;
    for (int step = 0; step < 10 * ROUNDS; step++) {
        for (uint32_t layer = 1; layer <= 8; layer++) {
            at_frames(TORCH("at::native::mm()"), IN_PACKAGE("models/layers.py", "forward", layer),
                      SCRIPT(10));
            uint32_t call = launch(LEGACY, 0, 0);
            event_at(call)->duration_ns = 5ULL * MICROSECOND;
            host_works(10ULL * MICROSECOND);
        }
        call_backward_at(11);
        host_works(10ULL * MICROSECOND);
        at_frames(IN_PACKAGE("torch/cuda/__init__.py", "synchronize", 5), SCRIPT(12));
        wait_for_device();
    }
    assert_row(10, "launch.bound", "pytorch backward");
    const struct finding *finding = finding_at(10, "launch.bound");
    assert_contains(finding->advice, "remove the needless waits; and then capture the whole training step");
    assert_group_says(finding, "made at: models/layers.py:1 in forward");
    assert_group_says(finding, "and 3 more lines");
}

TEST(work_whose_call_was_not_seen_goes_to_the_last_line_and_says_so)
{
    call_backward_at(10);
    at_frames(TORCH("at::native::mm()"), IN_PACKAGE("models/layers.py", "forward", 8), SCRIPT(20));
    launch(LEGACY, 0, 0);
    uint32_t gradient = launch_on_autograds_thread();
    on_thread(2);
    at_frames(XLA("stream_executor::gpu::CudaStream::Memcpy()"),
              XLA("tsl::UnboundedWorkQueue::PooledThreadFunc()"));
    uint32_t transfer = add_call(OP_ERROR_QUERY, 0, 0, 0);
    trace_analyze();
    assert_string_equal(place_of_event(gradient), "/project/train.py:20");
    assert_string_equal(library_call_of_event(gradient), "a backward() at or after this line");
    assert_null(stack_package_frame(&trace.recording, event_at(gradient)->stack));
    assert_string_equal(place_of_event(transfer), "/project/train.py:20");
    assert_string_equal(library_call_of_event(transfer), "a transfer at or after this line");
}

static void assert_file_has(struct arena *arena, const char *path, const char *part)
{
    struct text contents = {0};
    assert_true(file_read_up_to(path_join(arena, CHECKOUT, path), BUFFER_BYTES, &contents));
    if (!strstr(text_string(&contents), part))
        fail_msg("%s lacks %s", path, part);
    text_free(&contents);
}

static void assert_is_tried_and_listed(struct arena *arena, const struct advice_row *row)
{
    const char *module = same_string(row->framework, "pytorch") ? "torch" : row->framework;
    const char *script = arena_format(arena, "bench/advice/%s_habits.py", module);
    assert_file_has(arena, script, arena_format(arena, "def %s()", row->situation));
    assert_file_has(arena, script, arena_format(arena, "def %s_after()", row->situation));
    assert_file_has(arena, "docs/python.md", arena_format(arena, "`%s`", row->situation));
}

TEST(each_row_is_whole_and_is_tried_by_a_pair_of_functions)
{
    struct arena arena = {0};
    struct advice_table table = advice_table_read(&arena);
    array_each (row, &table) {
        assert_true(row->kinds && kinds_matching(row->kinds) != 0);
        assert_true(row->advice && !matches_any(row->advice, "*cuda[A-Z]* *::*"));
        if (same_string(row->framework, ANY_FRAMEWORK))
            continue;
        assert_true(framework_named(row->framework) && row->before && row->after);
        assert_is_tried_and_listed(&arena, row);
    }
    assert_string_equal(array_last(&table)->kinds, "*");
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TRACE_TEST(pytorchs_frames_tell_why_a_number_is_fetched),
        TRACE_TEST(cupys_kernels_tell_a_mask_from_a_float),
        TRACE_TEST(an_upload_is_told_by_its_size_and_its_framework),
        TRACE_TEST(native_code_keeps_the_advice_for_c),
        TRACE_TEST(without_a_row_python_is_not_told_of_a_native_function),
        TRACE_TEST(each_line_of_a_package_is_shown_below_the_users),
        TRACE_TEST(without_a_line_of_the_users_the_packages_is_the_site),
        TRACE_TEST(autograds_work_belongs_to_the_line_of_backward),
        TRACE_TEST(a_loop_with_backward_has_one_piece_of_advice_after_its_earlier_steps),
        TRACE_TEST(work_whose_call_was_not_seen_goes_to_the_last_line_and_says_so),
        cmocka_unit_test(each_row_is_whole_and_is_tried_by_a_pair_of_functions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
