// An unwinding table for stubs, in the format of .eh_frame. It shows each stretch of a stub as called from
// the place in the library whose work it is doing.
#pragma once

#include <stdbool.h>

enum {
    STUB_FRAME_BYTES = 48 // the table's start, and each entry
};

struct stub_frames {
    unsigned char *start;
    unsigned char *next;
};

// The room must be zeroed, and larger than all that is added.
struct stub_frames stub_frames_begin(unsigned char *room);

// `place` is the library's instruction that comes next. `has_frame`: the stub has moved the stack pointer.
void stub_frames_add(struct stub_frames *frames, const unsigned char *start, const unsigned char *end,
                     const unsigned char *place, bool has_frame);
