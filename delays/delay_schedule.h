// Decides which GPU work is held up, and for how long. All delays of a process together take less than four
// seconds, however much work it has. Calls must not overlap.
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct delay_decision {
    uint64_t delay_ns; // or 0
    bool is_new_stream;
};

// `stream` and `site` are any numbers but 0 that tell streams, and places in the program, apart.
struct delay_decision delay_schedule_next(unsigned seed, uint64_t stream, uint64_t site);

// One number for two, which is never 0.
uint64_t delay_key(uint64_t first, uint64_t second);
