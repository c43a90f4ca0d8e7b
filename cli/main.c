#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cli/catalog/catalog.h"
#include "cli/common/cli.h"
#include "report/common/terminal.h"
#include "support/path.h"
#include "support/progress.h"
#include "support/spelling.h"
#include "support/text.h"

static void complain_about_command(const char *name)
{
    struct spelling spelling = {name};
    for (const struct command *const *command = catalog_commands; *command; command++)
        spelling_offer(&spelling, (*command)->name);
    if (spelling.closest)
        complain("unknown command '%s': did you mean `cuadvise %s`?", name, spelling.closest);
    else if (ends_with(name, ".db"))
        complain("unknown command '%s': did you mean `cuadvise analyze %s`?", name, name);
    else if (path_is_file(name))
        complain("unknown command '%s': did you mean `cuadvise record %s`?", name, name);
    else
        complain("unknown command '%s': see `cuadvise --help`", name);
}

static int run(int count, char **arguments)
{
    const char *name = arguments[0];
    if (same_string(name, "help") && count > 1)
        return run(2, (char *[]){arguments[1], "--help", NULL});
    if (matches_any(name, "--help -h help")) {
        catalog_print(stdout);
        return EXIT_DONE;
    }
    if (same_string(name, "--version")) {
        puts("cuadvise " CUADVISE_VERSION);
        return EXIT_DONE;
    }
    for (const struct command *const *command = catalog_commands; *command; command++) {
        if (same_string((*command)->name, name))
            return (*command)->run(count, arguments);
    }
    complain_about_command(name);
    return EXIT_BAD_INPUT;
}

static void do_nothing(int signal_number)
{
    (void)signal_number;
}

// A write past `ulimit -f` then fails, and can be reported. Unlike SIG_IGN, a handler is not inherited by the
// programs that we start.
static void survive_file_size_limit(void)
{
    if (signal(SIGXFSZ, do_nothing) == SIG_IGN)
        signal(SIGXFSZ, SIG_IGN);
}

int main(int count, char **arguments)
{
    if (count < 2) {
        catalog_print(stderr);
        return EXIT_BAD_INPUT;
    }
    survive_file_size_limit();
    terminal_choose_colour();
    if (isatty(STDERR_FILENO))
        progress_enable(stderr);
    int status = run(count - 1, arguments + 1);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        complain("cannot write the output: %s", strerror(errno));
        return EXIT_BAD_INPUT;
    }
    return status;
}
