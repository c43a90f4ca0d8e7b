// The checks of `cuadvise doctor`. Each prints a line for each thing that it looks at.
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "support/arena.h"

enum health {
    HEALTH_OK,
    HEALTH_WARNING, // recording and editing work, but something is slower, less exact or not known
    HEALTH_PROBLEM, // recording or editing cannot work
};

struct doctor {
    FILE *out;
    struct arena arena;
    unsigned limit_seconds; // for each question to the driver
    bool has_problem;
};

// Unless all is well, the text ends with the way to mend it.
void doctor_say(struct doctor *doctor, enum health health, const char *subject, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

// The collector, the driver, CUPTI and libunwind.
void doctor_check_recording(struct doctor *doctor);

// libclang, and the headers that it reads.
void doctor_check_editing(struct doctor *doctor);

// The right to read the GPU's counters, and ncu. `proc` is where procfs is mounted.
void doctor_check_counters(struct doctor *doctor, const char *proc);

// Whether a program can be recorded, and how it was built. It is found as `record` finds it, and is not run.
void doctor_check_program(struct doctor *doctor, const char *name);
