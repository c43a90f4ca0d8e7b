// The kernel's number of the calling thread. The C library has gettid only from glibc 2.30 on.
#pragma once

#include <sys/syscall.h>
#include <unistd.h>

static inline pid_t thread_id_get(void)
{
    return (pid_t)syscall(SYS_gettid);
}
