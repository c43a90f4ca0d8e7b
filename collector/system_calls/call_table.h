// Which memory each system call reaches. A call that is not described may reach any, so a missing row costs
// evidence, and does no harm.
#pragma once

#include <stdbool.h>

#include "collector/hook/system_call.h"

enum operand_shape {
    OPERAND_NONE,
    OPERAND_ITEMS,    // one object, or as many as an argument of 32 bits says
    OPERAND_BYTES,    // as many as an argument of 64 bits says
    OPERAND_MAPPING,  // the same, but the call changes the pages, and is done with them at once
    OPERAND_NAME,     // a string
    OPERAND_PARTS,    // an array of struct iovec
    OPERAND_MESSAGES, // one struct msghdr, or an array of struct mmsghdr
    OPERAND_MASK,     // a pointer to a signal mask, and its size
};

enum {
    NO_COUNT = SYSTEM_CALL_ARGUMENTS,
    MAX_OPERANDS = 5,
};

struct operand {
    uint8_t shape;
    uint8_t address; // these two are the places of arguments, from 0
    uint8_t count;
    uint16_t item_bytes;
    uint16_t touch_flags;
};

enum call_class {
    CALL_UNKNOWN,
    CALL_DESCRIBED,
    CALL_OPENS_FILE,   // and is described
    CALL_STARTS_LATER, // the kernel reaches memory after the call too
};

struct call_row {
    enum call_class class;
    struct operand operands[MAX_OPERANDS];
};

struct call_row call_table_find(const struct system_call *call);
