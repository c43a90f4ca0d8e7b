// The library's part in the start and the end of a process.
#pragma once

#include <stdbool.h>

#include "fixer/base/call.h"

void process_read_plan(void);

// At a call to the driver. False if nothing is to be done in this process.
bool process_attach(void);

bool process_is_attached(void);

// Outside a call to the driver. The child of a fork leaves its parent's debts and launches alone.
void process_stop_fixing(const char *reason);

// After the first skipped wait or held launch, so that it runs before the CUDA runtime shuts down.
void process_watch_exit(void);

// Before the process ends, or becomes another program.
void process_finish(void);

// The program's MPI_Init came through this library, so its other MPI calls do too.
void process_note_mpi_start(void);
