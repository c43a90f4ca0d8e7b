// One item in a stream.
#pragma once

#include <cuda.h>
#include <stdbool.h>
#include <stdint.h>

#include "device_output.h"

enum {
    MOST_STREAMS = 64
};

// A set of work that holds whatever any of it comes after: the first `counts[i]` items of each stream.
struct frontier {
    uint32_t counts[MOST_STREAMS];
    uint64_t end_ns; // on the timeline
};

enum work_kind {
    WORK_MARKER,
    WORK_KERNEL,
    WORK_UPLOAD,
    WORK_DOWNLOAD,
    WORK_DEVICE_COPY,
    WORK_FILL,
};

struct work {
    enum work_kind kind;
    void (*run)(struct work *work); // may be NULL
    const char *name;               // of a kernel
    size_t moved_bytes;
    uint64_t duration_ns; // a kernel adds to it as it runs
    bool has_faulted;
    struct device_output output;

    struct work *next;
    uint64_t number;
    struct frontier after;

    size_t detail_bytes;
    _Alignas(16) unsigned char details[]; // for `run`
};

// The details are zeroed. The stream that is given the work frees it.
struct work *work_new(enum work_kind kind, void (*run)(struct work *work), size_t detail_bytes);
struct work *work_copy(const struct work *work);

void frontier_join(struct frontier *frontier, const struct frontier *other);
