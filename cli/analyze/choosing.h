// The options of `analyze` that choose among the findings: the filters, the baseline and the gate.
#pragma once

#include "analyzer/ci/gate.h"
#include "analyzer/findings/selection.h"
#include "cli/common/command.h"
#include "report/ci/baseline.h"

// Starts zeroed.
struct choosing {
    struct arena arena;
    struct filter filter;
    struct gate gate;
    struct baseline baseline;
    const char *baseline_path;
    const char *new_baseline_path;
    const char *least_saving; // as it was given, or NULL
};

// For the table of options. The field is a struct choosing.
bool choosing_take_kinds(void *field, const struct given_option *given);
bool choosing_take_least_saving(void *field, const struct given_option *given);
bool choosing_take_gate(void *field, const struct given_option *given);

// Whether the new baseline goes to standard output, where it takes the report's place.
bool choosing_prints_baseline(const struct choosing *choosing);

// Before the recording is read, so that a bad file fails at once. False with a message.
bool choosing_read_baseline(struct choosing *choosing);

// Writes the new baseline, leaves findings out, and checks the gate. False with a message.
bool choosing_apply(struct choosing *choosing, struct analysis *analysis);

// The options that leave findings out, as a shell would take them, or NULL if there is none. `most_groups` is
// the value of --top, or 0.
const char *choosing_describe(struct choosing *choosing, size_t most_groups);

// Leaves out all but so many groups, and returns how many findings that were. 0 keeps all.
size_t choosing_keep_largest(struct analysis *analysis, size_t most_groups);

// Says what the gate found, and returns the exit status.
int choosing_conclude(const struct choosing *choosing);

void choosing_free(struct choosing *choosing);
