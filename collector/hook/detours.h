// Finds a place for a jump on the way to each system call, and writes the stub that it leads to.
#pragma once

#include "collector/hook/library_code.h"

enum {
    MOST_STUB_BYTES = 192
};

struct detours {
    unsigned char *next_stub;
    size_t patch_count;
    struct patch patches[2 * MAX_SITES];
};

// `next_stub` must have MOST_STUB_BYTES for each site, within JUMP_REACH_BYTES of the library. The library is
// not changed yet. Returns NULL, or a site that has no such place.
const unsigned char *detours_plan(struct detours *detours, struct library_code *code);
