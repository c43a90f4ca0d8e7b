#include <stdlib.h>

#include "cli/common/cli.h"
#include "cli/common/driver_probe.h"
#include "cli/doctor/doctor_checks.h"

static bool take_timeout(void *limit_seconds, const struct given_option *given)
{
    const long most = 86400;
    char *end;
    long seconds = strtol(given->value, &end, 10);
    bool is_valid = *end == '\0' && seconds >= 1 && seconds <= most;
    if (is_valid)
        *(unsigned *)limit_seconds = (unsigned)seconds;
    return is_valid || option_refuse(given, "a whole number of seconds from 1 to 86400");
}

static const struct option_row options[] = {
    {"timeout", "SECONDS", VALUE_OTHER, "when the driver counts as hung",
     TAKEN_BY(take_timeout, doctor, limit_seconds), .by_default = "30"},
    {0},
};

static int read_options(struct doctor *doctor, int count, char **arguments)
{
    int status = command_line_read(&doctor_command, doctor, count, arguments);
    if (status != GO_ON)
        return status;
    if (count - optind <= 1)
        return GO_ON;
    complain("name one program, without its arguments, as in `cuadvise doctor ./app`");
    return EXIT_BAD_INPUT;
}

static int run(int count, char **arguments)
{
    struct doctor doctor = {.out = stdout, .limit_seconds = DRIVER_PATIENCE_SECONDS};
    int status = read_options(&doctor, count, arguments);
    if (status != GO_ON)
        return status;
    doctor_check_recording(&doctor);
    doctor_check_editing(&doctor);
    doctor_check_counters(&doctor, "/proc");
    if (optind < count)
        doctor_check_program(&doctor, arguments[optind]);
    arena_free(&doctor.arena);
    return doctor.has_problem ? EXIT_CHECK_FAILED : EXIT_DONE;
}

const struct command doctor_command = {
    .name = "doctor",
    .summary = "check this machine and a program, and say how to mend what they lack",
    .usages = STRINGS("[OPTION...] [PROGRAM]"),
    .description =
        "Checks the driver, CUPTI, libclang and the right to read the GPU's counters, and says how to mend "
        "each. With a program, which is not run, it also checks how that was built. Exits with 1 if there is "
        "a problem: something that keeps recording or source edits from working.",
    .options = options,
    .operands = VALUE_PROGRAM,
    .examples = STRINGS("cuadvise doctor", "cuadvise doctor ./app"),
    .run = run,
};
