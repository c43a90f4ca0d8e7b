#include "cli/record/record_options.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>

#include "cli/common/cli.h"
#include "spool_format.h"

static const char help[] =
    "Usage: cuadvise record [OPTION...] PROGRAM [ARGUMENT...]\n\n"
    "Runs a program once and records what it does with the GPU. Its input, output and exit status pass\n"
    "through. Build it with -g, so that findings have lines and can be patched.\n\n"
    "  -o, --output FILE       write the recording here (default: " DEFAULT_RECORDING
    "). In the name, %p is the\n"
    "                          process ID, %h the host, and %q{VARIABLE} comes from the environment\n"
    "      --light             take times and stacks only, without memory evidence\n"
    "      --time-all          time all GPU work, and not only some rounds of a steady loop\n"
    "      --delay SECONDS     record nothing before this time\n"
    "      --duration SECONDS  record for no longer than this; the program runs on\n"
    "      --range NAME        record from the start of this NVTX range to its end\n"
    "      --profiler-api      record from cudaProfilerStart to cudaProfilerStop\n"
    "      --count N           go on until the Nth such end (default: 1)\n\n"
    "Examples:\n"
    "  cuadvise record ./app input.dat\n"
    "  cuadvise record -o train.db --delay 60 --range step --count 20 python train.py\n"
    "  mpirun -n 4 cuadvise record -o 'rank%q{OMPI_COMM_WORLD_RANK}.db' ./solver\n";

enum {
    LIGHT = FIRST_LONG_OPTION,
    TIME_ALL,
    DELAY,
    DURATION,
    RANGE,
    PROFILER_API,
    COUNT,
};

static bool read_seconds(const char *option, double least, uint64_t *time_ns)
{
    const double most = 1e8;
    char *end;
    double seconds = strtod(optarg, &end);
    bool is_valid = end != optarg && *end == '\0' && seconds >= least && seconds <= most;
    if (is_valid)
        *time_ns = (uint64_t)(seconds * 1e9);
    else
        complain("%s needs a number of seconds, such as 30 or 0.5, and not '%s'", option, optarg);
    return is_valid;
}

static bool read_count(unsigned long *count)
{
    char *end;
    *count = strtoul(optarg, &end, 10);
    bool is_valid = *end == '\0' && *count > 0 && *count <= INT32_MAX;
    if (!is_valid)
        complain("--count needs a whole number from 1 on, and not '%s'", optarg);
    return is_valid;
}

static bool take_option(void *context, int option)
{
    struct record_options *options = context;
    const double shortest = 0.001;
    switch (option) {
    case 'o':
        options->output = optarg;
        return true;
    case LIGHT:
        options->is_light = true;
        return true;
    case TIME_ALL:
        options->times_all = true;
        return true;
    case DELAY:
        return read_seconds("--delay", 0, &options->delay_ns);
    case DURATION:
        return read_seconds("--duration", shortest, &options->duration_ns);
    case RANGE:
        options->range = optarg;
        return true;
    case PROFILER_API:
        options->follows_profiler = true;
        return true;
    default:
        return read_count(&options->count);
    }
}

static const char *find_contradiction(const struct record_options *options)
{
    if (!options->command[0])
        return "name the program to record, as in `cuadvise record ./app`";
    if (options->range && options->range[0] == '\0')
        return "--range needs the name of an NVTX range";
    if (options->range && options->follows_profiler)
        return "--range and --profiler-api both say when to record: give one of them";
    if (options->count > 0 && !options->range && !options->follows_profiler)
        return "--count counts ranges: give it with --range or --profiler-api";
    return NULL;
}

int record_options_read(struct record_options *options, int count, char **arguments)
{
    static const struct option known[] = {
        {"output", required_argument, NULL, 'o'},
        {"light", no_argument, NULL, LIGHT},
        {"delay", required_argument, NULL, DELAY},
        {"duration", required_argument, NULL, DURATION},
        {"range", required_argument, NULL, RANGE},
        {"profiler-api", no_argument, NULL, PROFILER_API},
        {"count", required_argument, NULL, COUNT},
        {"time-all", no_argument, NULL, TIME_ALL},
        {0},
    };
    *options = (struct record_options){.output = DEFAULT_RECORDING};
    struct command_syntax syntax = {help, known, take_option, .ends_at_argument = true};
    int status = options_read(&syntax, options, count, arguments);
    if (status != GO_ON)
        return status == EXIT_DONE ? EXIT_DONE : EXIT_RECORD_FAILED;
    options->command = arguments + optind;
    const char *contradiction = find_contradiction(options);
    if (contradiction)
        complain("%s", contradiction);
    return contradiction ? EXIT_RECORD_FAILED : GO_ON;
}

// With a duration and no count, it goes on past the ends of ranges.
void record_options_to_settings(const struct record_options *options, struct arena *arena,
                                string_array *settings)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    uint64_t start_ns = (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec + options->delay_ns;
    unsigned long count = options->count > 0 || options->duration_ns > 0 ? options->count : 1;
    bool is_timed = options->delay_ns > 0 || options->duration_ns > 0;
    array_push(settings, arena_format(arena, SPOOL_LIGHT_VARIABLE "=%d", options->is_light));
    array_push(settings, arena_format(arena, SPOOL_TIME_ALL_VARIABLE "=%d", options->times_all));
    array_push(settings, arena_format(arena, WINDOW_START_VARIABLE "=%" PRIu64, is_timed ? start_ns : 0));
    array_push(settings, arena_format(arena, WINDOW_DURATION_VARIABLE "=%" PRIu64, options->duration_ns));
    array_push(settings,
               arena_format(arena, WINDOW_RANGE_VARIABLE "=%s", options->range ? options->range : ""));
    array_push(settings, arena_format(arena, WINDOW_PROFILER_VARIABLE "=%d", options->follows_profiler));
    array_push(settings, arena_format(arena, WINDOW_COUNT_VARIABLE "=%lu", count));
}

bool record_options_limit_window(const struct record_options *options)
{
    return options->delay_ns > 0 || options->duration_ns > 0 || options->range || options->follows_profiler;
}
