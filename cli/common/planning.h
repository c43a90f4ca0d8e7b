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

// Rows for a table of options. `field` is the job's struct planning.
// clang-format off
#define COMPILE_COMMANDS_OPTION(job, field) \
    {"compile-commands", "PATH", VALUE_FILE, "compile_commands.json, or its folder", \
     STORED_IN(job, field.compile_commands), .letter = 'p', .by_default = "look near the sources"}
#define LIKELY_OPTION(job, field) \
    {"likely", .help = "also make edits that only the recording supports, and state what they assume", \
     STORED_IN(job, field.request.allows_likely)}
// clang-format on

// Takes the arguments after "--". Returns the number of those before it, which are for command_line_read.
int planning_take_compiler_flags(struct planning *planning, int count, char **arguments);

// Takes the arguments that are no options.
void planning_take_ids(struct planning *planning, int count, char **arguments);

// Opens the recording, and completes `request` for plan_make. False, with a message, for bad input.
bool planning_open(struct planning *planning);

// Its two halves, for a command that works on the analysis in between.
bool planning_open_recording(struct planning *planning);
bool planning_prepare(struct planning *planning);

// Also for one that was never opened, or failed to open.
void planning_free(struct planning *planning);
