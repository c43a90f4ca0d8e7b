// Tells the spool which shared objects are loaded where, so that the store can resolve stacks.
#pragma once

#include "collector/spool/thread_state.h"

// Writes the list again if anything was loaded or unloaded since the last time.
void loaded_modules_update(struct thread_state *thread);

// Changes whenever anything is unloaded.
unsigned long long loaded_modules_count_unloads(void);

// How many of these addresses lie in a module. Those that are 0 do not.
size_t loaded_modules_count_inside(const atomic_uintptr_t *addresses, size_t count);

// Whether an address lies in the CUDA driver or in CUPTI, whose clock reads and output are not the program's.
bool loaded_modules_is_driver(const void *address);

// Whether it lies in this library. A fault handler may ask.
bool loaded_modules_is_collector(uintptr_t address);

// NULL, or the reason why a loaded library rules out guards: it lets other processes, the kernel or a network
// card use a buffer later on, which a guard would miss or break. MPI loads RDMA's library for its own use.
const char *loaded_modules_hazard(bool is_mpi_followed);
