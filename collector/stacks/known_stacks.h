// Recognizes a call stack that the thread has had often, without unwinding it.
//
// An unwinder's result follows from where it starts, and from the return addresses and saved frame pointers
// that it reads on the way. So a stack is the same as before if it starts at the same address, and those
// words are still in their places. Comparing them costs a twentieth of unwinding.
//
// All of this is for the calling thread alone, takes no lock, and may run in a signal handler.
#pragma once

#include <stddef.h>
#include <stdint.h>

struct stack_start {
    const uint64_t *frame; // the frame address of a function. What that one calls must not differ
    uint64_t caller;       // its return address
    uint64_t epoch;        // changes when addresses may mean other code
};

struct recalled_stack {
    const uint64_t *frames;
    size_t frame_count;
    uint64_t spool_key; // the caller's to set, and 0 until then
};

// NULL if the stack has to be unwound. The result lasts until the next call of known_stacks_note.
struct recalled_stack *known_stacks_recall(struct stack_start start);

// Tells of what the unwinder then found.
void known_stacks_note(struct stack_start start, const uint64_t *frames, size_t count);
