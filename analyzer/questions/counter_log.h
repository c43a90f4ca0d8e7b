// Reads what Nsight Compute logs with --csv: its own messages, and a row for each counter of each launch.
#pragma once

#include <stdbool.h>

#include "support/arena.h"
#include "support/array.h"

struct counted_launch {
    const char *id;
    const char *symbol;
    bool has_count; // any of its counters is above zero
    bool has_gap;   // any of them could not be read
};

struct counter_log {
    struct arena arena;
    ARRAY(struct counted_launch) launches;
    const char *first_error; // or NULL
};

// Passes over whatever it does not understand.
void counter_log_read(struct counter_log *log, const char *text);
void counter_log_free(struct counter_log *log);
