// Decides whether a run behaved like the original's runs of the same command.
#pragma once

#include "verifier/runs.h"

typedef ARRAY(struct observation) observation_list;

// The original's runs of one command. They all ended with the same status.
struct evidence {
    struct run_command command;
    observation_list plain;
    observation_list delayed;
};

// What one kind of leniency left uncompared in one output, for the user.
struct caveat {
    uint64_t key;
    size_t line_count;
    const char *text;
};

typedef ARRAY(struct caveat) caveat_list;

enum standard {
    STANDARD_PLAIN,   // what the plain runs agree on
    STANDARD_DELAYED, // what the plain and the delayed ones agree on
};

// Sets `mismatch` to the first difference, or NULL. The run must be the latest, for the check command's sake.
// `caveats` may be NULL.
bool judge_run(struct runner *runner, const struct evidence *evidence, enum standard standard,
               const struct observation *run, caveat_list *caveats, const char **mismatch,
               struct error *error);

// "ends with status 1", and the end of its standard error; or how long it ran without ending.
const char *describe_end(struct arena *arena, const struct observation *run);
