// What a fuzz target defines, and what all of them share. docs/architecture.md says how they run.
#pragma once

#include <stdint.h>

#include "support/array.h"
#include "support/text.h"

typedef ARRAY(struct text) input_list;

// A target defines these two. It ends the program if it finds a fault.
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
void fuzz_add_seeds(input_list *seeds);

// A path in a private folder, which is removed at the exit. It lives as long as the program.
const char *fuzz_path(const char *name);

void fuzz_write(const char *path, const void *bytes, size_t count);

// Aborts with the message, unless the claim holds.
void fuzz_require(bool claim, const char *format, ...) __attribute__((format(printf, 2, 3)));

// Takes a little-endian number off the front of an input. Bytes past its end are 0.
struct input {
    const uint8_t *next;
    size_t left;
};

uint64_t input_take(struct input *input, size_t bytes);
