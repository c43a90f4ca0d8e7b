// Durations and sizes as people read them. The result lives until the end of the statement's block.
#pragma once

#include <stdint.h>

struct quantity {
    char text[32];
};

const char *write_duration(struct quantity *room, int64_t ns);
const char *write_size(struct quantity *room, uint64_t bytes);
const char *write_percentage(struct quantity *room, int64_t part, int64_t whole);

#define PERCENTAGE(part, whole) write_percentage(&(struct quantity){0}, (part), (whole))
#define DURATION(ns) write_duration(&(struct quantity){0}, (int64_t)(ns))
#define SIZE(bytes) write_size(&(struct quantity){0}, (bytes))
#define PLURAL(count) ((count) == 1 ? "" : "s")
