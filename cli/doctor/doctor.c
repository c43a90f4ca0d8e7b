#include <stdlib.h>

#include "cli/common/cli.h"
#include "cli/common/driver_probe.h"
#include "cli/doctor/doctor_checks.h"

static const char help[] = "Usage: cuadvise doctor [OPTION...] [PROGRAM]\n\n"
                           "Checks the driver, CUPTI, libclang and the right to read the GPU's counters, and "
                           "says how to mend each.\n"
                           "With a program, which is not run, it also checks how that was built. Exits with "
                           "1 if there is a problem:\n"
                           "something that keeps recording or source edits from working.\n\n"
                           "      --timeout SECONDS   when the driver counts as hung (default: 30)\n\n"
                           "Examples:\n"
                           "  cuadvise doctor\n"
                           "  cuadvise doctor ./app\n";

static bool read_timeout(unsigned *limit_seconds)
{
    const long most = 86400;
    char *end;
    long seconds = strtol(optarg, &end, 10);
    bool is_valid = *end == '\0' && seconds >= 1 && seconds <= most;
    if (is_valid)
        *limit_seconds = (unsigned)seconds;
    else
        complain("--timeout needs a whole number of seconds from 1 to %ld, and not '%s'", most, optarg);
    return is_valid;
}

static bool take_option(void *doctor, int option)
{
    (void)option;
    return read_timeout(&((struct doctor *)doctor)->limit_seconds);
}

static int read_options(struct doctor *doctor, int count, char **arguments)
{
    static const struct option options[] = {{"timeout", required_argument, NULL, FIRST_LONG_OPTION}, {0}};
    int status = options_read(&(struct command_syntax){help, options, take_option}, doctor, count, arguments);
    if (status != GO_ON)
        return status;
    if (count - optind <= 1)
        return GO_ON;
    complain("name one program, without its arguments, as in `cuadvise doctor ./app`");
    return EXIT_BAD_INPUT;
}

int command_doctor(int count, char **arguments)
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
