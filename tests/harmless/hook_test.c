// The rewriting of system calls: in this machine's C library, and in code of each shape that needs another
// way.
#include <errno.h>
#include <execinfo.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "collector/hook/library_code.h"
#include "scratch.h"
#include "testing.h"

static volatile unsigned call_count;
static struct system_call last_call;
static volatile bool wants_stack;
static void *frames[64];
static int frame_count;

static void note_call(const struct system_call *call)
{
    call_count++;
    last_call = *call;
    if (wants_stack) {
        wants_stack = false;
        frame_count = backtrace(frames, sizeof frames / sizeof frames[0]);
    }
#if defined(__x86_64__)
    __asm__ volatile("pxor %%xmm3, %%xmm3; xor %%r8d, %%r8d" ::: "xmm3", "r8");
#endif
}

static int copy_if_named(struct dl_phdr_info *library, size_t size, void *wanted)
{
    (void)size;
    const char *name = strrchr(library->dlpi_name, '/');
    if (strcmp(name ? name : library->dlpi_name, ((struct dl_phdr_info *)wanted)->dlpi_name) != 0)
        return 0;
    *(struct dl_phdr_info *)wanted = *library;
    return 1;
}

static struct dl_phdr_info find_library(const char *name)
{
    struct dl_phdr_info library = {.dlpi_name = name};
    assert_int_equal(dl_iterate_phdr(copy_if_named, &library), 1);
    return library;
}

static bool is_site(const struct library_code *code, const unsigned char *address)
{
    for (size_t i = 0; i < code->site_count; i++) {
        if (code->sites[i] == address)
            return true;
    }
    return code->gate && address > code->gate && address < code->gate + 64;
}

// Each line is an instruction's address, its length, and whether it is a system call.
TEST(the_c_library_is_read_as_objdump_reads_it)
{
    struct dl_phdr_info library = find_library("/libc.so.6");
    struct command_result listing = scratch_run("objdump -dw -j .text '%s' >listing && awk -F '\\t' 'NF > 2 "
                                                "&& $3 !~ /^fwait|^fst[cs]w|^fstenv|^fclex/ "
                                                "{ sub(/:/, \"\", $1); gsub(/ /, \"\", $2); print $1, "
                                                "length($2) / 2, $3 ~ /^(syscall|svc)/ }' listing",
                                                library.dlpi_name);
    if (listing.status != 0)
        skip();
    struct library_code *code = library_code_read(&library);
    assert_non_null(code);
    size_t system_calls = 0;
    for (char *next = (char *)listing.output; next[0] != '\0'; next++) {
        unsigned char *address = (unsigned char *)library.dlpi_addr + strtoul(next, &next, 16);
        unsigned long bytes = strtoul(next, &next, 10);
        bool is_system_call = strtoul(next, &next, 10);
        struct instruction instruction = machine_decode(address);
        bool is_signal_return = instruction.kind == INSTRUCTION_RETURN && instruction.bytes == 9;
        if (is_signal_return)
            next = strchr(next + 1, '\n');
        else if (instruction.bytes != bytes || (is_system_call && !is_site(code, address)))
            fail_msg("the instruction at %#lx is misread", (uintptr_t)address - library.dlpi_addr);
        system_calls += is_system_call;
    }
    assert_true(system_calls > 300);
    library_code_free(code);
}

TEST(the_handler_sees_a_call_with_its_arguments_and_callers)
{
    backtrace(frames, 1);
    hook_install(note_call);
    assert_null(hook_problem());
    getppid();
    assert_int_equal(call_count, 0);
    hook_enable();

    assert_int_equal(syscall(SYS_lseek, -1L, 2L, 3L, 4L, 5L, 6L), -1);
    assert_int_equal(errno, EBADF);
    assert_int_equal(last_call.number, SYS_lseek);
    assert_memory_equal(last_call.arguments, ((uintptr_t[]){-1, 2, 3, 4, 5, 6}), sizeof last_call.arguments);

    wants_stack = true;
    assert_int_equal(write(-1, "text", 4), -1);
    int frame = 0;
    while (frame < frame_count && frames[frame] != __builtin_return_address(0))
        frame++;
    assert_in_range(frame, 1, frame_count - 1);
}

#if defined(__x86_64__)
// Each makes the call whose number it is given. It adds what it keeps in a register, a vector register and
// the red zone, which are 1 each.
#define SHAPE(name, before, after)                                                                 \
    long name(long number);                                                                        \
    __asm__(".pushsection .text\n .fill 128, 1, 0x90\n" #name ":\n .cfi_startproc\n"               \
            "mov $1, %r8d; movq %r8, %xmm3; mov %r8, -128(%rsp)\n" before "; syscall\n" after "\n" \
            "movq %xmm3, %rdx; add %rdx, %rax; add %r8, %rax; add -128(%rsp), %rax; ret\n"         \
            ".cfi_endproc\n .popsection\n")

__attribute__((used)) static int one = 1;

SHAPE(after_data_and_a_branch, "mov %edi, %eax; cmpl $1, one(%rip); jne 1f", "1:");
SHAPE(after_a_branch_that_is_taken, "xor %eax, %eax; cmpl $1, one(%rip); je 1f", "1:");
SHAPE(after_short_instructions, "jmp 1f; 1: xor %esi, %esi; xor %edx, %edx; mov %edi, %eax", "");
SHAPE(in_a_switch,
      "lea 2f(%rip), %rdx; movslq 4(%rdx), %rax; add %rdx, %rax; jmp *%rax\n"
      "0: mov $0, %edi; 1: xor %esi, %esi; xor %edx, %edx; mov %edi, %eax",
      ".pushsection .rodata; .balign 4; 2: .long 0b - 2b, 1b - 2b; .popsection");
SHAPE(beside_padding, "jmp 1f; nopl 1(%rax, %rax); 1: mov %edi, %eax", "");
SHAPE(as_a_jumps_target, "mov %edi, %eax; jmp 1f; 1:", "cmp $-4096, %rax");

TEST(every_shape_of_code_is_hooked_and_keeps_its_registers)
{
    long (*const shapes[])(long) = {after_data_and_a_branch, after_short_instructions, in_a_switch,
                                    beside_padding, as_a_jumps_target};
    struct dl_phdr_info executable = find_library("");
    assert_non_null(hook_library(&executable, true));
    assert_null(hook_library(&executable, false));
    long parent = getppid();
    for (size_t i = 0; i < sizeof shapes / sizeof shapes[0]; i++) {
        call_count = 0;
        assert_int_equal(shapes[i](SYS_getppid), parent + 3);
        assert_int_equal(call_count, 1);
    }
    assert_int_equal(after_a_branch_that_is_taken(SYS_getppid), 3);
    assert_int_equal(call_count, 1);
}
#endif

enum {
    STEPS = 2000
};

static volatile unsigned step_count;
static volatile unsigned lost_count;
static void *volatile expected_caller;

static void look_for_caller(int number)
{
    (void)number;
    if (!expected_caller || step_count == STEPS)
        return;
    void *seen[64];
    int count = backtrace(seen, sizeof seen / sizeof seen[0]);
    while (count > 0 && seen[count - 1] != expected_caller)
        count--;
    step_count++;
    lost_count += count == 0;
}

#if defined(__x86_64__)
// With the processor's trap flag, each instruction raises SIGTRAP.
__attribute__((naked)) static void toggle_interruptions(void)
{
    __asm__("pushf; .cfi_adjust_cfa_offset 8; xorl $0x100, (%rsp); popf; .cfi_adjust_cfa_offset -8; ret");
}

#else
static void toggle_interruptions(void)
{
    static timer_t timer;
    static bool is_on;
    const struct timespec period = {.tv_nsec = 300000};
    is_on = !is_on;
    if (!is_on)
        timer_delete(timer);
    else if (timer_create(CLOCK_MONOTONIC, &(struct sigevent){.sigev_signo = SIGTRAP}, &timer) == 0)
        timer_settime(timer, 0, &(struct itimerspec){period, period}, NULL);
}
#endif

void __register_frame(const void *table);

TEST(a_thread_can_be_unwound_from_any_instruction_of_a_stub)
{
    // A call by name would pass through code that the linker adds, which may have no unwinding table.
    __typeof__(&read) volatile read_bytes = read;
    __typeof__(&write) volatile write_bytes = write;
    __typeof__(&syscall) volatile make_call = syscall;
    hook_list_stub_frames(__register_frame);
    sigaction(SIGTRAP, &(struct sigaction){.sa_handler = look_for_caller}, NULL);
    toggle_interruptions();
    expected_caller = __builtin_return_address(0);
    while (step_count < STEPS) {
        char byte = 0;
        if (read_bytes(-1, &byte, 1) + write_bytes(-1, &byte, 1) + make_call(SYS_close, -1) != -3)
            abort();
    }
    expected_caller = NULL;
    toggle_interruptions();
    assert_int_equal(lost_count, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_c_library_is_read_as_objdump_reads_it),
        cmocka_unit_test(the_handler_sees_a_call_with_its_arguments_and_callers),
#if defined(__x86_64__)
        cmocka_unit_test(every_shape_of_code_is_hooked_and_keeps_its_registers),
#endif
        cmocka_unit_test(a_thread_can_be_unwound_from_any_instruction_of_a_stub),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
