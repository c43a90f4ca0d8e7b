#include "collector/guard/watchpoint.h"

#include <errno.h>
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "collector/spool/thread_state.h"

static bool is_allowed;

void watchpoints_init(bool may_use)
{
    is_allowed = may_use;
}

// With a `leader`, it counts only while that does.
static bool open_counter(struct watchpoint_counter *counter, uintptr_t address, unsigned type, int leader)
{
    struct perf_event_attr attributes = {
        .type = PERF_TYPE_BREAKPOINT,
        .size = sizeof attributes,
        .sample_period = leader < 0 ? 1 : 0,
        .read_format = PERF_FORMAT_GROUP,
        .disabled = leader < 0,
        .exclude_kernel = 1,
        .exclude_hv = 1,
        .bp_type = type,
        .bp_addr = address,
        .bp_len = HW_BREAKPOINT_LEN_1,
    };
    counter->file = (int)syscall(SYS_perf_event_open, &attributes, 0, -1, leader, PERF_FLAG_FD_CLOEXEC);
    return counter->file >= 0 && ioctl(counter->file, PERF_EVENT_IOC_ID, &counter->id) == 0;
}

// A program may close all descriptors, and then be given the same number for a file of its own.
static bool is_still_ours(const struct watchpoint_counter *counter)
{
    uint64_t id;
    return counter->file >= 0 && ioctl(counter->file, PERF_EVENT_IOC_ID, &id) == 0 && id == counter->id;
}

// Here and for `read`, the C library's function would let the thread be cancelled.
static void close_counter(const struct watchpoint_counter *counter)
{
    if (is_still_ours(counter))
        syscall(SYS_close, counter->file);
}

// Linux undoes its set-up a second after the last counter was closed, so this one stays open. It never
// counts.
void watchpoints_prepare(void)
{
    static struct watchpoint_counter idle;
    if (is_allowed)
        open_counter(&idle, (uintptr_t)&idle, HW_BREAKPOINT_W, -1);
}

// x86-64 cannot watch for reads alone, so the second counter tells which kind the first one saw. Both stop at
// that access: each further one would cost an exception.
static bool start_counters(struct watchpoint *watchpoint, uintptr_t address)
{
    return open_counter(&watchpoint->accesses, address, HW_BREAKPOINT_RW, -1) &&
           open_counter(&watchpoint->writes, address, HW_BREAKPOINT_W, watchpoint->accesses.file) &&
           ioctl(watchpoint->accesses.file, PERF_EVENT_IOC_REFRESH, 1) == 0;
}

bool watchpoint_set(struct watchpoint *watchpoint, uintptr_t address)
{
    static atomic_bool is_refused;
    *watchpoint = (struct watchpoint){.accesses.file = -1, .writes.file = -1};
    if (is_refused)
        return false;
    errno = 0;
    if (is_allowed && start_counters(watchpoint, address))
        return true;
    bool may_work_later = errno == ENOSPC || errno == EMFILE || errno == ENFILE;
    watchpoint_remove(watchpoint);
    if (!may_work_later && !atomic_exchange(&is_refused, true))
        thread_write_note(PROCESS_NO_WATCHPOINTS, "");
    return false;
}

enum first_access watchpoint_look(const struct watchpoint *watchpoint)
{
    struct {
        uint64_t counters;
        uint64_t accesses;
        uint64_t writes;
    } counts;
    if (!is_still_ours(&watchpoint->accesses) ||
        syscall(SYS_read, watchpoint->accesses.file, &counts, sizeof counts) != sizeof counts)
        return FIRST_ACCESS_LOST;
    if (counts.accesses == 0)
        return FIRST_ACCESS_NONE;
    return counts.writes == 0 ? FIRST_ACCESS_READ : FIRST_ACCESS_WRITE;
}

void watchpoint_remove(const struct watchpoint *watchpoint)
{
    close_counter(&watchpoint->writes);
    close_counter(&watchpoint->accesses);
}
