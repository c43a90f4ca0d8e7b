// What the subcommands share. Each takes its own arguments, with its name first, and returns the exit status.
#pragma once

#include "cli/common/command_line.h"
#include "cli/common/options.h"
#include "support/arena.h"

#define DEFAULT_RECORDING "cuadvise.db"

enum exit_status {
    EXIT_DONE = 0,
    EXIT_CHECK_FAILED = 1,
    EXIT_BAD_INPUT = 2,
    EXIT_RECORD_FAILED = 125,
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127,
};

int command_record(int count, char **arguments);
int command_import(int count, char **arguments);
extern const struct command analyze_command;
int command_diff(int count, char **arguments);
int command_explain(int count, char **arguments);
int command_profile(int count, char **arguments);
int command_first_call(int count, char **arguments);
int command_overlap(int count, char **arguments);
int command_occupancy(int count, char **arguments);
int command_replay(int count, char **arguments);
int command_suggest(int count, char **arguments);
int command_tensor_cores(int count, char **arguments);
int command_run(int count, char **arguments);
int command_verify(int count, char **arguments);
int command_export(int count, char **arguments);
int command_doctor(int count, char **arguments);

// "cuadvise: …" on standard error.
void complain(const char *format, ...) __attribute__((format(printf, 1, 2)));

// A path within the installed tree, such as "lib/cuadvise", found from where this executable is.
const char *installed_path(struct arena *arena, const char *relative);

// " -i FILE", quoted for a shell, or "" for the default.
const char *recording_option(struct arena *arena, const char *path);
