// A system call on a guarded page fails with EFAULT, or does part of its work, and raises no signal. So the
// guard is lifted first, and that counts as an access.
//
// This runs before every system call of every thread. Unless a guard is in the way, it takes no lock and
// calls nothing of the C library.
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

#include "collector/guard/guard_policy.h"
#include "collector/guard/host_events.h"
#include "collector/guard/io_ranges.h"
#include "collector/hook/hook.h"
#include "collector/spool/thread_state.h"
#include "collector/system_calls/call_table.h"
#include "collector/system_calls/shelter.h"
#include "inject/next_symbol.h"

struct reach {
    uintptr_t address;
    uintptr_t bytes;
    unsigned touch_flags;
};

static void open_unrecorded(const struct reach *reach)
{
    struct interruption interruption = collector_enter();
    guard_force_open(reach->address, reach->bytes);
    if (collector.is_in_window)
        spool_count_losses(1);
    collector_leave(interruption);
}

static void lift_guards(const void *argument)
{
    const struct reach *reach = argument;
    if (guard_is_busy())
        open_unrecorded(reach);
    else
        host_events_access(reach->address, reach->bytes, reach->touch_flags);
}

static void lift(uintptr_t address, uintptr_t bytes, unsigned touch_flags)
{
    if (guard_overlaps(address, bytes))
        shelter_run(lift_guards, &(struct reach){address, bytes, touch_flags});
}

static void hand_over(const struct system_call *call, uintptr_t address, uintptr_t bytes,
                      unsigned touch_flags)
{
    if (address == 0 || bytes == 0)
        return;
    bytes = bytes < UINTPTR_MAX - address ? bytes : UINTPTR_MAX - address;
    io_ranges_add(call->stack, address, address + bytes);
    lift(address, bytes, touch_flags);
}

// The kernel reads this call's mask before it refuses the operation.
static bool is_readable(uintptr_t page)
{
    const int no_operation = -1;
    return page != 0 && DIRECT_CALL(rt_sigprocmask, no_operation, page, 0, sizeof(uint64_t)) != -EFAULT;
}

// False for a bad pointer, which the kernel is to refuse.
static bool open_to_read(const struct system_call *call, uintptr_t address, uintptr_t bytes,
                         unsigned touch_flags)
{
    hand_over(call, address, bytes, touch_flags);
    for (uintptr_t page = page_floor(address); page < address + bytes; page += collector.page_bytes) {
        if (page != page_floor(call->stack) && !is_readable(page))
            return false;
    }
    return address + bytes > address;
}

static void hand_over_name(const struct system_call *call, uintptr_t name)
{
    if (!guard_overlaps(name, PATH_MAX)) {
        hand_over(call, name, 1, TOUCH_READ);
        return;
    }
    for (uintptr_t next = name; next < name + PATH_MAX; next++) {
        if ((next == name || next == page_floor(next)) && !open_to_read(call, next, 1, TOUCH_READ))
            return;
        if (*(const volatile char *)next == '\0')
            return;
    }
}

static void hand_over_parts(const struct system_call *call, const struct iovec *parts, size_t count,
                            unsigned touch_flags)
{
    if (count > UIO_MAXIOV || !open_to_read(call, (uintptr_t)parts, count * sizeof *parts, TOUCH_READ))
        return;
    for (size_t i = 0; i < count; i++)
        hand_over(call, (uintptr_t)parts[i].iov_base, parts[i].iov_len, touch_flags);
}

static void hand_over_messages(const struct system_call *call, const struct operand *operand, unsigned count)
{
    const struct mmsghdr *messages = (const struct mmsghdr *)call->arguments[operand->address];
    bool is_array = operand->count != NO_COUNT;
    unsigned header_flags = TOUCH_READ | (is_array ? TOUCH_WRITE : operand->touch_flags);
    for (unsigned i = 0; i < count && i < UIO_MAXIOV; i++) {
        const struct msghdr *message = &messages[i].msg_hdr;
        if (!open_to_read(call, (uintptr_t)message, is_array ? sizeof *messages : sizeof *message,
                          header_flags))
            return;
        hand_over(call, (uintptr_t)message->msg_name, message->msg_namelen, operand->touch_flags);
        hand_over(call, (uintptr_t)message->msg_control, message->msg_controllen, operand->touch_flags);
        hand_over_parts(call, message->msg_iov, message->msg_iovlen, operand->touch_flags);
    }
}

static void hand_over_operand(const struct system_call *call, const struct operand *operand)
{
    uintptr_t address = call->arguments[operand->address];
    uintptr_t count = operand->count == NO_COUNT ? 1 : call->arguments[operand->count];
    switch (operand->shape) {
    case OPERAND_ITEMS:
        hand_over(call, address, (uintptr_t)(unsigned)count * operand->item_bytes, operand->touch_flags);
        break;
    case OPERAND_BYTES:
        hand_over(call, address, count, operand->touch_flags);
        break;
    case OPERAND_MAPPING:
        lift(address, count, operand->touch_flags);
        break;
    case OPERAND_NAME:
        hand_over_name(call, address);
        break;
    case OPERAND_PARTS:
        hand_over_parts(call, (const struct iovec *)address, (unsigned)count, operand->touch_flags);
        break;
    case OPERAND_MESSAGES:
        hand_over_messages(call, operand, (unsigned)count);
        break;
    case OPERAND_MASK: // laid out like one part
        hand_over_parts(call, (const struct iovec *)address, 1, operand->touch_flags);
        break;
    default:
        break;
    }
}

// What the driver and the collector do for a CUDA call reaches no guarded memory but that call's own.
static bool is_the_programs(void)
{
    return !inside_collector && !guard_is_busy() && !thread_is_inside_cuda(current_thread);
}

static void hand_over_everything(const struct system_call *call)
{
    for (size_t i = 0; i < SYSTEM_CALL_ARGUMENTS; i++)
        io_ranges_add(call->stack, call->arguments[i], call->arguments[i] + 1);
    lift(0, UINTPTR_MAX, TOUCH_READ | TOUCH_WRITE | TOUCH_UNCERTAIN);
}

static void review_policy(const void *row)
{
    if (guard_is_busy())
        return;
    if (((const struct call_row *)row)->class == CALL_STARTS_LATER)
        guard_policy_give_up("the program uses asynchronous I/O");
    else
        guard_policy_look_for_hazards();
}

// A thread that is busy with the guards makes no others, except in a signal handler or a fork.
static bool is_made_for_guards(const struct system_call *call)
{
    return call->number == SYS_mprotect || call->number == SYS_pkey_mprotect ||
           call->number == SYS_sched_yield;
}

static void before_system_call(const struct system_call *call)
{
    if (shelter_is_entered() || (guard_is_busy() && is_made_for_guards(call)))
        return;
    io_ranges_begin_call(call->stack);
    struct call_row row = call_table_find(call);
    if (row.class == CALL_UNKNOWN && is_the_programs())
        hand_over_everything(call);
    if (row.class == CALL_STARTS_LATER || (row.class == CALL_OPENS_FILE && guard_may_overlap(0, UINTPTR_MAX)))
        shelter_run(review_policy, &row);
    for (size_t i = 0; i < MAX_OPERANDS && row.operands[i].shape != OPERAND_NONE; i++)
        hand_over_operand(call, &row.operands[i]);
}

static void hook_once(char **environment)
{
    static atomic_bool has_begun;
    if (atomic_exchange(&has_begun, true))
        return;
    for (; environment && *environment; environment++) {
        if (strcmp(*environment, SPOOL_LIGHT_VARIABLE "=1") == 0)
            return;
    }
    hook_install(before_system_call);
}

// The library is linked so that this runs before any other's constructor, which could start a thread. The C
// library does not know the environment yet.
__attribute__((constructor)) static void hook_system_calls(int count, char **arguments, char **environment)
{
    (void)count;
    (void)arguments;
    hook_once(environment);
}

// Only one library can be the first, and before glibc 2.34 that is libpthread.
#if !__GLIBC_PREREQ(2, 34)
EXPORTED int pthread_create(pthread_t *restrict thread, const pthread_attr_t *restrict attributes,
                            void *(*function)(void *), void *restrict argument)
{
    int saved_errno = errno;
    hook_once(environ);
    errno = saved_errno;
    return NEXT(pthread_create)(thread, attributes, function, argument);
}
#endif
