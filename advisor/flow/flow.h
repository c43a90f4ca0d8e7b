// The whole program as one graph. A function has an instance for each call of it, as far as a budget allows,
// so that a wrapper's buffers and streams are told apart by its callers. Beyond that, and where it calls
// itself, all calls share one instance, and it is summarized.
#pragma once

#include "advisor/flow/points_to.h"

enum access_set {
    HOST_READS,
    HOST_WRITES,
    DEVICE_READS, // by kernels and copies
    DEVICE_WRITES,
    FREED,
    ACCESS_SET_COUNT
};

// An instruction in one instance.
struct step {
    const struct instance *instance;
    uint32_t index;
};

typedef ARRAY(struct step) step_array;

// effects.h works these out.
struct effects {
    unsigned flags;
    id_set sets[ACCESS_SET_COUNT];
    struct step
        unknown; // the first that has EFFECT_UNKNOWN or EFFECT_HIDDEN; without an instance if none has
};

// How code can come to run, other than from main.
enum entry_flag {
    FROM_OUTSIDE = 1 << 0, // by its name, from a source that is not part of the program as it was parsed
    AT_ANY_TIME = 1 << 1,  // on another thread, or through a pointer that code out of sight has
};

typedef ARRAY(struct instance *) instance_array;

struct instance {
    struct graph *graph;
    uint32_t number;
    uint32_t first_slot;
    uint32_t first_step;
    step_array callers;
    instance_array *targets; // for each call of the graph
    bool is_shared;
    bool is_on_device;
    unsigned own_entries; // code out of sight calls it
    unsigned entries;     // that, or one of its callers
    struct effects summary;
};

struct flow {
    struct program *program;
    struct graphs graphs;
    struct points_to points_to;
    const cell_array *cells;
    instance_array instances; // the first is the program's start
    ARRAY(instance_array) by_function;
    ARRAY(id_array) by_node; // instructions, in the graph of the node's function
    uint32_t step_count;
    bool is_open;           // a part of the program itself is out of sight
    const char *problem;    // why nothing is known, or NULL
    struct effects threads; // of all that runs AT_ANY_TIME
    struct effects outside; // of that, and of all that runs FROM_OUTSIDE
    struct effects all;
};

// Also marks the program's live functions, and lists their calls and callers. It must not move afterwards.
void flow_build(struct flow *flow, struct program *program, const struct recording *recording);
void flow_free(struct flow *flow);

static inline const struct instruction *instruction_at(struct step step)
{
    return &step.instance->graph->instructions.items[step.index];
}

static inline uint32_t step_number(struct step step)
{
    return step.instance->first_step + step.index;
}

// Empty for a step that calls nothing.
const instance_array *step_targets(struct step step);

// For a DO_CALL: whether the program may go on without entering any of those, as when no handler is set.
bool step_may_call_nothing(struct step step);

// Whether an exception that nothing catches ends the program here.
static inline bool step_terminates(struct step step)
{
    return step.instance->number == 0 && step.index == UNWIND_INSTRUCTION;
}

// The node nearest to a step that has text: in code that the compiler writes, that of a caller. May be NULL.
const struct node *step_node(struct step step);
const char *step_place(struct arena *arena, struct step step);

const instance_array *flow_instances(const struct flow *flow, const struct function *function);

// The steps of this kind that a node has in all instances. The caller frees them.
step_array flow_steps(const struct flow *flow, const struct node *node, enum instruction_kind kind);

// As it was solved: with CELL_NOTHING, and with functions.
const id_set *flow_targets(const struct flow *flow, const struct instance *instance, value_id value);

// These add to `memory`. The first is for a value of the step's instruction.
void flow_memory(const struct flow *flow, struct step step, value_id value, id_set *memory);
void flow_argument_memory(const struct flow *flow, const struct node *argument, id_set *memory);
void flow_variable_memory(const struct flow *flow, const struct symbol *variable, id_set *memory);
void flow_field_memory(const struct flow *flow, const struct symbol *field, id_set *memory);
void flow_made_memory(const struct flow *flow, const struct node *maker, id_set *memory);

// For a statement's DO_ENTER or DO_LEAVE: whether all paths from there end in a failing exit.
bool flow_is_doomed_at(const struct flow *flow, const struct node *statement, enum instruction_kind kind);

// Whether the instance is called once at most in the whole run.
bool instance_runs_once(const struct instance *instance);

// Whether a cell stands for one place at a time.
bool flow_is_one_place(const struct flow *flow, uint32_t cell);

// Whether the node may run on a thread other than main's, or on several.
bool flow_may_run_in_parallel(const struct flow *flow, const struct node *node);
