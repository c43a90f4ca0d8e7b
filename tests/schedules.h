// A brute-force interpreter for tiny CUDA programs. It tries every order in which the GPU may run their work,
// by the rules of the programming guide, and shares no code with the analyzer.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    MAX_STEPS = 16,
    STREAM_COUNT = 4, // 0 is the legacy stream, 1 and 2 are blocking, and 3 is not
    CELL_COUNT = 4,   // buffers of one value each: 0 and 1 on the device, 2 and 3 pinned
    FIRST_HOST_CELL = 2,
};

enum step_kind {
    STEP_KERNEL, // changes `target`, by what `source` holds
    STEP_COPY,
    STEP_FILL,
    STEP_RECORD, // the event `target`
    STEP_JOIN,
    STEP_MARK, // takes its turn in its stream, and does nothing
    STEP_WAIT_DEVICE,
    STEP_WAIT_STREAM,
    STEP_WAIT_EVENT,
    STEP_READ,
    STEP_WRITE,
    STEP_NOTHING,
};

struct step {
    enum step_kind kind;
    int stream;
    int target;
    int source;
    bool blocks; // the host waits until this step is done
};

struct tiny_program {
    struct step steps[MAX_STEPS];
    int count;
};

// Whether the host never races with the GPU, and reads the same values in every schedule. If so, `outcome` is
// a hash of them.
bool is_deterministic(const struct tiny_program *program, uint64_t *outcome);

// Runs each step as soon as it is issued, and tells for each copy whether it left its target as it was.
void run_in_order(const struct tiny_program *program, bool changed_nothing[MAX_STEPS]);
