// A system call that is about to be made, and a way to make one that passes neither the hook nor errno.
#pragma once

#include <stdint.h>
#include <sys/syscall.h>

enum {
    SYSTEM_CALL_ARGUMENTS = 6
};

struct system_call {
    unsigned number;
    uintptr_t arguments[SYSTEM_CALL_ARGUMENTS];
    uintptr_t stack; // the caller's stack pointer
};

// A failure is a negative errno. Arguments that are left out are 0.
#define DIRECT_CALL(name, ...) system_call_make(&(struct system_call){SYS_##name, {__VA_ARGS__}})

long system_call_make(const struct system_call *call);
