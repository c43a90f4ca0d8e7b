// The stubs for x86-64, and their way into C.
#include "collector/hook/machine.h"

#if defined(__x86_64__)
#include <cpuid.h>
#include <string.h>

// As machine_entry finds and pushes them.
struct registers {
    uintptr_t rax, rcx, rdx, rsi, rdi, r8, r9, r10, rbp;
    const unsigned char *within_place;
    uintptr_t return_to_stub;
    uintptr_t red_zone[16];
    uintptr_t stack[];
};

void machine_entry(void);
void machine_dispatch(const struct registers *registers);

__attribute__((used)) _Atomic(hook_handler) machine_handler;
static const unsigned char *gate;

// A system call keeps all registers but rcx, r11 and the flags, and so must this. 0xe7 selects the x87, SSE,
// AVX and AVX-512 registers, which take 2,688 bytes. To an unwinder, the caller is the address in r11: few
// unwinders know the stub.
__asm__(".pushsection .text\n"
        ".type machine_entry, @function\n"
        "machine_entry:\n"
        "    .cfi_startproc\n"
        "    .cfi_def_cfa_offset 136\n"
        "    .cfi_register %rip, %r11\n"
        "    endbr64\n"
        "    cmpq $0, machine_handler(%rip)\n"
        "    je 1f\n"
        "    .cfi_remember_state\n"
        "    push %r11\n"
        "    .cfi_adjust_cfa_offset 8\n"
        "    .cfi_rel_offset %rip, 0\n"
        "    push %rbp\n"
        "    .cfi_adjust_cfa_offset 8\n"
        "    .cfi_rel_offset %rbp, 0\n"
        "    mov %rsp, %rbp\n"
        "    .cfi_def_cfa_register %rbp\n"
        "    .irp name, r10, r9, r8, rdi, rsi, rdx, rcx, rax\n"
        "    push %\\name\n"
        "    .endr\n"
        "    mov %rsp, %rdi\n"
        "    sub $2688, %rsp\n"
        "    and $-64, %rsp\n"
        "    xor %edx, %edx\n"
        "    .irp word, 0, 1, 2, 3, 4, 5, 6, 7\n"
        "    mov %rdx, 512 + 8 * \\word(%rsp)\n"
        "    .endr\n"
        "    mov $0xe7, %eax\n"
        "    xsave64 (%rsp)\n"
        "    call machine_dispatch\n"
        "    xor %edx, %edx\n"
        "    mov $0xe7, %eax\n"
        "    xrstor64 (%rsp)\n"
        "    lea -64(%rbp), %rsp\n"
        "    .irp name, rax, rcx, rdx, rsi, rdi, r8, r9, r10\n"
        "    pop %\\name\n"
        "    .endr\n"
        "    pop %rbp\n"
        "    .cfi_def_cfa %rsp, 144\n"
        "    .cfi_restore %rbp\n"
        "    pop %r11\n"
        "    .cfi_restore_state\n"
        "1:  ret\n"
        "    .cfi_endproc\n"
        ".size machine_entry, . - machine_entry\n"
        ".popsection\n");

__asm__(".pushsection .text\n"
        ".globl machine_call_on_stack\n"
        ".hidden machine_call_on_stack\n"
        ".type machine_call_on_stack, @function\n"
        "machine_call_on_stack:\n"
        "    .cfi_startproc\n"
        "    push %rbp\n"
        "    .cfi_def_cfa_offset 16\n"
        "    .cfi_offset %rbp, -16\n"
        "    mov %rsp, %rbp\n"
        "    .cfi_def_cfa_register %rbp\n"
        "    mov %rdx, %rsp\n"
        "    call *%rsi\n"
        "    leave\n"
        "    .cfi_def_cfa %rsp, 8\n"
        "    ret\n"
        "    .cfi_endproc\n"
        ".size machine_call_on_stack, . - machine_call_on_stack\n"
        ".popsection\n");

__attribute__((used)) void machine_dispatch(const struct registers *saved)
{
    struct system_call call = {
        (unsigned)saved->rax,
        {saved->rdi, saved->rsi, saved->rdx, saved->r10, saved->r8, saved->r9},
        (uintptr_t)saved->stack,
    };
    if (saved->within_place - 1 == gate)
        call = (struct system_call){
            (unsigned)saved->rsi,
            {saved->rdx, saved->rcx, saved->r8, saved->r9, saved->stack[1], saved->stack[2]},
            (uintptr_t)saved->stack,
        };
    machine_handler(&call);
}

bool machine_is_supported(void)
{
    unsigned unused;
    unsigned features = 0;
    return __get_cpuid(1, &unused, &unused, &features, &unused) && features & bit_OSXSAVE;
}

long system_call_make(const struct system_call *call)
{
    long result = call->number;
    register uintptr_t fourth __asm__("r10") = call->arguments[3];
    register uintptr_t fifth __asm__("r8") = call->arguments[4];
    register uintptr_t sixth __asm__("r9") = call->arguments[5];
    __asm__ volatile("syscall"
                     : "+a"(result)
                     : "D"(call->arguments[0]), "S"(call->arguments[1]), "d"(call->arguments[2]), "r"(fourth),
                       "r"(fifth), "r"(sixth)
                     : "rcx", "r11", "memory");
    return result;
}

static unsigned char *put(unsigned char *code, const void *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        ((volatile unsigned char *)code)[i] = ((const unsigned char *)bytes)[i]; // memcpy may be half patched
    return code + count;
}

#define PUT(code, text) put(code, text, sizeof(text) - 1)

static unsigned char *put_address(unsigned char *code, uintptr_t address)
{
    return put(code, &address, sizeof address);
}

static unsigned char *put_offset(unsigned char *code, const unsigned char *target)
{
    int32_t offset = (int32_t)(target - (code + sizeof offset));
    return put(code, &offset, sizeof offset);
}

// The condition is in the low bits of the opcode's last byte, in the near form and in the far one.
static unsigned char *write_branch(unsigned char *code, const struct instruction *branch)
{
    const unsigned char *end = branch->address + branch->bytes;
    bool is_far = branch->bytes >= 6 && end[-6] == 0x0f;
    const unsigned char opcode[] = {0x0f, 0x80 | (end[is_far ? -5 : -2] & 0x0f)};
    return put_offset(put(code, opcode, sizeof opcode), branch->target);
}

unsigned char *machine_write_moved(unsigned char *code, const struct instruction *instruction)
{
    if (instruction->target)
        return write_branch(code, instruction);
    put(code, instruction->address, instruction->bytes);
    if (instruction->offset_index != 0) {
        int32_t offset;
        memcpy(&offset, code + instruction->offset_index, sizeof offset);
        offset += (int32_t)(instruction->address - code);
        put(code + instruction->offset_index, &offset, sizeof offset);
    }
    return code + instruction->bytes;
}

// The stub steps over the red zone. Before a system call rcx is free, and before a function rax.
unsigned char *machine_write_hook_call(unsigned char *code, const unsigned char *place, bool is_gate)
{
    if (is_gate)
        gate = place;
    code = PUT(code, "\x48\x8d\x64\x24\x80");                        // lea -128(%rsp), %rsp
    code = put_address(PUT(code, "\x49\xbb"), (uintptr_t)place + 1); // mov $address, %r11
    code = is_gate ? PUT(code, "\x48\xb8") : PUT(code, "\x48\xb9");  // mov $address, %rax or %rcx
    code = put_address(code, (uintptr_t)machine_entry);
    code = is_gate ? PUT(code, "\xff\xd0") : PUT(code, "\xff\xd1"); // call *%rax or *%rcx
    return PUT(code, "\x48\x8d\xa4\x24\x80\x00\x00\x00");           // lea 128(%rsp), %rsp
}

unsigned char *machine_write_patch(const struct patch *patch)
{
    unsigned char *code = patch->address;
    if (patch->bytes < JUMP_BYTES) {
        const unsigned char jump[] = {0xeb, (unsigned char)(patch->target - (code + SHORT_JUMP_BYTES))};
        code = put(code, jump, sizeof jump);
    } else {
        code = put_offset(patch->is_call ? PUT(code, "\xe8") : PUT(code, "\xe9"), patch->target);
    }
    while (code < patch->address + patch->bytes)
        code = PUT(code, "\x90");
    return code;
}
#endif
