// All work that the program may give the GPU: what it touches after its call has returned, and its stream.
#pragma once

#include "advisor/flow/effects.h"
#include "advisor/prove/streams.h"

struct gpu_work {
    struct step step;
    struct handle stream;
    id_set reads;
    id_set writes;
    unsigned effects;
    bool is_unseen; // what code out of sight may have left running
};

typedef ARRAY(struct gpu_work) gpu_work_array;

struct gpu_usage {
    gpu_work_array works; // those of one stream are neighbours
    id_set writes;
    unsigned stream_kinds;          // that any may be in
    bool registers_memory;          // so that any may be pinned
    const struct gpu_work *polling; // one that may run until the host or other work lets it end, or NULL
};

// The recording shows the streams that libraries make for themselves.
void gpu_usage_find(struct gpu_usage *usage, const struct flow *flow, const struct recording *recording);
void gpu_usage_free(struct gpu_usage *usage);

// What some code out of sight may have left running, or NULL.
const struct gpu_work *find_unseen_work(const struct gpu_usage *usage);

bool works_share_stream(const struct gpu_work *first, const struct gpu_work *second);

static inline bool gpu_usage_has_side_streams(const struct gpu_usage *usage)
{
    return usage->stream_kinds & (MAY_BE_BLOCKING | MAY_BE_NON_BLOCKING);
}

// Whether the legacy stream may order the work of others.
static inline bool gpu_usage_mixes_streams(const struct gpu_usage *usage)
{
    return usage->stream_kinds & MAY_BE_LEGACY && usage->stream_kinds & MAY_BE_BLOCKING;
}

bool copy_is_upload(const struct node *copy);
bool copy_is_download(const struct node *copy);
bool call_gives_gpu_work(const struct node *call);

// Whether a copy returns only when its stream's earlier work is done. That is certain of a blocking download
// alone, and only if it has bytes to move.
bool copy_waits(const struct flow *flow, struct step copy, bool may_be_empty);
