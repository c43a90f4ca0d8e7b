// How the whole program uses the GPU: what any pending work may touch, and which streams it may be in.
#pragma once

#include "advisor/flow/effects.h"

// A call that gives the GPU work, or may.
struct gpu_work {
    const struct node *call;
    const struct symbol *stream; // as gpu_usage_fixed_stream gives it
    id_set reads;                // after the call has returned
    id_set writes;
};

struct gpu_usage {
    ARRAY(struct gpu_work) works;
    id_set reads; // by work that can outlast its call
    id_set writes;
    bool prints;
    bool has_side_streams; // any but the legacy default stream
    bool has_non_blocking_streams;
    const struct symbol
        *only_stream; // the one variable that all work outside the legacy stream names, or NULL
    bool uses_legacy_stream;
};

// The recording tells what the source cannot: whether stream 0 is each thread's own.
void gpu_usage_find(struct gpu_usage *usage, struct effect_analysis *effects,
                    const struct recording *recording);
void gpu_usage_free(struct gpu_usage *usage);

// Whether all work is in one stream, be that the legacy one or another.
bool gpu_usage_has_one_stream(const struct gpu_usage *usage);

// The variable that a call's stream argument is, if that holds one stream throughout; otherwise NULL.
const struct symbol *gpu_usage_stream_variable(struct effect_analysis *effects, const struct node *call);

// The same, if that is one stream in the whole run. A parameter is followed to the variable that all callers
// give it.
const struct symbol *gpu_usage_fixed_stream(struct effect_analysis *effects, const struct node *call);

bool copy_is_upload(const struct node *copy);
bool copy_is_download(const struct node *copy);
bool call_gives_gpu_work(const struct node *call);
