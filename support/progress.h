// A line that tells how far long work has got. It is silent unless enabled, shows nothing during a task's
// first second, and is cleared when the task ends. One thread may use it.
#pragma once

#include <stdint.h>
#include <stdio.h>

// NULL turns it off again.
void progress_enable(FILE *terminal);

// From now on, the functions below do nothing on the calling thread.
void progress_mute_thread(void);

// Tasks may nest. The second is counted, and the line cleared, for the outermost.
void progress_begin(void);
void progress_end(void);

// "cuadvise: reading the recording: 40%". It reads the clock. Outside a task it does nothing.
void progress_report(const char *activity, uint64_t done, uint64_t total);

// For a loop of short rounds: reports only one in many.
static inline void progress_step(const char *activity, uint64_t done, uint64_t total)
{
    if (done % 16384 == 0)
        progress_report(activity, done, total);
}
