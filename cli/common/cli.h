// What the subcommands share.
#pragma once

#include "cli/common/command_line.h"
#include "support/arena.h"

#define DEFAULT_RECORDING "cuadvise.db"
#define WHY_RECORDING_IS_A_FILE "a recording is a database, so name a file for it"

enum exit_status {
    EXIT_DONE = 0,
    EXIT_CHECK_FAILED = 1,
    EXIT_BAD_INPUT = 2,
    EXIT_RECORD_FAILED = 125,
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127,
};

extern const struct command analyze_command;
extern const struct command diff_command;
extern const struct command doctor_command;
extern const struct command explain_command;
extern const struct command export_command;
extern const struct command first_call_command;
extern const struct command import_command;
extern const struct command occupancy_command;
extern const struct command overlap_command;
extern const struct command profile_command;
extern const struct command record_command;
extern const struct command replay_command;
extern const struct command run_command;
extern const struct command suggest_command;
extern const struct command tensor_cores_command;
extern const struct command verify_command;

// "cuadvise: …" on standard error.
void complain(const char *format, ...) __attribute__((format(printf, 1, 2)));

// A path within the installed tree, such as "lib/cuadvise", found from where this executable is.
const char *installed_path(struct arena *arena, const char *relative);

// " -i FILE", quoted for a shell, or "" for the default.
const char *recording_option(struct arena *arena, const char *path);
