// The options of `record`, and the environment that passes them to the collector.
#pragma once

#include <stdbool.h>

#include "support/arena.h"
#include "support/array.h"

struct record_options {
    const char *output; // a pattern
    bool is_light;
    bool times_all;
    uint64_t delay_ns;
    uint64_t duration_ns; // or 0
    const char *range;
    bool follows_profiler;
    unsigned long count;
    char **command;
};

// The command itself, in record.c.
int command_record(int count, char **arguments);

// Returns GO_ON, or the exit status.
int record_options_read(struct record_options *options, int count, char **arguments);

// Appends NAME=VALUE strings. The delay counts from now.
void record_options_to_settings(const struct record_options *options, struct arena *arena,
                                string_array *settings);

bool record_options_limit_window(const struct record_options *options);
