// Reads a command's options by its table. It answers -h and --help, and complains about what it does not
// know.
#pragma once

#include <getopt.h>

#include "cli/common/command.h"

enum {
    GO_ON = -1 // in the place of an exit status
};

// Hands each option to its row, with the row's field of `job`. `arguments` begins with the command's name.
// Returns GO_ON, with `optind` at the first argument that is no option, or else the exit status.
int command_line_read(const struct command *command, void *job, int count, char **arguments);
