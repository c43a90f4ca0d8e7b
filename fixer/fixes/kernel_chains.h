// Launches with copies of their arguments, and the graphs that are chains of them. One thread at a time may
// call these.
#pragma once

#include "fixer/base/plan.h"
#include "fixer/fixes/launch_runs.h"
#include "fixer/reach/kernels.h"

enum {
    MOST_ARGUMENT_BYTES = 4096
};

struct held_launch {
    struct plain_launch launch;
    struct kernel_facts facts;
    struct site *site;
    size_t argument_bytes;
    _Alignas(16) unsigned char arguments[MOST_ARGUMENT_BYTES];
};

// False if the kernel's parameters are unknown or too large, or it has clusters, which a node reads
// otherwise.
bool held_launch_fill(struct held_launch *held, const struct plain_launch *launch, void **arguments);

CUresult held_launch_make(struct held_launch *held);

enum chain_result {
    CHAIN_LAUNCHED,
    CHAIN_NOT_YET, // these kernels have not come often enough in this run
    CHAIN_REFUSED,
};

// The graph is kept, and its nodes are set where they differ from the last time.
enum chain_result chain_launch(uint64_t run_key, struct held_launch *launches, size_t count);

void chains_destroy(void);

// When the context has ended, and the graphs with it.
void chains_forget(void);
