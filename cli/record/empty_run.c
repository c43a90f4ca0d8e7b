#include "cli/record/empty_run.h"

#include <string.h>

#include "cli/common/cli.h"
#include "cli/common/driver_probe.h"
#include "cli/common/spool_folder.h"

// The driver starts the collector before it looks for a GPU, so it can have failed in a recorded process too.
// Such a process had a driver, though, even if we find none.
static bool blames_driver(const struct recording *recording, struct error *error)
{
    struct driver_facts driver;
    return !driver_probe(&driver, DRIVER_PATIENCE_SECONDS, error) &&
           (driver.is_installed || recording->processes.count == 0);
}

static bool has_failed(const struct recording *recording)
{
    array_each (process, &recording->processes) {
        if (process->flags & PROCESS_HAS_GAPS)
            return true;
    }
    return false;
}

void explain_empty_run(const struct record_options *options, const struct recording *recording,
                       const char *spool, int signal_number)
{
    struct error error;
    if (spool_folder_stop_cause(spool) != 0)
        complain("nothing was recorded, for that reason");
    else if (signal_number != 0 && !record_options_limit_window(options))
        complain("nothing was recorded: a signal (%s) ended %s before its first CUDA call; check that it "
                 "runs without cuadvise",
                 strsignal(signal_number), options->command[0]);
    else if (blames_driver(recording, &error))
        complain("nothing was recorded: %s", error.message);
    else if (recording->processes.count == 0)
        complain("nothing was recorded: %s never used CUDA; if it starts the program that does, check that "
                 "it runs it on this machine and passes the environment on",
                 options->command[0]);
    else if (has_failed(recording) || recording->messages.count > 0)
        complain("nothing was recorded");
    else if (options->range)
        complain("nothing was recorded: the program made no CUDA call in an NVTX range named '%s'%s",
                 options->range, options->delay_ns > 0 ? " after the delay" : "");
    else if (options->follows_profiler)
        complain("nothing was recorded: the program made no CUDA call after cudaProfilerStart");
    else if (record_options_limit_window(options))
        complain("nothing was recorded: the program made no CUDA call in the time that --delay and "
                 "--duration chose");
    else
        complain("nothing was recorded: the program started CUDA, and did nothing with it; if it sets "
                 "CUDA_VISIBLE_DEVICES itself, check that this leaves it a GPU");
}
