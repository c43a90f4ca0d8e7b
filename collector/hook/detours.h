// Finds a place for a jump on the way to each system call, and writes the stub that it leads to.
#pragma once

#include "collector/hook/library_code.h"
#include "collector/hook/stub_frames.h"

enum {
    MOST_MOVED = 8,
    MOST_STUB_BYTES = 192,
    MOST_FRAMES_BYTES = (MOST_MOVED + 3) * STUB_FRAME_BYTES,
};

struct detours {
    unsigned char *next_stub;
    struct stub_frames frames;
    size_t patch_count;
    struct patch patches[2 * MAX_SITES];
};

// `next_stub` must have MOST_STUB_BYTES for each site, within JUMP_REACH_BYTES of the library, and `frames`
// MOST_FRAMES_BYTES. The library is not changed yet. Returns NULL, or a site that has no such place.
const unsigned char *detours_plan(struct detours *detours, struct library_code *code);
