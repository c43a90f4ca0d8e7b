// What each pointer may point to, whatever the order of the program's statements. It solves constraints
// between slots, each of which holds a set of cells. More can be added at any time.
#pragma once

#include "advisor/flow/cells.h"

// What is done with each cell that comes into a slot.
struct slot_use {
    enum constraint_kind kind;
    uint32_t other; // a slot; for BIND_CALL, the caller's number for the call
    const struct symbol *field;
    enum memory_class memory;
    bool is_target; // of COPY_CONTENTS
    int64_t bytes;  // of SELECT_BYTES
};

struct slot {
    id_set cells;
    id_array fresh; // not yet passed on
    id_array successors;
    ARRAY(struct slot_use) uses;
};

enum {
    NO_CALL = UINT32_MAX
};

// A call has got a new target. With NO_CALL, a function has escaped.
struct discovery {
    uint32_t call;
    uint32_t cell;
};

struct points_to {
    cell_array cells;
    ARRAY(struct slot) slots;
    id_array open_slots;
    struct map edges;
    struct map copies;
    ARRAY(struct discovery) discoveries; // for the caller to take
    uint64_t work;
};

void points_to_init(struct points_to *analysis);
void points_to_free(struct points_to *analysis);

// Returns the first.
uint32_t points_to_add_slots(struct points_to *analysis, uint32_t count);
uint32_t points_to_add_root(struct points_to *analysis, struct cell root);

void points_to_add_cell(struct points_to *analysis, uint32_t slot, uint32_t cell);
void points_to_add_edge(struct points_to *analysis, uint32_t from, uint32_t to);
void points_to_add_use(struct points_to *analysis, uint32_t slot, struct slot_use use);

// What is put there escapes.
uint32_t points_to_escape_slot(const struct points_to *analysis);

// False if the work has passed this limit.
bool points_to_solve(struct points_to *analysis, uint64_t most_work);

// Once it is solved: adds the memory that a slot points to.
void points_to_memory(const struct points_to *analysis, uint32_t slot, id_set *memory);

// Adds all that can be reached from these cells through the pointers in them.
void points_to_close(const struct points_to *analysis, id_set *memory);
