#include "collector/session/spans.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <unistd.h>

#include "collector/stacks/loaded_modules.h"
#include "collector/stacks/stack.h"
#include "inject/next_symbol.h"

static THREAD_LOCAL uint64_t injection_stack_key;

void spans_write(struct thread_state *thread, enum span_kind kind, uint64_t start_ns, uint64_t stack_key,
                 const char *name)
{
    struct spool_span span = {
        .start_ns = start_ns,
        .end_ns = clock_now_ns(),
        .stack_key = stack_key,
        .kind = kind,
        .tid = thread->tid,
    };
    spool_append(&thread->spool, SPOOL_SPAN, &span, sizeof span, name);
}

void spans_end_injection(struct thread_state *thread, uint64_t start_ns)
{
    injection_stack_key = stack_capture(thread);
    spans_write(thread, SPAN_COLLECTOR, start_ns, injection_stack_key, "");
    thread->driver_start_ns = clock_now_ns();
}

void spans_end_driver_start(struct thread_state *thread)
{
    spans_write(thread, SPAN_DRIVER_START, thread->driver_start_ns, injection_stack_key, "");
    thread->driver_start_ns = 0;
}

static void write_unload(uint64_t start_ns, const char *path)
{
    struct interruption interruption = collector_enter();
    struct thread_state *thread = thread_state_get();
    if (thread)
        spans_write(thread, SPAN_UNLOAD, start_ns, stack_capture(thread), path);
    collector_leave(interruption);
}

int spans_close_library(void *library)
{
    if (!collector.recording)
        return NEXT(dlclose)(library);
    char path[PATH_MAX] = "";
    const struct link_map *entry = NULL;
    if (library && dlinfo(library, RTLD_DI_LINKMAP, &entry) == 0)
        snprintf(path, sizeof path, "%s", entry->l_name);
    unsigned long long unloads = loaded_modules_count_unloads();
    uint64_t start_ns = clock_now_ns();
    int result = stack_call_anchored(NEXT(dlclose), library);
    if (loaded_modules_count_unloads() == unloads)
        return result;
    stack_forget_addresses();
    if (collector.is_in_window && !inside_collector && !thread_is_inside_cuda(current_thread))
        write_unload(start_ns, path);
    return result;
}
