// Finds the functions that are missing between two neighbours on a stack, because they ended in a jump. The
// debug info of optimized code says which function each call names, and where each function jumps to another.
#pragma once

#include "store/debug_module.h"

struct code_place {
    struct debug_module *module;
    uint64_t offset;
};

struct tail_call {
    struct code_place place;
    bool is_at_jump; // otherwise only the function is known, as several of its jumps may have been taken
};

typedef ARRAY(struct tail_call) tail_call_array;

// Looks for a function in the other modules of the process.
struct export_finder {
    bool (*find)(void *context, const char *name, struct code_place *place);
    void *context;
};

// The caller's place is the last byte of its call. Appends what lies between, outermost first.
void tail_calls_find(struct code_place caller, struct code_place callee, struct export_finder exports,
                     tail_call_array *found);
