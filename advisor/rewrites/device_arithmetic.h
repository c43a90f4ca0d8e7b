// Moves the arithmetic that leads from downloaded numbers to a launch's arguments into the kernel.
#pragma once

#include "advisor/rewrites/kernel_signature.h"
#include "advisor/rewrites/late_work.h"

// How the kernel is given the downloaded numbers.
struct device_inputs {
    const char *const *arguments; // for each of the row's fetches, or NULL to pass their sources
    const char *wrapper;          // the class template that they are of, or NULL if they are pointers
};

struct moved_arithmetic {
    parameter_change_list changes;
    const char *lines;  // for the start of the kernel
    bool may_round;     // differently than on the host
    node_array sources; // the host's statements that it repeats
};

// Returns NULL, or why the device cannot work out the launch's arguments.
const char *move_arithmetic(const struct late_work *work, const struct node *statement,
                            struct device_inputs inputs, struct moved_arithmetic *moved);
void moved_arithmetic_free(struct moved_arithmetic *moved);

// The variable that a statement declares or assigns to as a whole, or NULL.
struct symbol *variable_set_by(const struct node *statement);

// The variable whose address a download is given, or NULL.
struct symbol *fetched_variable(const struct fetch *fetch);
