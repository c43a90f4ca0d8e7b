// The parts of `doctor` that no command line can reach: a made-up /proc, and damaged device code.
#include <stdlib.h>

#include "cli/doctor/doctor_checks.h"
#include "cli/doctor/fat_binary.h"
#include "scratch.h"
#include "support/memory.h"
#include "testing.h"

#define RESTRICTED "RmLogonRC: 1\nRmProfilingAdminOnly: 1\n"
#define FIRST_NAMESPACE "         0          0 4294967295\n"

static const char *counters_with(const char *parameters, const char *capabilities, const char *user_ids)
{
    scratch_run("mkdir -p proc/driver/nvidia proc/self");
    scratch_write("proc/driver/nvidia/params", parameters);
    scratch_write("proc/self/status",
                  arena_format(&scratch_arena, "CapPrm:\t0\nCapEff:\t%s\n", capabilities));
    scratch_write("proc/self/uid_map", user_ids);
    struct doctor doctor = {.out = fopen("report", "w")};
    doctor_check_counters(&doctor, "proc");
    fclose(doctor.out);
    arena_free(&doctor.arena);
    assert_false(doctor.has_problem); // recording needs no counters
    return scratch_read("report");
}

TEST(counters_need_an_open_driver_or_a_capability)
{
    assert_contains(counters_with("RmProfilingAdminOnly: 0\n", "0", FIRST_NAMESPACE), "every user may");
    assert_contains(counters_with(RESTRICTED, "0000000000200000", FIRST_NAMESPACE), "with CAP_SYS_ADMIN");
    assert_contains(counters_with(RESTRICTED, "0000004000000000", FIRST_NAMESPACE), "with CAP_PERFMON");
    assert_contains(counters_with(RESTRICTED, "00000000a80425fb", FIRST_NAMESPACE), "ToAdminUsers=0");
    assert_contains(counters_with("", "0", FIRST_NAMESPACE), "does not say");
}

TEST(root_of_a_user_namespace_may_not_read_counters)
{
    assert_contains(counters_with(RESTRICTED, "000001ffffffffff", "0 1000 1\n"), "you may not");
}

TEST(ncu_is_found_on_the_path)
{
    const char *path = arena_string(&scratch_arena, getenv("PATH"));
    scratch_run("mkdir tools && touch tools/ncu && chmod +x tools/ncu");
    setenv("PATH", arena_format(&scratch_arena, "tools:%s", path), 1);
    assert_contains(counters_with("", "0", ""), "ok       ncu          tools/ncu");
    setenv("PATH", path, 1);
}

// In 64-bit words: two containers of one image each, with padding between them. The second is a debug build.
#define CONTAINER(flags) 0x00100001ba55ed50, 72, 0x0000004001010002, 8, 0, 0, 0, flags, 0, 0, 1
static const uint64_t device_code[] = {CONTAINER(0x11), 0, CONTAINER(0x13)};

// On the heap, the sanitizer sees a read past the end.
static struct device_images count_in_copy(const uint64_t *words, size_t bytes)
{
    void *copy = memcpy(allocate(bytes, 1), words, bytes);
    struct device_images images = fat_binary_count_images(copy, bytes);
    free(copy);
    return images;
}

TEST(only_whole_containers_are_counted)
{
    const size_t first_bytes = 11 * sizeof(uint64_t);
    for (size_t bytes = 1; bytes <= sizeof device_code; bytes++) {
        struct device_images images = count_in_copy(device_code, bytes);
        assert_int_equal(images.count, (bytes >= first_bytes) + (bytes == sizeof device_code));
        assert_int_equal(images.debug_count, bytes == sizeof device_code);
    }
}

TEST(damaged_sizes_end_the_count)
{
    const uint64_t values[] = {0, UINT64_MAX, UINT64_MAX - 63};
    for (size_t word = 0; word < COUNT_OF(device_code); word++) {
        for (size_t i = 0; i < COUNT_OF(values); i++) {
            uint64_t damaged[COUNT_OF(device_code)];
            memcpy(damaged, device_code, sizeof damaged);
            damaged[word] = values[i];
            assert_in_range(count_in_copy(damaged, sizeof damaged).count, 0, 2);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counters_need_an_open_driver_or_a_capability),
        cmocka_unit_test(root_of_a_user_namespace_may_not_read_counters),
        cmocka_unit_test(ncu_is_found_on_the_path),
        cmocka_unit_test(only_whole_containers_are_counted),
        cmocka_unit_test(damaged_sizes_end_the_count),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
