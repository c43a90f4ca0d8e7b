// What the commands that read a recording share.
#pragma once

#include "analyzer/findings/analysis.h"
#include "analyzer/questions/overview.h"
#include "cli/common/cli.h"
#include "cli/common/loading.h"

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
    rank_summaries other_ranks;
    struct analysis analysis;
    struct overview overview; // if it is wanted
};

// Rows for a table of options. `field` is the job's struct reading.
// clang-format off
#define INPUT_OPTION(job, field) \
    {"input", "FILE", VALUE_FILE, "the recording", TAKEN_BY(reading_take_input, job, field), .letter = 'i', \
     .by_default = DEFAULT_RECORDING, .details = "for several, repeat it or quote a pattern"}
#define FORMAT_OPTION(job, field) \
    {"format", "FORMAT", VALUE_CHOICE, "the form of the report", TAKEN_BY(reading_take_format, job, field), \
     .choice = reading_format_name, .by_default = "text"}
// clang-format on

// The table of a command that has only these two, and a struct reading for its job.
extern const struct option_row reading_only_options[];

bool reading_take_input(void *reading, const struct given_option *given);
bool reading_take_format(void *reading, const struct given_option *given);
const char *reading_format_name(size_t index);

// Adds a file, or a pattern for several. False, with a message, if there are too many.
bool reading_add_input(struct reading *reading, const char *pattern);

// The same for each argument that is left once the options are read.
bool reading_add_operands(struct reading *reading, int count, char **arguments);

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
