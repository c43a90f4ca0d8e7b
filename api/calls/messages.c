// The sentences of cuadvise_calls_message().
#include "cuadvise/calls.h"
#include "inject/cupti_library.h"
#include "inject/macros.h"

static const char *const messages[] = {
    [CUADVISE_CALLS_OK] = "no error",
    [CUADVISE_CALLS_BAD_ARGUMENT] = "give a callback, and a batch size from 1 to CUADVISE_LARGEST_BATCH",
    [CUADVISE_CALLS_ALREADY_STARTED] = "calls are already being reported: stop that first",
    [CUADVISE_CALLS_NOT_STARTED] = "calls are not being reported: start that first",
    [CUADVISE_CALLS_IN_CALLBACK] = "the callback cannot start, flush or stop: do that on another thread",
    [CUADVISE_CALLS_NO_DRIVER] =
        "the CUDA driver, libcuda.so.1, is missing or too old: install NVIDIA's driver for CUDA 12 or later",
    [CUADVISE_CALLS_NO_CUPTI] = "CUPTI is missing or too old: install the CUDA Toolkit, 12 or later, or "
                                "set " CUPTI_PATH_VARIABLE " to the path of libcupti.so",
    [CUADVISE_CALLS_CUPTI_TAKEN] =
        "another profiler already uses CUPTI in this process, and there can be only one: turn it off",
    [CUADVISE_CALLS_BEING_RECORDED] = "`cuadvise record` uses CUPTI in this process, and there can be only "
                                      "one user: run the program without it, or read its recording",
    [CUADVISE_CALLS_CUPTI_FAILED] =
        "CUPTI does not start: check that there is a GPU, or set " CUPTI_PATH_VARIABLE
        " to a libcupti.so that matches the driver",
    [CUADVISE_CALLS_NO_RESOURCES] = "there is no memory, or no room for a thread: raise the process's limits",
    [CUADVISE_CALLS_FORKED] = "CUPTI does not survive a fork: start only in the child, or call exec there",
};

const char *cuadvise_calls_message(enum cuadvise_calls_status status)
{
    return (unsigned)status < COUNT_OF(messages) ? messages[status] : "an unknown status";
}
