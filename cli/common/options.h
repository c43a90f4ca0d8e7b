// Reads a command's options. It answers -h and --help, and complains about those that it does not know.
#pragma once

#include <getopt.h>
#include <stdbool.h>

enum {
    GO_ON = -1,              // in the place of an exit status
    FIRST_LONG_OPTION = 256, // the values below it are letters, and make short options too
};

struct command_syntax {
    const char *help;
    const struct option *options; // without --help; ends with {0}. NULL if there are none
    // The option's value is in `optarg`. False, with a message, if it is a bad one.
    bool (*take)(void *job, int option);
    bool ends_at_argument; // since a program and its own options follow
    int last_option;       // likewise, or 0
};

// `arguments` begins with the command's name. Returns GO_ON, with `optind` at the first argument that is no
// option, or else the exit status.
int options_read(const struct command_syntax *syntax, void *job, int count, char **arguments);
