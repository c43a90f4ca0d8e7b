#include "support/side_task.h"

#include <sched.h>
#include <signal.h>

#include "support/progress.h"

// The set is too small for a machine with over 1,024.
size_t usable_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (size_t)CPU_COUNT(&cores) : CPU_SETSIZE;
}

static void *run_on_thread(void *pointer)
{
    struct side_task *task = pointer;
    progress_mute_thread();
    task->run(task->argument);
    return NULL;
}

static bool start_thread(struct side_task *task)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigdelset(&all, SIGSEGV); // a fault still has to reach its handler
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool has_started = pthread_create(&task->thread, NULL, run_on_thread, task) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return has_started;
}

void side_task_start(struct side_task *task, void (*run)(void *argument), void *argument, size_t rows)
{
    const size_t fewest_rows = 100000;
    *task = (struct side_task){run, argument};
    task->has_thread = rows >= fewest_rows && start_thread(task);
    if (!task->has_thread)
        run(argument);
}

void side_task_finish(struct side_task *task)
{
    if (task->has_thread)
        pthread_join(task->thread, NULL);
    task->has_thread = false;
}
