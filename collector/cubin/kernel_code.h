// Finds the matrix instructions of each kernel in a cubin, with those of the device functions that it calls.
#pragma once

#include "collector/cubin/cubin.h"
#include "vocabulary.h"

struct kernel_code {
    const char *symbol;           // lies in the cubin
    uint32_t matrix_instructions; // enum matrix_instruction
    enum code_state state;
};

typedef void kernel_code_visitor(void *context, const struct kernel_code *kernel);

// Visits no kernel if there is no memory.
void kernel_code_read(const struct cubin *cubin, kernel_code_visitor *visit, void *context);
