// Calls a function of ours just before every system call of the C library, in all threads.
//
// An instruction on the way to each system call becomes a jump to a stub, which does that instruction's work,
// calls us and jumps back. The system call itself stays where it is, with all its registers. So it blocks,
// restarts, clones and is cancelled as ever, and no signal is involved.
#pragma once

#include <link.h>
#include <stdbool.h>

#include "collector/hook/system_call.h"

// The handler runs wherever the C library may be: within malloc, a signal handler or the child of a vfork.
typedef void (*hook_handler)(const struct system_call *call);

// Rewrites the C library in memory: all its system calls, or none. It needs a process with one thread, and
// may be called before the C library's own constructors.
void hook_install(hook_handler handler);

// The same for one library, with the problem as its result. `needs_gate`: see machine_is_cancellation_gate.
const char *hook_library(const struct dl_phdr_info *library, bool needs_gate);

// Until this is called, the stubs return at once.
void hook_enable(void);

// Passes on the unwinding table of each library's stubs. They stay for good.
typedef void (*frames_reader)(const void *table);
void hook_list_stub_frames(frames_reader read_table);

// NULL if the hook is installed, and otherwise why not, as a clause for the user.
const char *hook_problem(void);
