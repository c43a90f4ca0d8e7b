#include "cli/run/run_options.h"

#include <string.h>
#include <strings.h>

#include "cli/common/cli.h"
#include "support/memory.h"

static const char help[] =
    "Usage: cuadvise run [OPTION...] PROGRAM [ARGUMENT...]\n\n"
    "Runs the unchanged program, and fixes its waste as it goes: it reuses memory, skips waits, speeds up\n"
    "copies of pageable memory, and gathers launches into graphs. The recording says where that pays, and "
    "each\n"
    "call checks that it is right. The program's input, output and exit status pass "
    "through.\n\n" INPUT_OPTION_HELP
    "      --everywhere      try each fix at every call, which needs no recording\n"
    "      --without FIXES   leave out any of allocations, waits, copies and graphs, with commas between\n"
    "      --keep SIZE       keep at most this much freed memory (default: 1G)\n"
    "      --log FILE        append what was done to this file, and not to standard error\n"
    "  -q, --quiet           do not say what was done\n"
    "      --environment     run nothing, and print the settings that do the same, for a shell\n\n"
    "Examples:\n"
    "  cuadvise run ./app other.in\n"
    "  cuadvise run --without waits,graphs --keep 200M python train.py\n"
    "  cuadvise run --environment > fixes.sh\n";

enum {
    EVERYWHERE = FIRST_OWN_OPTION,
    WITHOUT,
    KEEP,
    LOG,
    ENVIRONMENT,
};

static const struct option known_options[] = {
    {"input", required_argument, NULL, 'i'},         {"everywhere", no_argument, NULL, EVERYWHERE},
    {"without", required_argument, NULL, WITHOUT},   {"keep", required_argument, NULL, KEEP},
    {"log", required_argument, NULL, LOG},           {"quiet", no_argument, NULL, 'q'},
    {"environment", no_argument, NULL, ENVIRONMENT}, {0},
};

static const struct {
    const char *name;
    enum run_fix fix;
} fix_names[] = {
    {"allocations", FIX_ALLOCATIONS},
    {"waits", FIX_WAITS},
    {"copies", FIX_COPIES},
    {"graphs", FIX_GRAPHS},
};

static unsigned fix_named(const char *name, size_t length)
{
    for (size_t i = 0; i < COUNT_OF(fix_names); i++) {
        if (strlen(fix_names[i].name) == length && strncasecmp(fix_names[i].name, name, length) == 0)
            return fix_names[i].fix;
    }
    return 0;
}

static bool take_left_out(struct run_choices *choices)
{
    const char *rest = optarg;
    do {
        size_t length = strcspn(rest, ", ");
        if (fix_named(rest, length) == 0) {
            complain("--without takes allocations, waits, copies and graphs, and not '%.*s'", (int)length,
                     rest);
            return false;
        }
        choices->fixes &= ~fix_named(rest, length);
        rest += length + strspn(rest + length, ", ");
    } while (*rest);
    return true;
}

static bool take_size(uint64_t *bytes)
{
    const double most_bytes = 1e18;
    char *unit;
    double number = strtod(optarg, &unit);
    bool has_number = unit > optarg;
    unit += strspn(unit, " ");
    const char *const prefixes = "KMGT";
    for (size_t i = 0; prefixes[i]; i++) {
        if (strncasecmp(unit, &prefixes[i], 1) != 0)
            continue;
        number *= (double)((uint64_t)1 << 10 * (i + 1));
        unit += 1 + (strcasecmp(unit + 1, "iB") == 0);
        break;
    }
    bool is_valid =
        has_number && number >= 0 && number <= most_bytes && (!*unit || strcasecmp(unit, "B") == 0);
    if (is_valid)
        *bytes = (uint64_t)number;
    else
        complain("--keep needs a size, such as 200M or 4G, and not '%s'", optarg);
    return is_valid;
}

static bool take_option(void *context, int option)
{
    struct run_options *options = context;
    switch (option) {
    case EVERYWHERE:
        options->choices.tries_everywhere = true;
        return true;
    case WITHOUT:
        return take_left_out(&options->choices);
    case KEEP:
        return take_size(&options->choices.kept_bytes);
    case LOG:
        options->log_path = optarg;
        return true;
    case 'q':
        options->choices.is_quiet = true;
        return true;
    case ENVIRONMENT:
        options->prints_environment = true;
        return true;
    default:
        return reading_take_option(&options->reading, option);
    }
}

// As with `record`, our own failures have a status that few programs use.
int run_options_read(struct run_options *options, int count, char **arguments)
{
    struct command_syntax syntax = {help, known_options, take_option, .ends_at_argument = true};
    options->choices = (struct run_choices){EVERY_FIX, .kept_bytes = DEFAULT_KEPT_BYTES};
    int status = options_read(&syntax, options, count, arguments);
    if (status != GO_ON)
        return status == EXIT_DONE ? EXIT_DONE : EXIT_RECORD_FAILED;
    options->command = arguments + optind;
    if (optind < count || options->prints_environment)
        return GO_ON;
    complain("name the program to run, as in `cuadvise run ./app`");
    return EXIT_RECORD_FAILED;
}
