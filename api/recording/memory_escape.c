#include "api/recording/memory_escape.h"

#include <setjmp.h>

#include "support/memory.h"

static _Thread_local jmp_buf before_job;

static void abandon_job(void)
{
    longjmp(before_job, 1);
}

bool memory_escape_run(void (*job)(void *argument), void *argument)
{
    if (setjmp(before_job) != 0) {
        memory_set_escape(NULL);
        return false;
    }
    memory_set_escape(abandon_job);
    job(argument);
    memory_set_escape(NULL);
    return true;
}
