// What a recording may hold. The importer keeps within these, and the reader refuses a file that does not.
// docs/limits.md lists them.
#pragma once

#include <stdint.h>

enum {
    MOST_STACK_FRAMES = 4096,               // with inlined ones
    MOST_PARTS_OF_AN_EVENT = (1 << 20) - 1, // of its touches, and of its pieces of GPU work
    MOST_DEVICES = 4096,
    MOST_COSTS = 256,
    MOST_MESSAGES = 4096,
    LONGEST_PATH_BYTES = 4096,
    LONGEST_NAME_BYTES = 1 << 16,
    LONGEST_COMMAND_BYTES = 1 << 23,
    LARGEST_SOURCE_BYTES = 1 << 28, // of a file that it names. A larger one counts as unreadable
};

#define MOST_ROWS (UINT32_MAX - 1)

// These leave room for the sums and products that a replay makes.
#define TIME_LIMIT_NS (1ULL << 52)       // 52 days
#define TOTAL_TIME_LIMIT_NS (1ULL << 58) // of all calls and all GPU work, on any thread
#define COST_LIMIT_PICOSECONDS (1ULL << 46)
#define SIZE_LIMIT_BYTES (1ULL << 56)
