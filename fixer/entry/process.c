#include "fixer/entry/process.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "fixer/base/messages.h"
#include "fixer/base/signals.h"
#include "fixer/base/system_symbols.h"
#include "fixer/entry/lookups.h"
#include "fixer/fixes/blocks.h"
#include "fixer/fixes/stopping.h"
#include "fixer/streams/debts.h"

static pthread_once_t plan_once = PTHREAD_ONCE_INIT;
static bool has_plan;
static atomic_bool is_attached;
static atomic_bool is_detached;
static atomic_bool has_started_mpi;
static pid_t attached_id;

static void read_plan(void)
{
    messages_start();
    has_plan = plan_read();
}

// The program may change its environment. Another library's constructor may call the driver before this one.
__attribute__((constructor)) void process_read_plan(void)
{
    pthread_once(&plan_once, read_plan);
}

// A child cannot use its parent's context. It does share the pinned memory.
static void detach_child(void)
{
    is_attached = false;
    is_detached = true;
}

static void attach(void)
{
    process_read_plan();
    if (!has_plan)
        return;
    if (!driver_attach()) {
        say("no call is changed, as the driver is older than CUDA 12");
        return;
    }
    // MPI may read the GPU's memory through a network card, with no call that we see.
    if (system_symbol(RTLD_DEFAULT, "PMPI_Finalized") && !has_started_mpi)
        streams_stop_following("the program uses MPI, and no MPI_Init was seen before CUDA started");
    if (system_symbol(RTLD_DEFAULT, "ibv_reg_mr") || system_symbol(RTLD_DEFAULT, "fi_getinfo"))
        streams_stop_following("a network card may use the GPU's memory");
    // Paying for a clock that it reads would call the driver, which allocates, or may be its caller.
    if (has_unknown_allocator())
        fixes_turn_off(FIX_WAITS, "the program has a malloc of its own");
    dlerror();
    const char *blocks = getenv("CUDA_LAUNCH_BLOCKING");
    if (blocks && blocks[0] != '0')
        streams_stop_following("CUDA_LAUNCH_BLOCKING is set");
    attached_id = getpid();
    pthread_atfork(blocks_spoil_on_host, NULL, detach_child);
    is_attached = true;
}

bool process_attach(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, attach);
    return is_attached;
}

void process_stop_fixing(const char *reason)
{
    process_read_plan();
    if (!is_detached)
        stop_fixing(reason);
}

void process_note_mpi_start(void)
{
    has_started_mpi = true;
}

bool process_is_attached(void)
{
    return is_attached;
}

// The child of a vfork shares our memory.
static bool is_attached_process(void)
{
    return is_attached && getpid() == attached_id;
}

static void summarize(void)
{
    static atomic_bool has_spoken;
    if (!plan.is_quiet && !atomic_exchange(&has_spoken, true))
        say_summary();
}

static void settle_for_exit(void)
{
    if (!is_attached_process() || is_inside_fixer || is_in_signal_handler())
        return;
    is_inside_fixer = true;
    fixes_turn_off(FIX_WAITS | FIX_GRAPHS, NULL);
    settle_everything();
    is_inside_fixer = false;
}

void process_watch_exit(void)
{
    static atomic_bool is_watched;
    if (!is_watched && !atomic_exchange(&is_watched, true))
        atexit(settle_for_exit);
}

void process_finish(void)
{
    settle_for_exit();
    if (is_attached_process())
        summarize();
}

__attribute__((destructor)) static void end(void)
{
    if (is_attached_process())
        summarize();
}
