// The calls that take a file's name. A name in guarded memory would make them fail with EFAULT.
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "collector/guard/guard.h"
#include "collector/guard/guard_policy.h"
#include "inject/next_symbol.h"

// What calls become under _FORTIFY_SOURCE.
int __open_2(const char *path, int flags);
int __open64_2(const char *path, int flags);

// Reading the name here raises the fault that lifts the guard.
static void read_name(const volatile char *path)
{
    guard_policy_look_for_hazards();
    if (!guard_may_overlap((uintptr_t)path, PATH_MAX))
        return;
    while (*path != '\0')
        path++;
}

static bool takes_mode(int flags)
{
    return flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE;
}

#define INTERPOSE(result, name, parameters, arguments) \
    EXPORTED result name parameters                    \
    {                                                  \
        read_name(path);                               \
        return NEXT(name) arguments;                   \
    }

#define INTERPOSE_OPEN(name, parameters, arguments)                 \
    EXPORTED int name parameters                                    \
    {                                                               \
        va_list rest;                                               \
        va_start(rest, flags);                                      \
        mode_t mode = takes_mode(flags) ? va_arg(rest, mode_t) : 0; \
        va_end(rest);                                               \
        read_name(path);                                            \
        return NEXT(name) arguments;                                \
    }

// clang-format off
INTERPOSE_OPEN(open, (const char *path, int flags, ...), (path, flags, mode))
INTERPOSE_OPEN(open64, (const char *path, int flags, ...), (path, flags, mode))
INTERPOSE_OPEN(openat, (int folder, const char *path, int flags, ...), (folder, path, flags, mode))
INTERPOSE_OPEN(openat64, (int folder, const char *path, int flags, ...), (folder, path, flags, mode))
INTERPOSE(int, __open_2, (const char *path, int flags), (path, flags))
INTERPOSE(int, __open64_2, (const char *path, int flags), (path, flags))
INTERPOSE(FILE *, fopen, (const char *path, const char *mode), (path, mode))
INTERPOSE(FILE *, fopen64, (const char *path, const char *mode), (path, mode))
INTERPOSE(DIR *, opendir, (const char *path), (path))
INTERPOSE(int, access, (const char *path, int mode), (path, mode))
INTERPOSE(int, mkdir, (const char *path, mode_t mode), (path, mode))
INTERPOSE(int, remove, (const char *path), (path))
INTERPOSE(int, unlink, (const char *path), (path))
#if __GLIBC_PREREQ(2, 33) // before, these were not in the shared library
INTERPOSE(int, stat, (const char *path, struct stat *status), (path, status))
INTERPOSE(int, stat64, (const char *path, struct stat64 *status), (path, status))
#endif
// clang-format on
