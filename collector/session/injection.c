// The start and the end of a recording within one process.
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "collector/evidence/device_check.h"
#include "collector/evidence/read_probes.h"
#include "collector/guard/fault_handler.h"
#include "collector/guard/guard_policy.h"
#include "collector/guard/host_events.h"
#include "collector/guard/protection.h"
#include "collector/guard/watchpoint.h"
#include "collector/hook/hook.h"
#include "collector/session/activity.h"
#include "collector/session/callbacks.h"
#include "collector/session/housekeeper.h"
#include "collector/session/spans.h"
#include "collector/session/steady_loops.h"
#include "collector/session/window.h"
#include "collector/stacks/loaded_modules.h"
#include "collector/stacks/stack.h"
#include "launchers.h"

#define NO_KEYS_VARIABLE "CUADVISE_NO_PROTECTION_KEYS"
#define NO_WATCHPOINTS_VARIABLE "CUADVISE_NO_WATCHPOINTS"

int InitializeInjection(void);

static bool is_set(const char *variable)
{
    const char *value = getenv(variable);
    return value && strcmp(value, "") != 0 && strcmp(value, "0") != 0;
}

// Without our interposers in front of the C library, a guard could outlive its memory, or its handler.
static bool is_preloaded(void)
{
    Dl_info ours;
    Dl_info in_use;
    return dladdr(&collector, &ours) && dladdr(dlsym(RTLD_DEFAULT, "__sysv_signal"), &in_use) &&
           ours.dli_fbase == in_use.dli_fbase;
}

static void finish(void)
{
    struct thread_state *thread = collector.recording ? thread_state_get() : NULL;
    if (!thread)
        return;
    struct interruption interruption = collector_enter();
    read_probes_before_call(NULL);
    struct spool_event event = {.operation = OP_EXIT, .start_ns = clock_now_ns()};
    event.end_ns = event.start_ns;
    if (collector.is_in_window)
        thread_write_event(thread, &event, 0);
    housekeeper_stop();
    device_check_finish_blocking(thread);
    device_check_collect(thread);
    activity_flush(true);
    collector_leave(interruption);
}

// The child may read anything, and nothing that it does is recorded: CUDA does not survive a fork.
static void before_fork(void)
{
    host_events_access(0, UINTPTR_MAX, TOUCH_READ | TOUCH_WRITE | TOUCH_UNCERTAIN);
    guard_lock();
}

static void in_child(void)
{
    collector.recording = false;
    collector.is_in_window = false;
    guard_unlock();
}

static uint64_t describe_process(void)
{
    uint64_t flags = is_preloaded() ? 0 : PROCESS_NOT_PRELOADED | PROCESS_LIGHT;
    if (is_set(SPOOL_LIGHT_VARIABLE))
        flags |= PROCESS_LIGHT;
    if (is_set("CUDA_LAUNCH_BLOCKING"))
        flags |= PROCESS_LAUNCH_BLOCKING;
    return flags;
}

static void describe_rank(struct thread_state *thread)
{
    struct launched_rank rank = rank_from_launcher();
    struct spool_rank record = {.number = rank.number, .job_size = rank.job_size};
    if (rank.job_size > 0)
        spool_append(&thread->spool, SPOOL_RANK, &record, sizeof record, NULL);
}

static void start(struct thread_state *thread)
{
    uint64_t flags = describe_process();
    thread_write_note(flags, "");
    describe_rank(thread);
    const char *problem = cuda_libraries_load();
    if (problem) {
        thread_write_note(PROCESS_HAS_GAPS, problem);
        return;
    }
    collector.takes_evidence = !(flags & PROCESS_LIGHT);
    if (collector.takes_evidence) {
        protection_init(!is_set(NO_KEYS_VARIABLE));
        hook_enable();
    }
    watchpoints_init(collector.takes_evidence && !is_set(NO_WATCHPOINTS_VARIABLE));
    guard_policy_init();
    if (!stack_init())
        thread_write_note(0, "libunwind.so.8 was not found, so taking stacks was slow: install libunwind8");
    if (!is_set(SPOOL_TIME_ALL_VARIABLE))
        steady_loops_allow_pauses();
    loaded_modules_update(thread);
    collector.recording = true;
    CUptiResult status = callbacks_subscribe();
    if (status == CUPTI_SUCCESS)
        status = activity_register();
    if (status == CUPTI_SUCCESS && window_opens_at_once())
        status = activity_start();
    if (status != CUPTI_SUCCESS) {
        collector.recording = false;
        collector.is_in_window = false;
        activity_report_failure(status);
        return;
    }
    pthread_atfork(before_fork, guard_unlock, in_child);
    atexit(finish);
    fault_handler_call_before_crash(housekeeper_flush_now);
    housekeeper_start();
}

// The driver calls this during cuInit. Whatever goes wrong here, the program runs on.
EXPORTED int InitializeInjection(void)
{
    static atomic_bool started;
    const char *folder = getenv(SPOOL_FOLDER_VARIABLE);
    if (!folder || atomic_exchange(&started, true) || !spool_set_folder(folder))
        return 1;
    struct interruption interruption = collector_enter();
    uint64_t start_ns = clock_now_ns();
    struct thread_state *thread = thread_state_get();
    if (thread)
        start(thread);
    if (collector.is_in_window)
        spans_end_injection(thread, start_ns);
    collector_leave(interruption);
    return 1;
}
