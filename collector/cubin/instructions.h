// Tells matrix instructions and calls from all others in a GPU's machine code.
//
// NVIDIA does not document the encodings. These are the ones that nvdisasm shows, and
// tests/machine_code holds each against what nvcc makes of its PTX.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    FIRST_MATRIX_ARCHITECTURE = 70,
    INSTRUCTION_BYTES = 16, // from that architecture on
    OPCODE_COUNT = 1 << 12,
};

struct decoder {
    unsigned generation;
    bool is_of_interest[OPCODE_COUNT];
};

struct code_summary {
    uint32_t matrix_instructions; // enum matrix_instruction
    bool calls_by_name;           // a function that a relocation names
    bool calls_by_pointer;        // a function that may lie in any section
};

// False if the instructions of this architecture (90 for sm_90) are not known.
bool decoder_init(struct decoder *decoder, unsigned architecture);

struct code_summary decoder_summarize(const struct decoder *decoder, const unsigned char *code, size_t bytes);
