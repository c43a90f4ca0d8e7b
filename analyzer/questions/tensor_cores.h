// Which kernels contain matrix instructions, their share of the kernels' time, and whether they ran.
#pragma once

#include "store/recording.h"

enum code_answer {
    CONTAINS_SOME,
    CONTAINS_NONE,
    CONTAINS_UNKNOWN,
    CODE_ANSWER_COUNT
};

// All launches of the kernels of one name.
struct kernel_use {
    const char *name;
    const char *symbol;       // empty if the recording lacks it
    const struct frame *site; // of the first launch, or NULL
    uint64_t launches;
    int64_t total_ns;
    enum code_answer answer;
    enum code_state state;
    uint32_t matrix_instructions; // enum matrix_instruction; 0 unless it contains some
    // From hardware counters, in another run.
    uint32_t measured_launches;
    uint32_t active_launches; // those of them in which a matrix instruction ran
};

struct tensor_core_use {
    const struct recording *recording;
    ARRAY(struct kernel_use) kernels; // the longest first
    int64_t total_ns;
    int64_t answer_ns[CODE_ANSWER_COUNT];
    bool is_measured;
    int64_t measured_ns; // the recorded time of the kernels that were measured
    int64_t active_ns;   // and of those that were active in any launch
};

void tensor_core_use_make(struct tensor_core_use *use, const struct recording *recording);
void tensor_core_use_free(struct tensor_core_use *use);

// Counts one measured launch. False if no kernel of the recording has this symbol.
bool tensor_core_use_add_launch(struct tensor_core_use *use, const char *symbol, bool is_active);

struct matrix_instruction_name {
    enum matrix_instruction instruction;
    const char *family; // "HMMA"
    const char *inputs; // "BF16"
};

// Ends with a zeroed row.
extern const struct matrix_instruction_name matrix_instruction_names[];
