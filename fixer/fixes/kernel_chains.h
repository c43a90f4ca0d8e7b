// Launches with copies of their arguments, and the graphs that are chains of them. One thread at a time may
// call these.
#pragma once

#include "fixer/base/plan.h"
#include "fixer/fixes/launch_runs.h"
#include "fixer/reach/kernels.h"

enum {
    MOST_ARGUMENT_BYTES = 1024
};

struct held_launch {
    struct plain_launch launch;
    struct kernel_facts facts;
    struct site *site;
    size_t argument_bytes;
    _Alignas(16) unsigned char arguments[MOST_ARGUMENT_BYTES];
};

// False if the kernel's parameters are unknown or too large.
bool held_launch_fill(struct held_launch *held, const struct plain_launch *launch, void **arguments);

CUresult held_launch_make(struct held_launch *held);

// Whether a run's place has a graph, or there is room for one more.
bool chain_is_available(size_t place);

// The place's graph is kept, and its nodes are set where they differ from the last time. False if nothing was
// launched.
bool chain_launch(size_t place, struct held_launch *launches, size_t count);

void chains_destroy(void);

// When the context has ended, and the graphs with it.
void chains_forget(void);
