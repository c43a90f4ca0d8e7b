#include "collector/guard/host_events.h"

#include <string.h>
#include <unistd.h>

#include "collector/guard/protection.h"
#include "collector/stacks/loaded_modules.h"
#include "collector/stacks/stack.h"
#include "inject/thread_id.h"

struct access {
    uint64_t start_ns;
    struct spool_touch touched;
    struct page_range lifted;
    unsigned lifted_flags; // the accesses that go unseen there, if more than those like this one
};

static void write_access(struct thread_state *thread, const struct access *access, uint64_t stack_key)
{
    _Alignas(
        struct spool_event) unsigned char room[sizeof(struct spool_event) + 2 * sizeof(struct spool_touch)];
    struct spool_event *event = memset(room, 0, sizeof room);
    event->operation = OP_HOST_ACCESS;
    event->start_ns = access->start_ns;
    event->end_ns = access->start_ns;
    event->stack_key = stack_key;
    event->touches[0] = access->touched;
    event->touches[1] = (struct spool_touch){
        .address = access->lifted.start,
        .bytes = access->lifted.end - access->lifted.start,
        .flags =
            (access->touched.flags & (TOUCH_READ | TOUCH_WRITE)) | access->lifted_flags | TOUCH_UNCERTAIN,
    };
    thread_write_event(thread, event, access->lifted.end != 0 ? 2 : 1);
}

// Returns the thread to record on, or NULL if nothing was lifted or nothing is being recorded.
static struct thread_state *thread_for(const struct access *access)
{
    return access->lifted.end != 0 && collector.is_in_window ? thread_state_get() : NULL;
}

static struct access lift_range(uintptr_t address, uintptr_t bytes, unsigned touch_flags)
{
    struct access access = {.start_ns = clock_now_ns(), .touched = {address, bytes, touch_flags, 0}};
    access.lifted = guard_lift_range(address, bytes, touch_flags & TOUCH_WRITE);
    return access;
}

// A call that may reach anything can come from any thread, in a signal handler too. A thread's first stack
// allocates, and takes the loader's lock.
static bool is_worth_a_stack(const struct thread_state *thread, uintptr_t bytes)
{
    return bytes != UINTPTR_MAX || thread->has_called_cuda;
}

void host_events_access_for_call(uintptr_t address, uintptr_t bytes, unsigned touch_flags)
{
    if (!guard_may_overlap(address, bytes))
        return;
    struct access access = lift_range(address, bytes, touch_flags);
    struct thread_state *thread = thread_for(&access);
    if (thread)
        write_access(thread, &access, is_worth_a_stack(thread, bytes) ? stack_capture(thread) : 0);
}

void host_events_probed(uintptr_t address, uintptr_t bytes, unsigned touch_flags)
{
    struct access access = {.start_ns = clock_now_ns(),
                            .touched = {address, bytes, touch_flags | TOUCH_PROBED}};
    if (collector.is_in_window)
        write_access(current_thread, &access, 0);
}

// A signal handler of the program's interrupted the collector, whose spool and tables may be half written.
// The access goes ahead unrecorded, and the recording says that it has a gap.
static void give_way(uintptr_t address, uintptr_t bytes)
{
    bool was_guarded = true;
    if (guard_is_busy())
        protection_set(page_floor(address), page_ceiling(address + bytes), PROTECTION_OPEN);
    else
        was_guarded = guard_lift_range(address, bytes, true).end != 0;
    if (was_guarded && collector.is_in_window)
        spool_count_losses(1);
}

void host_events_access(uintptr_t address, size_t bytes, unsigned touch_flags)
{
    if (!guard_may_overlap(address, bytes) || guard_is_busy())
        return;
    struct interruption interruption = collector_enter();
    if (interruption.was_inside) {
        give_way(address, bytes);
    } else {
        uint64_t start_ns = clock_now_ns();
        host_events_access_for_call(address, bytes, touch_flags);
        if (current_thread)
            current_thread->overhead_ns += clock_now_ns() - start_ns;
    }
    collector_leave(interruption);
}

static bool record_fault(const struct fault *fault)
{
    struct access access = {
        .start_ns = clock_now_ns(),
        .touched = {fault->address, 1, fault->is_write ? TOUCH_WRITE : TOUCH_READ, 0},
    };
    access.lifted = guard_lift_at(fault->address, fault->is_write);
    struct thread_state *thread = thread_for(&access);
    if (thread) {
        write_access(thread, &access,
                     stack_capture_at_fault(thread, fault->instruction, !fault->on_small_stack));
        thread->overhead_ns += clock_now_ns() - access.start_ns;
    }
    return access.lifted.end != 0;
}

// The collector looks at a call's buffers through their guards, and another thread may put a new one there
// meanwhile. Nothing is half written during such a look, so the pages that go out of sight can be recorded.
static bool is_our_own_read(const struct fault *fault)
{
    return !fault->is_write && !guard_is_busy() && loaded_modules_is_collector(fault->instruction);
}

static bool record_our_own_read(uintptr_t address)
{
    struct access access = {.start_ns = clock_now_ns(),
                            .touched = {address, 1, TOUCH_READ | TOUCH_UNCERTAIN}};
    access.lifted = guard_lift_at(address, false);
    struct thread_state *thread = thread_for(&access);
    if (thread)
        write_access(thread, &access, 0);
    return access.lifted.end != 0;
}

bool host_events_fault(const struct fault *fault)
{
    if (!guard_may_overlap(fault->address, 1))
        return false;
    struct interruption interruption = collector_enter();
    bool lifted = true;
    if (interruption.was_inside && is_our_own_read(fault)) {
        lifted = record_our_own_read(fault->address);
    } else if (interruption.was_inside) {
        uint64_t lifts = guard_lift_count();
        give_way(fault->address, 1);
        lifted = guard_is_busy() || guard_lift_count() != lifts;
    } else {
        lifted = record_fault(fault);
    }
    collector_leave(interruption);
    return lifted;
}

// Threads that never call CUDA (loggers, pools, the driver's own) read clocks all the time, and time nothing.
static bool may_time_the_gpu(void)
{
    static THREAD_LOCAL signed char is_main_thread;
    if (is_main_thread == 0)
        is_main_thread = thread_id_get() == getpid() ? 1 : -1;
    return is_main_thread > 0 || (current_thread && current_thread->has_called_cuda);
}

static void record_clock_read(struct thread_state *thread)
{
    struct spool_event event = {.operation = OP_CLOCK_READ, .start_ns = clock_now_ns()};
    event.end_ns = event.start_ns;
    event.stack_key = stack_capture(thread);
    thread_write_event(thread, &event, 0);
    thread->overhead_ns += clock_now_ns() - event.start_ns;
}

void host_events_clock_read(const void *caller)
{
    uint64_t wait_count = atomic_load_explicit(&collector.wait_count, memory_order_relaxed);
    if (wait_count == (current_thread ? current_thread->waits_at_clock_read : 0))
        return;
    if (!collector.is_in_window || inside_collector || inside_mpi || thread_is_inside_cuda(current_thread))
        return;
    if (!may_time_the_gpu() || loaded_modules_is_driver(caller))
        return;
    struct interruption interruption = collector_enter();
    struct thread_state *thread = thread_state_get();
    if (thread) {
        thread->waits_at_clock_read = wait_count;
        record_clock_read(thread);
    }
    collector_leave(interruption);
}

void host_events_message(struct spool_touch buffer)
{
    if (!collector.recording || !collector.takes_evidence || inside_collector)
        return;
    struct interruption interruption = collector_enter();
    struct access access = lift_range(buffer.address, buffer.bytes, TOUCH_READ | TOUCH_WRITE);
    access.touched.flags = buffer.flags | TOUCH_MESSAGE;
    access.lifted_flags = TOUCH_WRITE;
    struct thread_state *thread = collector.is_in_window ? thread_state_get() : NULL;
    if (thread) {
        write_access(thread, &access, stack_capture(thread));
        thread->overhead_ns += clock_now_ns() - access.start_ns;
    }
    collector_leave(interruption);
}
