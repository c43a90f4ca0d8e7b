// Runs the scenarios under the real command and the real collector. These variables say where things are:
//
//     CUADVISE   the command
//     SOURCES    this folder
//     CUDA_HEADERS   the toolkit's include folder
//     STANDIN     the stand-in driver. Without it, the machine's own driver and GPU are used
//     JOBS       for harness_run: how many processes share the tests (default: 1)
//     TIME_LIMIT   the seconds after which a command counts as hung (default: 120)
//
// For commands, the harness adds PROGRAMS, the folder of the test's executable. CUPTI names that library.
#pragma once

#include "scratch.h"
#include "store/recording.h"
#include "testing.h"

#define CUADVISE "\"$CUADVISE\" "
#define RECORD CUADVISE "record "
#define SCENARIOS "\"$PROGRAMS/scenarios\" "

int harness_enter(void **state);
int harness_leave(void **state);

// Runs tests that can bear each other's load, and returns the program's status.
int harness_run(const struct CMUnitTest *tests, size_t count);

// Skips the test if the command fails.
void need(const char *command);

// Fails unless the status is this one. Returns the output.
const char *expect_status(int status, const char *format, ...) __attribute__((format(printf, 2, 3)));

// Loads cuadvise.db. It stays until the next is loaded.
const struct recording *recorded(void);

size_t count_events(const struct recording *recording, enum operation operation);
size_t count_kernels(const struct recording *recording);

// Checks cuadvise.db against the comments in one scenario of this file, or with NULL in all of it.
void assert_stated(const char *file, const char *scenario);
