// The options of `analyze` that choose among the findings: the filters, the baseline and the gate.
#pragma once

#include "analyzer/ci/gate.h"
#include "analyzer/findings/selection.h"
#include "report/ci/baseline.h"

// Starts zeroed.
struct choosing {
    struct arena arena;
    struct filter filter;
    struct gate gate;
    struct baseline baseline;
    const char *baseline_path;
    const char *new_baseline_path;
};

// Each takes an option's value. False, with a message, for a bad one.
bool choosing_add_kinds(struct choosing *choosing, const char *list);
bool choosing_set_least_saving(struct choosing *choosing, const char *amount);
bool choosing_add_to_gate(struct choosing *choosing, const char *list);

// Before the recording is read, so that a bad file fails at once. False with a message.
bool choosing_read_baseline(struct choosing *choosing);

// Writes the new baseline, leaves findings out, and checks the gate. False with a message.
bool choosing_apply(struct choosing *choosing, struct analysis *analysis);

// Says what the gate found, and returns the exit status.
int choosing_conclude(const struct choosing *choosing);

void choosing_free(struct choosing *choosing);
