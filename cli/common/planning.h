// What the commands that plan edits share: finding IDs, --likely, and the flags for the parser.
#pragma once

#include "advisor/plan/plan.h"
#include "cli/common/reading.h"

// Starts zeroed.
struct planning {
    struct reading reading;
    struct plan_request request;
    string_array ids;
    string_array compiler_flags;
    const char *compile_commands; // the value of -p, or NULL
    bool is_open;
};

enum {
    LIKELY_OPTION = FIRST_OWN_OPTION,
    FIRST_OPTION_AFTER_PLANNING,
};

// clang-format off
#define PLANNING_OPTIONS \
    READING_OPTIONS, \
    {"likely", no_argument, NULL, LIKELY_OPTION}, \
    {"compile-commands", required_argument, NULL, 'p'}
// clang-format on
#define COMPILE_COMMANDS_HELP         \
    "  -p, --compile-commands PATH\n" \
    "                        compile_commands.json, or its folder (default: look near the sources)\n"
#define PLANNING_HELP                                                                                   \
    READING_OPTIONS_HELP COMPILE_COMMANDS_HELP "      --likely          also make edits that only the " \
                                               "recording supports, and state what they assume\n"

// A row for a table of options. `field` is the job's struct planning.
// clang-format off
#define COMPILE_COMMANDS_OPTION(job, field) \
    {"compile-commands", "PATH", VALUE_FILE, "compile_commands.json, or its folder", \
     STORED_IN(job, field.compile_commands), .letter = 'p', .by_default = "look near the sources"}
// clang-format on

// Takes the arguments after "--". Returns the number of those before it, which are for options_read.
int planning_take_compiler_flags(struct planning *planning, int count, char **arguments);

// Takes one of PLANNING_OPTIONS. False, with a message, if its value is a bad one.
bool planning_take_option(struct planning *planning, int option);

// Takes the arguments that are no options.
void planning_take_ids(struct planning *planning, int count, char **arguments);

// Opens the recording, and completes `request` for plan_make. False, with a message, for bad input.
bool planning_open(struct planning *planning);

// Its two halves, for a command that works on the analysis in between.
bool planning_open_recording(struct planning *planning);
bool planning_prepare(struct planning *planning);

// Also for one that was never opened, or failed to open.
void planning_free(struct planning *planning);
