// The syntax of a JSON trace: a list of records, one on each line. Jansson would hold them all in memory.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "support/arena.h"

// The format knows only processes and threads, so every track is given as a thread.
struct trace_track {
    uint32_t pid;
    uint32_t tid;
};

struct trace_slice {
    struct trace_track track;
    const char *category;
    const char *quoted_name;
    uint64_t start_ns;
    uint64_t duration_ns;
    // An arrow leads from the slice that starts a flow to each later one with the same number. 0 is none.
    uint64_t flow;
    bool starts_flow;
};

struct trace_writer {
    FILE *out;
    bool has_records;
    bool has_arguments; // in the slice that is open
};

// A JSON string, with its quotes. Every `quoted` text below comes from here, so that it can be kept and
// reused.
const char *trace_quote(struct arena *arena, const char *text);

void trace_write_start(struct trace_writer *writer);
void trace_write_end(struct trace_writer *writer);

void trace_name_process(struct trace_writer *writer, uint32_t pid, const char *quoted);
void trace_name_track(struct trace_writer *writer, struct trace_track track, const char *quoted);

// A slice's arguments come between these two.
void trace_open_slice(struct trace_writer *writer, const struct trace_slice *slice);
void trace_close_slice(struct trace_writer *writer);

void trace_add_number(struct trace_writer *writer, const char *key, int64_t value);
void trace_add_text(struct trace_writer *writer, const char *key, const char *quoted);
