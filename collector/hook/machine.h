// What rewriting code needs to know of the processor. Functions that write code return where it ends.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

#include "collector/hook/hook.h"

#if defined(__x86_64__)
enum {
    INSTRUCTION_ALIGNMENT = 1,
    JUMP_BYTES = 5,
    JUMP_REACH_BYTES = 1 << 30,
    SHORT_JUMP_BYTES = 2,
    SHORT_JUMP_REACH_BYTES = 125,
    FRAME_OPENING_BYTES = 5,
    STACK_POINTER_COLUMN = 7, // in unwinding tables
    RETURN_COLUMN = 16,
};
#define STUB_FRAME_RULES "\x0e\x80\x01" // the frame has 128 bytes
#elif defined(__aarch64__)
enum {
    INSTRUCTION_ALIGNMENT = 4,
    JUMP_BYTES = 4,
    JUMP_REACH_BYTES = 120 << 20,
    SHORT_JUMP_BYTES = 4,
    SHORT_JUMP_REACH_BYTES = 0,
    FRAME_OPENING_BYTES = 4,
    STACK_POINTER_COLUMN = 31,
    RETURN_COLUMN = 17,
};
#define STUB_FRAME_RULES "\x0e\x20\x9e\x20" // the frame has 32 bytes, and starts with x30
#else
#error "write machine.h's functions for this processor"
#endif

enum instruction_kind {
    INSTRUCTION_UNKNOWN, // so is its length, as for one that a debugger has put a breakpoint on
    INSTRUCTION_MOVABLE, // does the same in a stub
    INSTRUCTION_PADDING,
    INSTRUCTION_FIXED,
    INSTRUCTION_SYSTEM_CALL,
    INSTRUCTION_CALL,
    INSTRUCTION_JUMP,
    INSTRUCTION_INDIRECT_JUMP,
    INSTRUCTION_RETURN,
    INSTRUCTION_HALT,
};

struct instruction {
    unsigned char *address;
    unsigned char *target; // of a direct jump, branch or call
    const int32_t *table;  // if it takes an address, which may be that of a switch's offsets
    unsigned bytes;
    unsigned offset_index; // of an offset from its own end to its data, or 0
    enum instruction_kind kind;
};

// These bytes of the library become a jump, or a call.
struct patch {
    unsigned char *address;
    unsigned char *target;
    unsigned bytes;
    bool is_call;
};

// What the stubs call, once it is set.
extern _Atomic(hook_handler) machine_handler;

// Whether the registers can be saved.
bool machine_is_supported(void);

// Calls the function on the stack that ends here. An unwinder finds its way back to the caller's.
void machine_call_on_stack(const void *argument, void (*function)(const void *), unsigned char *stack_end);

struct instruction machine_decode(unsigned char *address);

// The first bytes from here on that look like a system call, or like a jump or call that may lead far,
// whether or not an instruction starts there. Its address is `end` if there are none. It is far quicker than
// decoding.
struct instruction machine_skim(unsigned char *address, unsigned char *end);

// The first instruction of a function that the unwinding tables list at this address.
unsigned char *machine_function_start(unsigned char *listed);

// From glibc 2.41 on, one function makes all calls that can be cancelled. It takes a flag's address, the
// call's number and its arguments. A thread is cancelled only if the signal finds it within that function,
// so the hook has to come before it.
bool machine_is_cancellation_gate(const unsigned char *function);

unsigned char *machine_write_moved(unsigned char *code, const struct instruction *instruction);

// `place` is the system call, or the gate. Stacks that are taken in the handler go on from there.
// The code's first FRAME_OPENING_BYTES open a frame, and its last instruction closes that.
unsigned char *machine_write_hook_call(unsigned char *code, const unsigned char *place, bool is_gate);

unsigned char *machine_write_patch(const struct patch *patch);
