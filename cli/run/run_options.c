#include "cli/run/run_options.h"

#include <string.h>
#include <strings.h>

#include "cli/common/cli.h"
#include "support/memory.h"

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

static const char *fix_name(size_t index)
{
    return index < COUNT_OF(fix_names) ? fix_names[index].name : NULL;
}

static bool take_left_out(void *field, const struct given_option *given)
{
    struct run_choices *choices = field;
    const char *rest = given->value;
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

static bool take_size(void *bytes, const struct given_option *given)
{
    const double most_bytes = 1e18;
    char *unit;
    double number = strtod(given->value, &unit);
    bool has_number = unit > given->value;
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
        *(uint64_t *)bytes = (uint64_t)number;
    return is_valid || option_refuse(given, "a size, such as 200M or 4G");
}

static const struct option_row rows[] = {
    INPUT_OPTION(run_options, reading),
    {"everywhere", .help = "try each fix at every call, which needs no recording",
     STORED_IN(run_options, choices.tries_everywhere)},
    {"without", "FIXES", VALUE_CHOICES, "leave out these fixes",
     TAKEN_BY(take_left_out, run_options, choices), .choice = fix_name,
     .details = "put commas between several"},
    {"keep", "SIZE", VALUE_OTHER, "keep at most this much freed memory",
     TAKEN_BY(take_size, run_options, choices.kept_bytes), .by_default = "1G"},
    {"log", "FILE", VALUE_OUTPUT_FILE, "append what was done to this file, and not to standard error",
     STORED_IN(run_options, log_path),
     .why_only_a_file = "that is the program's own. Name a file, or leave the option out for standard error"},
    {"quiet", .help = "do not say what was done", STORED_IN(run_options, choices.is_quiet), .letter = 'q'},
    {"environment", .help = "run nothing, and print the settings that do the same, for a shell",
     STORED_IN(run_options, prints_environment)},
    {0},
};

// As with `record`, our own failures have a status that few programs use.
int run_options_read(struct run_options *options, int count, char **arguments)
{
    options->choices = (struct run_choices){EVERY_FIX, .kept_bytes = DEFAULT_KEPT_BYTES};
    int status = command_line_read(&run_command, options, count, arguments);
    if (status != GO_ON)
        return status == EXIT_DONE ? EXIT_DONE : EXIT_RECORD_FAILED;
    options->command = arguments + optind;
    if (optind < count || options->prints_environment)
        return GO_ON;
    complain("name the program to run, as in `cuadvise run ./app`");
    return EXIT_RECORD_FAILED;
}

const struct command run_command = {
    .name = "run",
    .summary = "run a program with fixes made as it runs: no source, and no rebuild",
    .usages = STRINGS("[OPTION...] PROGRAM [ARGUMENT...]"),
    .description =
        "Runs the unchanged program, and fixes its waste as it goes: it reuses memory, skips waits, speeds "
        "up copies of pageable memory, and gathers launches into graphs. The recording says where that pays, "
        "and each call checks that it is right. The program's input, output and exit status pass through.",
    .options = rows,
    .operands = VALUE_INVOCATION,
    .examples = STRINGS("cuadvise run ./app other.in",
                        "cuadvise run --without waits,graphs --keep 200M python train.py",
                        "cuadvise run --environment > fixes.sh"),
    .run = command_run,
};
