#include "cli/record/record_options.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>

#include "cli/common/cli.h"
#include "spool_format.h"

static bool take_seconds(uint64_t *time_ns, const struct given_option *given, double least)
{
    const double most = 1e8;
    char *end;
    double seconds = strtod(given->value, &end);
    bool is_valid = *end == '\0' && seconds >= least && seconds <= most;
    if (is_valid)
        *time_ns = (uint64_t)(seconds * 1e9);
    return is_valid || option_refuse(given, "a number of seconds, such as 30 or 0.5");
}

static bool take_delay(void *delay_ns, const struct given_option *given)
{
    return take_seconds(delay_ns, given, 0);
}

static bool take_duration(void *duration_ns, const struct given_option *given)
{
    const double shortest = 0.001;
    return take_seconds(duration_ns, given, shortest);
}

static bool take_count(void *field, const struct given_option *given)
{
    unsigned long *count = field;
    char *end;
    *count = strtoul(given->value, &end, 10);
    return (*end == '\0' && *count > 0 && *count <= INT32_MAX) ||
           option_refuse(given, "a whole number from 1 on");
}

static const struct option_row rows[] = {
    {"output", "FILE", VALUE_OUTPUT_FILE, "write the recording here", STORED_IN(record_options, output),
     .letter = 'o', .by_default = DEFAULT_RECORDING,
     .details = "in the name, %p is the process ID, %h the host, and %q{VARIABLE} comes from the environment",
     .why_only_a_file = WHY_RECORDING_IS_A_FILE},
    {"light", .help = "take times and stacks only, without memory evidence",
     STORED_IN(record_options, is_light)},
    {"time-all", .help = "time all GPU work, and not only some rounds of a steady loop",
     STORED_IN(record_options, times_all)},
    {"delay", "SECONDS", VALUE_OTHER, "record nothing before this time",
     TAKEN_BY(take_delay, record_options, delay_ns)},
    {"duration", "SECONDS", VALUE_OTHER, "record for no longer than this",
     TAKEN_BY(take_duration, record_options, duration_ns), .details = "the program runs on"},
    {"range", "NAME", VALUE_OTHER, "record from the start of this NVTX range to its end",
     STORED_IN(record_options, range)},
    {"profiler-api", .help = "record from cudaProfilerStart to cudaProfilerStop",
     STORED_IN(record_options, follows_profiler)},
    {"count", "N", VALUE_OTHER, "go on until the Nth end of the range, or cudaProfilerStop",
     TAKEN_BY(take_count, record_options, count), .by_default = "1"},
    {0},
};

static const char *find_contradiction(const struct record_options *options)
{
    if (!options->command[0])
        return "name the program to record, as in `cuadvise record ./app`";
    if (options->range && options->follows_profiler)
        return "--range and --profiler-api both say when to record: give one of them";
    if (options->count > 0 && !options->range && !options->follows_profiler)
        return "--count counts ranges: give it with --range or --profiler-api";
    return NULL;
}

int record_options_read(struct record_options *options, int count, char **arguments)
{
    *options = (struct record_options){.output = DEFAULT_RECORDING};
    int status = command_line_read(&record_command, options, count, arguments);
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

const struct command record_command = {
    .name = "record",
    .summary = "run a program once, and record what it does with the GPU",
    .usages = STRINGS("[OPTION...] PROGRAM [ARGUMENT...]"),
    .description = "Runs a program once and records what it does with the GPU. Its input, output and exit "
                   "status pass through. Build it with -g, so that findings have lines and can be patched.",
    .options = rows,
    .operands = VALUE_INVOCATION,
    .examples = STRINGS("cuadvise record ./app input.dat",
                        "cuadvise record -o train.db --delay 60 --range step --count 20 python train.py",
                        "mpirun -n 4 cuadvise record -o 'rank%q{OMPI_COMM_WORLD_RANK}.db' ./solver"),
    .run = command_record,
};
