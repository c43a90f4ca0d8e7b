// What the commands that read a recording share.
#pragma once

#include "analyzer/findings/analysis.h"
#include "analyzer/questions/overview.h"
#include "cli/common/cli.h"

#define INPUT_OPTION_HELP                                                \
    "  -i, --input FILE      the recording (default: " DEFAULT_RECORDING \
    "); for several, repeat it or quote a pattern\n"
#define READING_OPTIONS_HELP INPUT_OPTION_HELP "      --format FORMAT   text (the default) or json\n"

enum {
    MAX_INPUT_OPTIONS = 1024
};

// Starts zeroed.
struct reading {
    const char *patterns[MAX_INPUT_OPTIONS]; // as they were given with -i
    size_t pattern_count;
    const char *path; // of the first recording, once it is open

    bool wants_json;
    bool hides_warnings;
    bool names_recording_in_warnings;
    bool tells_of_estimates;
    bool shows_not_judged; // in its text, so that no warning has to
    bool wants_overview;
    struct recording recording;
    struct analysis analysis;
    struct overview overview; // if it is wanted
};

enum {
    FORMAT_OPTION = FIRST_LONG_OPTION,
    FIRST_OWN_OPTION,
};

// clang-format off
#define READING_OPTIONS \
    {"input", required_argument, NULL, 'i'}, \
    {"format", required_argument, NULL, FORMAT_OPTION}
// clang-format on

// Takes one of these for a struct reading. False, with a message, if the format is neither "text" nor "json".
bool reading_take_option(void *reading, int option);

// A row for a table of options. `field` is the job's struct reading.
// clang-format off
#define INPUT_OPTION(job, field) \
    {"input", "FILE", VALUE_FILE, "the recording", TAKEN_BY(reading_take_input, job, field), .letter = 'i', \
     .by_default = DEFAULT_RECORDING, .details = "for several, repeat it or quote a pattern"}
// clang-format on

bool reading_take_input(void *reading, const struct given_option *given);

// Adds a file, or a pattern for several. False, with a message, if there are too many.
bool reading_add_input(struct reading *reading, const char *pattern);

// For a command with no options of its own. Returns GO_ON, or the exit status.
int reading_read_options(struct reading *reading, const char *help, int count, char **arguments);

// Once the options are read. False, with a message, if an argument is left.
bool has_no_more_arguments(int count, char **arguments);

// The files that the patterns stand for. The caller frees the array.
string_array reading_list_paths(struct arena *arena, const struct reading *reading);

// Loads and analyzes the recording, and prints its warnings. False, with a message, if it cannot be read.
bool reading_open(struct reading *reading);
void reading_close(struct reading *reading);

// Also before it is open.
const char *reading_first_path(const struct reading *reading);

// The finding with this ID. NULL, with a message, if there is none.
const struct finding *reading_find(const struct reading *reading, const char *id);

// recording_option for all that were given.
const char *reading_options(struct reading *reading);
