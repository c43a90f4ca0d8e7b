// One compile_commands.json, and the flags that it has for a source.
#pragma once

#include "advisor/flags/build_flags.h"
#include "support/error.h"

#define COMPILE_COMMANDS_NAME "compile_commands.json"

struct compile_commands {
    const char *folder; // without symbolic links
    struct json_t *entries;
};

struct compiled_file {
    const char *path;          // here, without symbolic links
    const char *recorded_path; // in the debug info
    const char *executable;    // its name chooses among several commands for the file
};

// Fails, with nothing to free, for a file that cannot be read, is not JSON or has another shape.
bool compile_commands_load(struct arena *arena, struct compile_commands *commands, const char *path,
                           struct error *error);
void compile_commands_free(struct compile_commands *commands);

// Adds to `flags`. False if there is no command for the file, here or where its tree was before.
bool compile_commands_flags(struct arena *arena, const struct compile_commands *commands,
                            const struct compiled_file *file, struct build_flags *flags);
