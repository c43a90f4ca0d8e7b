// Work that goes on beside the caller's, on a second core. The two may share only what neither changes.
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

struct side_task {
    void (*run)(void *argument);
    void *argument;
    pthread_t thread;
    bool has_thread;
};

// Those that this process may run on.
size_t usable_cores(void);

// `rows` is how many things the task goes through. For few, or if no thread can be had, it is done at once.
// On its own thread it reports no progress, gets no signals, and cannot escape from a lack of memory.
void side_task_start(struct side_task *task, void (*run)(void *argument), void *argument, size_t rows);

void side_task_finish(struct side_task *task);
