#include "analyzer/findings/warnings.h"

#include <inttypes.h>

#include "analyzer/model/calls.h"
#include "analyzer/model/places.h"
#include "support/units.h"

static const struct {
    enum process_flag flag;
    const char *text;
} process_warnings[] = {
    {PROCESS_LAUNCH_BLOCKING, "CUDA_LAUNCH_BLOCKING was set, so every launch waited and the times are unlike "
                              "a real run's: unset it, and record again"},
    {PROCESS_DEVICE_DEBUG, "device code was built with -G, which makes kernels far slower than in a real "
                           "run: build with -g alone, and record again"},
    {PROCESS_CUT_SHORT, "the run was cut short, so its last GPU work may be missing"},
    {PROCESS_HAS_GAPS, "the recording has gaps, so no wait or copy is called needless"},
    {PROCESS_NOT_PRELOADED, "the collector was not preloaded, and could take no memory evidence: check that "
                            "no wrapper clears LD_PRELOAD"},
    {PROCESS_LIGHT, "the recording has no memory evidence, so no wait or copy is called needless: record "
                    "without --light for that"},
    {PROCESS_MANAGED_VARIABLES, "the host's use of __managed__ variables, or of managed memory on a GPU "
                                "without concurrent access to it, "
                                "cannot be watched, so no wait for a kernel is called needless"},
};

static bool has_finding_without_line(const struct analysis *analysis)
{
    const struct recording *recording = analysis->recording;
    array_each (finding, &analysis->findings) {
        const struct frame *site = stack_site(recording, finding->path->stack);
        if (site && site->line == 0 && site->flags & FRAME_IN_EXECUTABLE && !(site->flags & FRAME_REPLACED))
            return true;
    }
    return false;
}

static bool has_process_without_gpu_records(const struct recording *recording)
{
    bool has_launch = false;
    bool has_record = false;
    for (uint32_t i = 0; i < recording->events.count; i++) {
        const struct event *event = &recording->events.items[i];
        has_launch |= event->operation == OP_LAUNCH && event_took_effect(event);
        has_record |= event->work_count > 0 || event->flags & EVENT_UNTIMED;
        if (!event_ends_process(recording, i))
            continue;
        if (has_launch && !has_record && !(event_process_flags(recording, event) & PROCESS_CUT_SHORT))
            return true;
        has_launch = false;
        has_record = false;
    }
    return false;
}

static void warn_of_untimed_work(struct analysis *analysis)
{
    size_t count = 0;
    array_each (event, &analysis->recording->events)
        count += (event->flags & EVENT_UNTIMED) != 0;
    if (count > 0)
        array_push(&analysis->warnings,
                   arena_format(&analysis->arena,
                                "CUPTI gave no times for the GPU work of %zu call%s, so savings may be off: "
                                "wait for the GPU before the program ends, and leave some of its memory free",
                                count, PLURAL(count)));
}

void add_warnings(struct analysis *analysis)
{
    const struct recording *recording = analysis->recording;
    uint32_t flags = 0;
    uint64_t lost_records = 0;
    array_each (process, &recording->processes) {
        flags |= process->flags & PROCESS_ENDS_EARLY ? process->flags & ~(uint32_t)PROCESS_CUT_SHORT
                                                     : process->flags;
        lost_records += process->lost_records;
    }
    if (lost_records > 0)
        array_push(&analysis->warnings,
                   arena_format(&analysis->arena, "%" PRIu64 " record%s could not be kept", lost_records,
                                PLURAL(lost_records)));
    if (flags & PROCESS_NOT_PRELOADED)
        flags &= ~(uint32_t)PROCESS_LIGHT;
    for (size_t i = 0; i < COUNT_OF(process_warnings); i++) {
        if (flags & process_warnings[i].flag)
            array_push(&analysis->warnings, process_warnings[i].text);
    }
    if (has_process_without_gpu_records(recording))
        array_push(&analysis->warnings,
                   "CUPTI reported none of the kernels that were launched, so no saving can be predicted: if "
                   "the program has a profiler linked into it, turn that off, and record again");
    warn_of_untimed_work(analysis);
    array_each (message, &recording->messages)
        array_push(&analysis->warnings, *message);
    if (has_finding_without_line(analysis))
        array_push(&analysis->warnings,
                   "the program has no line information, so findings name functions and cannot be "
                   "patched: add -g to nvcc's flags, and record again");
}
