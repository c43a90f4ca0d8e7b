// What `verify` says of its runs and of the time to go, for steps of made-up lengths.
#include <stdio.h>

#include "testing.h"
#include "verifier/countdown.h"

#define SECONDS(count) ((int64_t)((count)*1e9))

static const char *announced(struct countdown *countdown)
{
    static char said[100];
    struct text line = {0};
    countdown_announce(countdown, &line);
    snprintf(said, sizeof said, "%s", text_string(&line));
    text_free(&line);
    return said;
}

static struct countdown expecting(size_t run_count)
{
    struct countdown countdown = {0};
    countdown_start_stage(&countdown);
    countdown_expect(&countdown, STEP_PLAIN_RUN, "./app", run_count);
    return countdown;
}

TEST(the_first_run_gives_an_estimate_and_then_lines_come_every_few_seconds)
{
    struct countdown countdown = expecting(20);
    const char *lines[] = {"run 1 of about 20", "run 2 of about 20, with about 38 s to go", "", "",
                           "run 5 of about 20, with about 32 s to go"};
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        assert_string_equal(announced(&countdown), lines[i]);
        countdown_note(&countdown, STEP_PLAIN_RUN, "./app", SECONDS(2));
    }
    countdown_free(&countdown);
}

TEST(each_command_build_and_check_counts_with_its_own_time)
{
    struct countdown countdown = expecting(3);
    countdown_expect(&countdown, STEP_PLAIN_RUN, "./app large", 2);
    countdown_expect(&countdown, STEP_DELAYED_RUN, "./app large", 1);
    countdown_expect(&countdown, STEP_PLAIN_RUN, "./app untried", 1);
    countdown_expect(&countdown, STEP_BUILD, "make", 2);
    countdown_note(&countdown, STEP_BUILD, "make", SECONDS(30));
    countdown_note(&countdown, STEP_PLAIN_RUN, "./app", SECONDS(1));
    countdown_note(&countdown, STEP_PLAIN_RUN, "./app large", SECONDS(10));
    countdown_note(&countdown, STEP_CHECK, "./judge", SECONDS(2));
    // 2 * 1 + 10 + 10 + 1 for the runs, 30 for the build, and 5 * 2 for the checks.
    assert_string_equal(announced(&countdown), "run 3 of about 7, with about 63 s to go");
    countdown_free(&countdown);
}

TEST(a_slow_first_run_is_forgotten_after_the_second)
{
    struct countdown countdown = expecting(12);
    countdown_note(&countdown, STEP_PLAIN_RUN, "./app", SECONDS(900));
    assert_string_equal(announced(&countdown), "run 2 of about 12, with about 2.8 h to go");
    countdown_note(&countdown, STEP_PLAIN_RUN, "./app", SECONDS(18));
    assert_string_equal(announced(&countdown), "run 3 of about 12, with about 3 min to go");
    countdown_free(&countdown);
}

TEST(a_new_stage_drops_what_was_left_and_the_count_never_passes_the_total)
{
    struct countdown countdown = expecting(20);
    countdown_note(&countdown, STEP_PLAIN_RUN, "./app", SECONDS(0.01));
    countdown_start_stage(&countdown);
    assert_string_equal(announced(&countdown), "run 2 of about 2, with about 1 s to go");
    countdown_free(&countdown);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_run_gives_an_estimate_and_then_lines_come_every_few_seconds),
        cmocka_unit_test(each_command_build_and_check_counts_with_its_own_time),
        cmocka_unit_test(a_slow_first_run_is_forgotten_after_the_second),
        cmocka_unit_test(a_new_stage_drops_what_was_left_and_the_count_never_passes_the_total),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
