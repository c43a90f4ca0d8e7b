// A command and its table of options. Reading the command line, --help, the manual page and the completion
// for each shell all come from this one description, so a new option is a new row.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "support/array.h"

// What a shell offers for a value, and what is checked before the command sees it.
enum value_kind {
    VALUE_OTHER, // nothing that can be offered
    VALUE_FILE,
    VALUE_OUTPUT_FILE, // "-" never names a file: see `why_only_a_file`
    VALUE_FOLDER,
    VALUE_PROGRAM,
    VALUE_INVOCATION, // a program and its own arguments, to the end of the line
    VALUE_FINDING_KIND,
    VALUE_CHOICE,  // one of the row's choices
    VALUE_CHOICES, // several of them, which the command checks
};

// An option as it stands on the command line.
struct given_option {
    const char *name;  // in full, without the dashes
    const char *value; // never empty; NULL for a flag
    size_t choice;     // for VALUE_CHOICE, the value's index
};

// One of the ways in which a value can be written.
struct value_form {
    const char *syntax;
    const char *help;
};

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the order is that in which a row reads best
struct option_row {
    const char *name;     // NULL ends the table
    const char *argument; // such as "FILE"; NULL for a flag
    enum value_kind kind;
    const char *help; // a short phrase, which shells show too

    // Set by STORED_IN or TAKEN_BY. False, with a message, for a bad value.
    bool (*take)(void *field, const struct given_option *given);
    size_t field_offset;

    // The rest may be left out.
    char letter;
    const char *by_default;
    const char *details;                 // what --help and the manual add to the phrase
    const char *(*choice)(size_t index); // NULL after the last
    const struct value_form *forms;      // ends with {0}
    const char *why_only_a_file;         // refuses "-", which the command must else take for standard output
};

// `field` is a member of the struct `job`. The function gets its address.
#define TAKEN_BY(function, job, field) .take = (function), .field_offset = offsetof(struct job, field)
#define TAKEN_BY_JOB(function) .take = (function)

// A bool becomes true, a string holds the last value, and a string_array holds all values.
// clang-format off
#define STORED_IN(job, field) \
    TAKEN_BY(_Generic(((struct job *)NULL)->field, \
                      bool: option_set_flag, const char *: option_set_string, string_array: option_add_string), \
             job, field)
// clang-format on

bool option_set_flag(void *flag, const struct given_option *given);
bool option_set_string(void *string, const struct given_option *given);
bool option_add_string(void *strings, const struct given_option *given);

// Complains that the option needs something else, such as "a number from 1 up". Returns false.
bool option_refuse(const struct given_option *given, const char *wanted);

#define STRINGS(...) ((const char *const[]){__VA_ARGS__, NULL})

// In all texts, `this` is code. Lines are broken when they are shown.
struct command {
    const char *name;
    const char *summary;       // a phrase, for the list of commands
    const char *const *usages; // STRINGS: what may follow the name
    const char *description;
    const struct option_row *options; // without --help
    enum value_kind operands;
    const char *notes;           // after the options, or NULL
    const char *const *examples; // STRINGS: whole command lines

    // `arguments` begins with the command's name. Returns the exit status.
    int (*run)(int count, char **arguments);
};
