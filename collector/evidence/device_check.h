// Learns whether a copy changes device memory, by hashing its destination on the device before and after it,
// in the copy's own stream. The second hash also shows whether an upload brought what the last one from its
// source did. The host does not wait: answers are written to the spool when they have arrived.
#pragma once

#include "collector/guard/backoff.h"
#include "collector/spool/thread_state.h"
#include "inject/call.h"

// Loads the kernel before the context's first launch. Later, loading could wait for work that waits for the
// host.
void device_check_prepare(uint32_t context);

// What an upload left on the device. Only this module reads or writes one.
struct uploaded_hash {
    uint64_t hash[2];
    uint32_t correlation;
};

// A question is not asked if its back-off is NULL.
struct content_questions {
    struct backoff *destination; // did it hold the bytes already?
    struct backoff *source;      // are they those of the upload `last_correlation`?
    struct uploaded_hash *last_hash;
    uint32_t last_correlation;
};

// Returns NULL if the check cannot be made. Any other job has to go to device_check_after.
struct content_job *device_check_before(const struct call *call, const struct content_questions *questions);
void device_check_after(const struct call *call, struct content_job *job);

// Waits a short while for checks in streams other than this one, before a kernel that could starve them.
void device_check_finish_beside(struct thread_state *thread, CUstream stream);

// Waits for the checks that follow blocking copies. The program takes those streams to be idle, and the
// memory to be free for unmapping.
void device_check_finish_blocking(struct thread_state *thread);

// Writes the answers that have arrived. It makes no CUDA call, so it works at exit.
void device_check_collect(struct thread_state *thread);

void device_check_end_context(struct thread_state *thread, uint32_t context);
