// The machine code of a loaded library: the instructions of the functions that make system calls, and where
// jumps arrive in them.
#pragma once

#include <link.h>
#include <stddef.h>

#include "collector/hook/machine.h"

enum {
    MAX_SITES = 2048
};

struct library_code {
    unsigned char *start;
    unsigned char *end;
    const int32_t *table; // of functions, for unwinding
    unsigned char *table_base;
    size_t function_count;

    unsigned char *gate;             // see machine_is_cancellation_gate; or NULL
    unsigned char *sites[MAX_SITES]; // system calls outside the gate, and calls of the gate
    size_t site_count;

    size_t mapped_bytes;
    uint8_t marks[]; // two bits for each byte
};

// NULL if a system call may have been missed.
struct library_code *library_code_read(const struct dl_phdr_info *library);
void library_code_free(struct library_code *code);

// The instruction that ends here. Its kind is unknown if there is none.
struct instruction library_code_before(const struct library_code *code, unsigned char *address);

bool library_code_starts_instruction(const struct library_code *code, const unsigned char *address);

// Whether a function starts here, or a jump, a call or a `switch` arrives.
bool library_code_is_target(const struct library_code *code, const unsigned char *address);
void library_code_add_target(struct library_code *code, const unsigned char *address);

// False where the function has an indirect jump, and no table of cases that explains it.
bool library_code_knows_all_targets(const struct library_code *code, const unsigned char *address);
