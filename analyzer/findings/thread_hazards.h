// What would lose its order, if some calls went from the legacy stream to their threads' own streams.
#pragma once

#include "analyzer/findings/analysis.h"

// What an edit does to a call path.
enum path_fate {
    PATH_STAYS,
    PATH_MOVES,
    PATH_IS_GONE, // another edit takes its calls or their waiting away
};

enum sharing {
    SHARING_NONE,
    SHARING_BY_KERNELS, // several threads' kernels are given an allocation, and may only read it
    SHARING_UNKNOWN,
    SHARING_CONFLICT, // the program relies on the shared stream
};

struct thread_hazards {
    enum sharing sharing; // the worst
    const char *reason;   // for that, or NULL
    bool *is_shared;      // for each allocation: SHARING_BY_KERNELS applies
    bool leaves_work;     // a thread ends without a wait for its work
    bool saw_output;      // during a wait: a kernel's, or another thread's
};

// There is a fate for each call path. The results are in the arena.
struct thread_hazards thread_hazards_find(struct arena *arena, const struct analysis *analysis,
                                          const enum path_fate *fates);

// Whether a call is made by the thread with which its process started.
static inline bool event_is_on_main_thread(const struct recording *recording, const struct event *event)
{
    const struct thread *thread = &recording->threads.items[event->thread];
    return thread->tid == recording->processes.items[thread->process].pid;
}

// Whether it is in the legacy stream, or waits for the whole device.
static inline bool event_uses_legacy_stream(const struct recording *recording, const struct event *event)
{
    return event->operation == OP_DEVICE_WAIT ||
           (event->stream != 0 && recording->streams.items[event->stream].kind == STREAM_LEGACY);
}

// Whether it would wait for its thread's stream, once it is moved there.
bool event_waits_in_own_stream(const struct recording *recording, const struct event *event);
