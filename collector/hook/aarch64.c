// Instructions and stubs for 64-bit Arm, and the stubs' way into C.
#include "collector/hook/machine.h"

#if defined(__aarch64__)

// As machine_entry stores them, with the stub's own at the end.
struct registers {
    uintptr_t frame[2];
    uintptr_t x[16];
    const unsigned char *after_place;
    uintptr_t x18;
    uintptr_t status[2];
    uintptr_t vectors[64];
    uintptr_t of_stub[4];
    uintptr_t stack[];
};

void machine_entry(void);
void machine_dispatch(const struct registers *registers);

__attribute__((used)) _Atomic(hook_handler) machine_handler;
static const unsigned char *gate;

// A system call keeps all registers but the result's and those of SVE, and so must this. To an unwinder, the
// caller is the address in x17: few unwinders know the stub, and x30 may be the caller's only record of
// where it returns to.
__asm__(".pushsection .text\n"
        ".balign 4\n"
        ".macro move_registers operation\n"
        "    \\operation x0, x1, [sp, 16]\n"
        "    \\operation x2, x3, [sp, 32]\n"
        "    \\operation x4, x5, [sp, 48]\n"
        "    \\operation x6, x7, [sp, 64]\n"
        "    \\operation x8, x9, [sp, 80]\n"
        "    \\operation x10, x11, [sp, 96]\n"
        "    \\operation x12, x13, [sp, 112]\n"
        "    \\operation x14, x15, [sp, 128]\n"
        "    \\operation x17, x18, [sp, 144]\n"
        ".endm\n"
        ".macro move_vectors operation\n"
        "    add x16, sp, 176\n"
        "    .irp range, v0.2d-v3.2d, v4.2d-v7.2d, v8.2d-v11.2d, v12.2d-v15.2d\n"
        "    \\operation {\\range}, [x16], 64\n"
        "    .endr\n"
        "    .irp range, v16.2d-v19.2d, v20.2d-v23.2d, v24.2d-v27.2d, v28.2d-v31.2d\n"
        "    \\operation {\\range}, [x16], 64\n"
        "    .endr\n"
        ".endm\n"
        ".type machine_entry, %function\n"
        "machine_entry:\n"
        "    .cfi_startproc\n"
        "    .cfi_return_column 17\n"
        "    .cfi_def_cfa_offset 32\n"
        "    .cfi_offset 30, -32\n"
        "    hint 34\n" // bti c
        "    adrp x16, machine_handler\n"
        "    ldr x16, [x16, :lo12:machine_handler]\n"
        "    cbz x16, 1f\n"
        "    .cfi_remember_state\n"
        "    sub sp, sp, 688\n"
        "    .cfi_adjust_cfa_offset 688\n"
        "    stp x29, x30, [sp]\n"
        "    .cfi_rel_offset 29, 0\n"
        "    move_registers stp\n"
        "    .cfi_rel_offset 17, 144\n"
        "    mov x29, sp\n"
        "    mrs x0, nzcv\n"
        "    mrs x1, fpsr\n"
        "    stp x0, x1, [sp, 160]\n"
        "    move_vectors st1\n"
        "    mov x0, sp\n"
        "    bl machine_dispatch\n"
        "    move_vectors ld1\n"
        "    ldp x0, x1, [sp, 160]\n"
        "    msr nzcv, x0\n"
        "    msr fpsr, x1\n"
        "    move_registers ldp\n"
        "    ldp x29, x30, [sp]\n"
        "    add sp, sp, 688\n"
        "    .cfi_restore_state\n"
        "1:  ret\n"
        "    .cfi_endproc\n"
        ".size machine_entry, . - machine_entry\n"
        ".popsection\n");

__asm__(".pushsection .text\n"
        ".balign 4\n"
        ".globl machine_call_on_stack\n"
        ".hidden machine_call_on_stack\n"
        ".type machine_call_on_stack, %function\n"
        "machine_call_on_stack:\n"
        "    .cfi_startproc\n"
        "    stp x29, x30, [sp, -16]!\n"
        "    .cfi_def_cfa_offset 16\n"
        "    .cfi_offset 29, -16\n"
        "    .cfi_offset 30, -8\n"
        "    mov x29, sp\n"
        "    .cfi_def_cfa_register 29\n"
        "    mov sp, x2\n"
        "    blr x1\n"
        "    mov sp, x29\n"
        "    ldp x29, x30, [sp], 16\n"
        "    .cfi_def_cfa sp, 0\n"
        "    .cfi_restore 29\n"
        "    .cfi_restore 30\n"
        "    ret\n"
        "    .cfi_endproc\n"
        ".size machine_call_on_stack, . - machine_call_on_stack\n"
        ".popsection\n");

__attribute__((used)) void machine_dispatch(const struct registers *saved)
{
    bool is_gate = saved->after_place - JUMP_BYTES == gate;
    struct system_call call = {.number = (unsigned)saved->x[is_gate ? 1 : 8],
                               .stack = (uintptr_t)saved->stack};
    for (unsigned i = 0; i < SYSTEM_CALL_ARGUMENTS; i++)
        call.arguments[i] = saved->x[is_gate ? 2 + i : i];
    machine_handler(&call);
}

bool machine_is_supported(void)
{
    return true;
}

long system_call_make(const struct system_call *call)
{
    register uintptr_t number __asm__("x8") = call->number;
    register uintptr_t first __asm__("x0") = call->arguments[0];
    register uintptr_t second __asm__("x1") = call->arguments[1];
    register uintptr_t third __asm__("x2") = call->arguments[2];
    register uintptr_t fourth __asm__("x3") = call->arguments[3];
    register uintptr_t fifth __asm__("x4") = call->arguments[4];
    register uintptr_t sixth __asm__("x5") = call->arguments[5];
    __asm__ volatile("svc 0"
                     : "+r"(first)
                     : "r"(number), "r"(second), "r"(third), "r"(fourth), "r"(fifth), "r"(sixth)
                     : "memory");
    return (long)first;
}

struct instruction machine_decode(unsigned char *address)
{
    static const struct {
        uint32_t mask;
        uint32_t pattern;
        enum instruction_kind kind;
        unsigned offset_bits;
        unsigned offset_shift;
    } classes[] = {
        {0xffffffff, 0xd4000001, INSTRUCTION_SYSTEM_CALL},
        {0xffffffff, 0xd503201f, INSTRUCTION_PADDING},
        {0xfc000000, 0x14000000, INSTRUCTION_JUMP, 26},
        {0xfc000000, 0x94000000, INSTRUCTION_CALL, 26},
        {0xff000000, 0x54000000, INSTRUCTION_FIXED, 19, 5}, // b.cond
        {0x7e000000, 0x34000000, INSTRUCTION_FIXED, 19, 5}, // cbz and cbnz
        {0x7e000000, 0x36000000, INSTRUCTION_FIXED, 14, 5}, // tbz and tbnz
        {0xfffffc1f, 0xd61f0000, INSTRUCTION_INDIRECT_JUMP},
        {0x1c000000, 0x14000000, INSTRUCTION_FIXED}, // all other branches, traps and system instructions
        {0x1f000000, 0x10000000, INSTRUCTION_FIXED}, // adr and adrp
        {0x3b000000, 0x18000000, INSTRUCTION_FIXED}, // loads of literals
        {0, 0, INSTRUCTION_MOVABLE},
    };
    uint32_t word = *(const uint32_t *)address;
    unsigned class = 0;
    while ((word & classes[class].mask) != classes[class].pattern)
        class ++;
    struct instruction instruction = {address, .bytes = sizeof word, .kind = classes[class].kind};
    unsigned bits = classes[class].offset_bits;
    if (bits > 0) {
        int32_t words = (int32_t)(word >> classes[class].offset_shift << (32 - bits)) >> (32 - bits);
        instruction.target = address + (intptr_t)words * (intptr_t)sizeof word;
    }
    return instruction;
}

struct instruction machine_skim(unsigned char *address, unsigned char *end)
{
    for (; address < end; address += INSTRUCTION_ALIGNMENT) {
        if ((*(const uint32_t *)address & 0x1c000000) ==
            0x14000000) // branches, traps and system instructions
            return machine_decode(address);
    }
    return (struct instruction){end};
}

unsigned char *machine_function_start(unsigned char *listed)
{
    return listed;
}

bool machine_is_cancellation_gate(const unsigned char *function)
{
    const uint32_t *words = (const uint32_t *)function;
    words += words[0] == 0xd503245f || words[0] == 0xd503201f; // bti c, or nop
    return words[0] == 0xb9400000 &&                           // ldr w0, [x0]
           (words[1] & 0xfff8001f) == 0x37180000 &&            // tbnz w0, 3
           words[2] == 0xaa0103e8 &&                           // mov x8, x1
           words[3] == 0xaa0203e0;                             // mov x0, x2
}

static unsigned char *put(unsigned char *code, uint32_t word)
{
    *(uint32_t *)code = word;
    return code + sizeof word;
}

// A movz, and three movk.
static unsigned char *put_address(unsigned char *code, unsigned destination, uintptr_t address)
{
    for (unsigned part = 0; part < 4; part++) {
        uint32_t bits = (uint16_t)(address >> 16 * part);
        code = put(code, (part == 0 ? 0xd2800000 : 0xf2800000) | part << 21 | bits << 5 | destination);
    }
    return code;
}

unsigned char *machine_write_moved(unsigned char *code, const struct instruction *instruction)
{
    return put(code, *(const uint32_t *)instruction->address);
}

unsigned char *machine_write_hook_call(unsigned char *code, const unsigned char *place, bool is_gate)
{
    if (is_gate)
        gate = place;
    code = put(code, 0xa9be43fe); // stp x30, x16, [sp, -32]!
    code = put(code, 0xf9000bf1); // str x17, [sp, 16]
    code = put_address(code, 16, (uintptr_t)machine_entry);
    code = put_address(code, 17, (uintptr_t)place + JUMP_BYTES);
    code = put(code, 0xd63f0200); // blr x16
    code = put(code, 0xf9400bf1); // ldr x17, [sp, 16]
    return put(code, 0xa8c243fe); // ldp x30, x16, [sp], 32
}

unsigned char *machine_write_patch(const struct patch *patch)
{
    uint32_t words = (uint32_t)((patch->target - patch->address) / JUMP_BYTES) & 0x03ffffff;
    return put(patch->address, (patch->is_call ? 0x94000000 : 0x14000000) | words);
}
#endif
