#include "collector/evidence/read_probes.h"

#include <pthread.h>

#include "collector/guard/host_events.h"
#include "collector/guard/watchpoint.h"
#include "sampling.h"

enum {
    MOST_PROBES = 2, // of one thread: x86-64 has four debug registers
    MOST_CALLS_WATCHED = 32,
    LONGEST_GAP = 4092,
    // A probe takes about 50 µs in a virtual machine. These bound the cost of a program with many paths.
    MOST_FIRST_PROBES = 1024,
    FREE_LATER_PROBES = 64,
    NS_PER_LATER_PROBE = 5000000,
};

struct probe {
    struct watchpoint watchpoint;
    uintptr_t address;
    unsigned calls_watched;
};

static THREAD_LOCAL struct probe probes[MOST_PROBES];
static THREAD_LOCAL size_t probe_count;
static pthread_key_t exit_key;

static void remove_probe(size_t index)
{
    watchpoint_remove(&probes[index].watchpoint);
    probes[index] = probes[--probe_count];
}

static void remove_all(void)
{
    while (probe_count > 0)
        remove_probe(0);
}

static void end_thread(void *unused)
{
    (void)unused;
    remove_all();
}

// A child's copies of the descriptors would keep its parent's registers taken.
__attribute__((constructor)) static void arrange_clean_up(void)
{
    pthread_key_create(&exit_key, end_thread);
    pthread_atfork(NULL, NULL, remove_all);
}

// The gap between a path's probes is a quarter of its downloads so far.
static bool is_due(const struct path_history *history, uint64_t downloads)
{
    uint64_t gap = history->downloads_at_probe / 4;
    gap = gap < CHECKED_ONE_IN ? CHECKED_ONE_IN : gap;
    return history->probes < CHECKS_BEFORE_SAMPLING ||
           downloads - history->downloads_at_probe >= (gap < LONGEST_GAP ? gap : LONGEST_GAP);
}

static bool take_from_budget(const struct path_history *history)
{
    static atomic_uint_fast64_t first_probes;
    static atomic_uint_fast64_t paid_until_ns;
    if (history->probes < CHECKS_BEFORE_SAMPLING && first_probes++ < MOST_FIRST_PROBES)
        return true;
    uint64_t now_ns = clock_now_ns();
    uint64_t paid_ns = paid_until_ns;
    if (paid_ns > now_ns + (uint64_t)FREE_LATER_PROBES * NS_PER_LATER_PROBE)
        return false;
    paid_until_ns = (paid_ns > now_ns ? paid_ns : now_ns) + NS_PER_LATER_PROBE;
    return true;
}

unsigned read_probes_add(const struct call *call, const struct spool_touch *destination)
{
    struct path_history *history = path_history_of(call->event->stack_key);
    uint64_t downloads = ++history->small_downloads;
    if (!is_due(history, downloads) || probe_count == MOST_PROBES || !take_from_budget(history))
        return TOUCH_SKIPPED;
    struct probe *probe = &probes[probe_count];
    history->probes++;
    history->downloads_at_probe = downloads;
    *probe = (struct probe){.address = destination->address};
    if (!watchpoint_set(&probe->watchpoint, probe->address))
        return 0;
    probe_count++;
    pthread_setspecific(exit_key, probes);
    return TOUCH_PROBED;
}

static bool is_replaced_by(const struct probe *probe, const struct call *call)
{
    for (size_t i = 0; i < call->touch_count; i++) {
        const struct spool_touch *side = &call->event->touches[i];
        if (side->flags & TOUCH_WRITE && probe->address - side->address < side->bytes)
            return true;
    }
    return false;
}

void read_probes_before_call(const struct call *call)
{
    for (size_t i = probe_count; i-- > 0;) {
        struct probe *probe = &probes[i];
        enum first_access access = watchpoint_look(&probe->watchpoint);
        if (access == FIRST_ACCESS_READ || access == FIRST_ACCESS_WRITE)
            host_events_probed(probe->address, 1, access == FIRST_ACCESS_READ ? TOUCH_READ : TOUCH_WRITE);
        if (access != FIRST_ACCESS_NONE || !call || is_replaced_by(probe, call) ||
            ++probe->calls_watched > MOST_CALLS_WATCHED)
            remove_probe(i);
    }
}

void read_probes_after_call(void)
{
    for (size_t i = probe_count; i-- > 0;) {
        if (watchpoint_look(&probes[i].watchpoint) != FIRST_ACCESS_NONE)
            remove_probe(i);
    }
}
