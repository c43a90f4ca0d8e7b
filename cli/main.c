#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cli/common/cli.h"
#include "report/common/terminal.h"
#include "support/memory.h"
#include "support/path.h"
#include "support/progress.h"
#include "support/spelling.h"
#include "support/text.h"

static int command_analyze(int count, char **arguments)
{
    return analyze_command.run(count, arguments);
}

static const struct {
    const char *name;
    int (*run)(int count, char **arguments);
    const char *summary;
} commands[] = {
    {"record", command_record, "run a program once, and record what it does with the GPU"},
    {"analyze", command_analyze, "list the waste in a recording, by what fixing it would save"},
    {"suggest", command_suggest, "describe each fix, or print the fixes as a diff"},
    {"verify", command_verify, "try the diff in a scratch copy, drop the edits that fail, measure the rest"},
    {"run", command_run, "run a program with fixes made as it runs: no source, and no rebuild"},
    {"diff", command_diff, "compare two recordings: what was fixed, what is new, and the times"},
    {"explain", command_explain, "describe a kind of finding, with code before and after"},
    {"replay", command_replay,
     "predict the time with some fixes or other changes, and show the critical path"},
    {"profile", command_profile, "give the time and the waiting time of each CUDA function"},
    {"first-call", command_first_call, "tell a function's one-time cost from the set-up that recurs"},
    {"overlap", command_overlap, "say why copies did not run beside kernels"},
    {"occupancy", command_occupancy,
     "say how much of the GPU each kernel holds, and what more streams could gain"},
    {"tensor-cores", command_tensor_cores, "say which kernels use the Tensor Cores"},
    {"import", command_import, "make a recording from what an unfinished `record` left"},
    {"export", command_export, "write the timeline as a trace for Perfetto"},
    {"doctor", command_doctor, "check this machine and a program, and say how to mend what they lack"},
};

static void print_usage(FILE *out)
{
    fputs("cuadvise finds needless waits, redundant copies and repeated allocations in a CUDA program.\n\n"
          "Usage: cuadvise COMMAND [OPTION...]\n\n",
          out);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(out, "  %-13s %s\n", commands[i].name, commands[i].summary);
    fputs("\nTo start:\n"
          "  cuadvise record ./app\n"
          "  cuadvise analyze\n"
          "  cuadvise suggest --patch > fix.diff\n\n"
          "`cuadvise COMMAND --help` has each command's options.\n",
          out);
}

static void complain_about_command(const char *name)
{
    struct spelling spelling = {name};
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        spelling_offer(&spelling, commands[i].name);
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
        print_usage(stdout);
        return EXIT_DONE;
    }
    if (same_string(name, "--version")) {
        puts("cuadvise " CUADVISE_VERSION);
        return EXIT_DONE;
    }
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (same_string(commands[i].name, name))
            return commands[i].run(count, arguments);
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
        print_usage(stderr);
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
