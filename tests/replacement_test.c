#include <errno.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "scratch.h"
#include "support/replacement.h"
#include "testing.h"

static unsigned failing_renames; // a bit for each call, the next one lowest
static bool interrupts;
static const char *second_when_interrupted;
static struct error error;

int __real_rename(const char *from, const char *to);
int __wrap_rename(const char *from, const char *to);

// The linker sends the calls of rename here.
int __wrap_rename(const char *from, const char *to)
{
    bool fails = failing_renames & 1;
    failing_renames >>= 1;
    if (interrupts)
        raise(SIGINT);
    errno = EBUSY;
    return fails ? -1 : __real_rename(from, to);
}

static void write_both(void)
{
    scratch_run("rm -rf files && mkdir files");
    scratch_write("files/first", "old");
    scratch_write("files/second", "old");
}

static bool replace_both(void)
{
    const struct text before = {"old", 3};
    struct replacement both[] = {{"files/first", &before, {"new", 3}}, {"files/second", &before, {"new", 3}}};
    return replace_files(&(replacement_list){both, 2}, &error);
}

static const char *all_files(void)
{
    return scratch_run("(cd files && grep -r . | LC_ALL=C sort)").output;
}

static void assert_refused(const char *cause)
{
    const char *before = all_files();
    assert_false(replace_both());
    assert_contains(error.message, cause);
    assert_string_equal(all_files(), before);
}

TEST(files_keep_their_mode_and_owner)
{
    struct stat before;
    struct stat after;
    write_both();
    scratch_run("chmod 751 files/first; chown 12:34 files/first");
    stat("files/first", &before);
    assert_true(replace_both());
    stat("files/first", &after);
    assert_string_equal(all_files(), "first:new\nsecond:new\n");
    assert_int_equal(after.st_mode & ACCESSPERMS, 0751);
    assert_int_equal(after.st_uid, before.st_uid);
    assert_int_equal(after.st_gid, before.st_gid);
}

TEST(one_file_that_cannot_be_replaced_keeps_all_as_they_are)
{
    write_both();
    chmod("files/second", 0444);
    assert_refused("files/second is read-only");

    write_both();
    scratch_write("files/second", "odd");
    assert_refused("files/second was changed");

    write_both();
    assert_int_equal(link("files/second", "files/third"), 0);
    assert_refused("files/second has another hard link");

    write_both();
    unlink("files/second");
    assert_refused("files/second was removed");
}

TEST(a_rename_that_fails_undoes_the_earlier_ones)
{
    write_both();
    failing_renames = 1 << 1;
    assert_refused("cannot replace files/second");
}

TEST(the_old_text_is_kept_if_undoing_fails_too)
{
    write_both();
    failing_renames = 1 << 1 | 1 << 2;
    assert_false(replace_both());
    assert_contains(error.message, "files/first stays edited");
    assert_string_equal(scratch_run("cat files/.cuadvise-*").output, "old");
}

static void note_interruption(int signal_number)
{
    (void)signal_number;
    second_when_interrupted = scratch_read("files/second");
}

TEST(a_signal_waits_for_the_last_file)
{
    write_both();
    sigaction(SIGINT, &(struct sigaction){.sa_handler = note_interruption, .sa_flags = SA_RESETHAND}, NULL);
    interrupts = true;
    assert_true(replace_both());
    interrupts = false;
    assert_string_equal(second_when_interrupted, "new");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(files_keep_their_mode_and_owner),
        cmocka_unit_test(one_file_that_cannot_be_replaced_keeps_all_as_they_are),
        cmocka_unit_test(a_rename_that_fails_undoes_the_earlier_ones),
        cmocka_unit_test(the_old_text_is_kept_if_undoing_fails_too),
        cmocka_unit_test(a_signal_waits_for_the_last_file),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
