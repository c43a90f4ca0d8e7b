#include "inject/cupti_problem.h"

#include <stdio.h>

#include "inject/macros.h"

#define IS_TAKEN "is in use by another profiler or a debugger, and there can be only one: turn that off"
#define IS_VIRTUAL                                                                                      \
    "may not trace this virtual GPU: ask the host's administrator to enable profiling for the virtual " \
    "machine"
#define USE_ANOTHER_GPU ": choose another with CUDA_VISIBLE_DEVICES, or record on another machine"

static const struct {
    int status;
    const char *text;
} causes[] = {
    {CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED, IS_TAKEN},
    {CUPTI_ERROR_DISABLED, IS_TAKEN},
    {CUPTI_ERROR_HARDWARE_BUSY,
     "finds the GPU's counters in use: stop the profiler or monitor that has them, "
     "such as DCGM"},
    {CUPTI_ERROR_INSUFFICIENT_PRIVILEGES,
     "lacks the privilege to profile this GPU: run as root or with CAP_SYS_ADMIN, or have the nvidia module "
     "loaded with NVreg_RestrictProfilingToAdminUsers=0"},
    {CUPTI_ERROR_VIRTUALIZED_DEVICE_NOT_SUPPORTED, IS_VIRTUAL},
    {CUPTI_ERROR_VIRTUALIZED_DEVICE_INSUFFICIENT_PRIVILEGES, IS_VIRTUAL},
    {CUPTI_REFUSES_CONFIDENTIAL_MODE,
     "may not trace a GPU in confidential computing mode: have that set to devtools, or off"},
    {CUPTI_REFUSES_MINING_GPU, "does not support mining (CMP) GPUs" USE_ANOTHER_GPU},
    {CUPTI_REFUSES_MIG, "does not support this MIG instance" USE_ANOTHER_GPU},
    {CUPTI_REFUSES_SLI, "does not support GPUs in SLI" USE_ANOTHER_GPU},
    {CUPTI_REFUSES_WSL, "does not support this GPU under WSL: update the Windows driver, or record on Linux"},
    {CUPTI_ERROR_OUT_OF_MEMORY, "is out of memory: free some on the host and the GPU, or raise ulimit -v"},
    {CUPTI_ERROR_INVALID_DEVICE, "does not know this GPU: set " CUPTI_PATH_VARIABLE
                                 " to the libcupti.so of a CUDA Toolkit that supports it"},
};

static const char *known_cause(CUptiResult status)
{
    for (size_t i = 0; i < COUNT_OF(causes); i++) {
        if (causes[i].status == (int)status)
            return causes[i].text;
    }
    return NULL;
}

void cupti_problem_describe(CUptiResult status, char text[CUPTI_PROBLEM_BYTES])
{
    const char *name = "an unknown error";
    const char *cause = known_cause(status);
    cuda.cuptiGetResultString(status, &name);
    if (cause)
        snprintf(text, CUPTI_PROBLEM_BYTES, "%s (%s)", cause, name);
    else if (status == CUPTI_ERROR_NOT_INITIALIZED || status == CUPTI_ERROR_NOT_COMPATIBLE)
        snprintf(text, CUPTI_PROBLEM_BYTES,
                 "does not work with this driver, which is for CUDA %d.%d: set " CUPTI_PATH_VARIABLE
                 " to a libcupti.so of that version, and check that nvidia-smi lists a GPU (%s)",
                 cuda.driver_version / 1000, cuda.driver_version % 1000 / 10, name);
    else
        snprintf(text, CUPTI_PROBLEM_BYTES,
                 "fails for a cause that cuadvise does not know: look up error %d in CUPTI's manual, and see "
                 "whether Nsight Systems can trace the program (%s)",
                 (int)status, name);
}
