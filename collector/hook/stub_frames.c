#include "collector/hook/stub_frames.h"

#include <string.h>

#include "collector/hook/machine.h"

enum {
    DW_CFA_DEF_CFA = 0x0c,
    DW_CFA_VAL_EXPRESSION = 0x16,
    DW_OP_ADDR = 0x03,
    MINUS_ONE = 0x7f,
};

// A rule that is 0 does nothing, so both of these may be longer than they need.
struct __attribute__((packed)) common_entry {
    uint32_t bytes_that_follow;
    uint32_t zero;
    uint8_t version;
    char augmentation[1];
    uint8_t code_factor;
    uint8_t data_factor;
    uint8_t return_column;
    uint8_t rules[3];
};

struct __attribute__((packed)) frame_entry {
    uint32_t bytes_that_follow;
    uint32_t bytes_after_common_entry;
    uintptr_t start;
    uintptr_t code_bytes;
    uint8_t return_rule[4];
    uintptr_t return_address;
    char frame_rules[sizeof STUB_FRAME_RULES];
};

static void append(struct stub_frames *frames, const void *entry, size_t bytes)
{
    memcpy(frames->next, entry, bytes);
    frames->next += STUB_FRAME_BYTES;
}

struct stub_frames stub_frames_begin(unsigned char *room)
{
    struct stub_frames frames = {room, room};
    const struct common_entry entry = {
        .bytes_that_follow = STUB_FRAME_BYTES - sizeof(uint32_t),
        .version = 1,
        .code_factor = 1,
        .data_factor = MINUS_ONE,
        .return_column = RETURN_COLUMN,
        .rules = {DW_CFA_DEF_CFA, STACK_POINTER_COLUMN, 0},
    };
    append(&frames, &entry, sizeof entry);
    return frames;
}

// An unwinder looks at the instruction before a return address.
void stub_frames_add(struct stub_frames *frames, const unsigned char *start, const unsigned char *end,
                     const unsigned char *place, bool has_frame)
{
    struct frame_entry entry = {
        .bytes_that_follow = STUB_FRAME_BYTES - sizeof(uint32_t),
        .bytes_after_common_entry = (uint32_t)(frames->next + sizeof(uint32_t) - frames->start),
        .start = (uintptr_t)start,
        .code_bytes = (uintptr_t)(end - start),
        .return_rule = {DW_CFA_VAL_EXPRESSION, RETURN_COLUMN, 1 + sizeof place, DW_OP_ADDR},
        .return_address = (uintptr_t)place + INSTRUCTION_ALIGNMENT,
    };
    _Static_assert(sizeof entry <= STUB_FRAME_BYTES, "an entry must fit");
    if (has_frame)
        memcpy(entry.frame_rules, STUB_FRAME_RULES, sizeof entry.frame_rules);
    append(frames, &entry, sizeof entry);
}
