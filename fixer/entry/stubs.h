// The functions that the program calls in place of the driver's, and of a few of the C library's.
//
// Each is a stub with a number, its slot. All save their arguments and call `dispatch`, which either names
// the function to jump to or gives the result. After a jump, that function sees its real caller, as dlsym
// must.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "driver_names.h"

// WORD is for a name that a program's library may have for a variable. Its stub is exported only in the C
// library's version, so it takes the place of nothing else.
//
// A new process and a signal's handler cannot pay before they read a clock, so what starts one is a clock.
// clang-format off
#define HOST_NAMES(X, WORD) \
    X(dlsym) X(dlopen) X(dlmopen) X(dladdr) X(dladdr1) X(mprotect) X(pkey_mprotect) X(pkey_alloc) \
    X(syscall) \
    X(clock_gettime) X(gettimeofday) X(timespec_get) WORD(clock) WORD(times) WORD(time) WORD(ftime) \
    X(getrusage) WORD(sysinfo) X(adjtimex) X(clock_adjtime) X(ntp_adjtime) X(ntp_gettime) X(ntp_gettimex) \
    WORD(fork) X(vfork) X(forkpty) WORD(system) X(popen) X(posix_spawn) X(posix_spawnp) WORD(raise) \
    WORD(alarm) X(ualarm) X(setitimer) X(timer_settime) X(timerfd_settime) \
    X(_exit) X(_Exit) X(quick_exit) \
    WORD(daemon) X(execl) X(execle) X(execlp) X(execv) X(execve) X(execvp) X(execvpe) X(fexecve)
// clang-format on

#define NAME_SLOT(name) SLOT_##name,

enum {
    HOST_NAMES(NAME_SLOT, NAME_SLOT) FIRST_DRIVER_SLOT,
    BEFORE_DRIVER_SLOTS = FIRST_DRIVER_SLOT - 1,
    DRIVER_NAMES(NAME_SLOT) FIRST_SPARE_SLOT, // for the functions that the program looks up
};

enum {
    FIRST_CLOCK_SLOT = SLOT_clock_gettime,
    FIRST_TIMER_SLOT = SLOT_alarm,
    LAST_TIMER_SLOT = SLOT_timerfd_settime,
    FIRST_ENDING_SLOT = SLOT__exit,
};

#define SPARE_SLOT_COUNT 4096

enum {
    SLOT_COUNT = FIRST_SPARE_SLOT + SPARE_SLOT_COUNT,
    STUB_BYTES = 16,
#if defined(__x86_64__)
    REGISTER_WORDS = 6,
#else
    REGISTER_WORDS = 8,
#endif
};

struct entry {
    uintptr_t registers[8];
    uintptr_t result;
    uintptr_t slot;
    uintptr_t caller;
    const uintptr_t *stack_words;
};

// Returns NULL if it has set the result.
void *dispatch(struct entry *entry);

extern const char first_stub[] __attribute__((visibility("hidden")));

static inline void *stub_of(size_t slot)
{
    return (void *)(first_stub + slot * STUB_BYTES);
}
