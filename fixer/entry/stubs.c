#include "fixer/entry/stubs.h"

#include "fixer/base/system_symbols.h"

#define AS_TEXT(text) #text
#define VALUE_AS_TEXT(macro) AS_TEXT(macro)

// The frame holds a struct entry, and after it the registers for fractions.
// clang-format off
#if defined(__x86_64__)
#define STUB_BODY "endbr64; mov $slot, %r11d; jmp enter_fixer\n"
#define ENTER_BODY \
    "sub $232, %rsp; .cfi_adjust_cfa_offset 232\n" \
    "mov %rdi, (%rsp); mov %rsi, 8(%rsp); mov %rdx, 16(%rsp); mov %rcx, 24(%rsp)\n" \
    "mov %r8, 32(%rsp); mov %r9, 40(%rsp); mov %rax, 64(%rsp); mov %r11, 72(%rsp)\n" \
    "mov 232(%rsp), %rax; mov %rax, 80(%rsp); lea 240(%rsp), %rax; mov %rax, 88(%rsp)\n" \
    ".irp n, 0, 1, 2, 3, 4, 5, 6, 7; movups %xmm\\n, 96 + 16 * \\n(%rsp); .endr\n" \
    "mov %rsp, %rdi; call dispatch; mov %rax, %r11\n" \
    ".irp n, 0, 1, 2, 3, 4, 5, 6, 7; movups 96 + 16 * \\n(%rsp), %xmm\\n; .endr\n" \
    "mov (%rsp), %rdi; mov 8(%rsp), %rsi; mov 16(%rsp), %rdx; mov 24(%rsp), %rcx\n" \
    "mov 32(%rsp), %r8; mov 40(%rsp), %r9; mov 64(%rsp), %rax\n" \
    "add $232, %rsp; .cfi_adjust_cfa_offset -232\n" \
    "test %r11, %r11; jz 1f; jmp *%r11\n" \
    "1: ret\n"
#elif defined(__aarch64__)
#define STUB_BODY "hint 34; mov x17, #slot; b enter_fixer\n"
#define ENTER_BODY \
    "sub sp, sp, #240; .cfi_adjust_cfa_offset 240\n" \
    "stp x29, x30, [sp, #224]; .cfi_rel_offset x29, 224; .cfi_rel_offset x30, 232; add x29, sp, #224\n" \
    "stp x0, x1, [sp]; stp x2, x3, [sp, #16]; stp x4, x5, [sp, #32]; stp x6, x7, [sp, #48]\n" \
    "stp x8, x17, [sp, #64]; add x16, sp, #240; stp x30, x16, [sp, #80]\n" \
    "stp q0, q1, [sp, #96]; stp q2, q3, [sp, #128]; stp q4, q5, [sp, #160]; stp q6, q7, [sp, #192]\n" \
    "mov x0, sp; bl dispatch; mov x16, x0\n" \
    "ldp q0, q1, [sp, #96]; ldp q2, q3, [sp, #128]; ldp q4, q5, [sp, #160]; ldp q6, q7, [sp, #192]\n" \
    "ldp x0, x1, [sp]; ldp x2, x3, [sp, #16]; ldp x4, x5, [sp, #32]; ldp x6, x7, [sp, #48]\n" \
    "ldr x8, [sp, #64]; ldp x29, x30, [sp, #224]; .cfi_restore x29; .cfi_restore x30\n" \
    "add sp, sp, #240; .cfi_adjust_cfa_offset -240\n" \
    "cbz x16, 1f; br x16\n" \
    "1: mov x0, x8; ret\n"
#else
#error "write the stubs for this processor"
#endif

#define NAMED_STUB(name) ".globl " #name "; .type " #name ", %function; " #name ": next_stub\n"
#define VERSIONED_STUB(name) \
    NAMED_STUB(versioned_##name) ".symver versioned_" #name ", " #name "@" FIRST_GLIBC "\n"

__asm__(".pushsection .text\n"
        ".set slot, 0\n"
        ".macro next_stub\n" STUB_BODY ".balign 16; .set slot, slot + 1\n.endm\n"
        ".balign 16; .globl first_stub; .hidden first_stub; first_stub: .cfi_startproc\n"
        HOST_NAMES(NAMED_STUB, VERSIONED_STUB)
        DRIVER_NAMES(NAMED_STUB)
        ".rept " VALUE_AS_TEXT(SPARE_SLOT_COUNT) "; next_stub; .endr\n"
        "enter_fixer:\n" ENTER_BODY ".cfi_endproc\n"
        ".popsection\n");
// clang-format on
