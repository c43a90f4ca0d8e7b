#include "cupti_trial.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include "inject/cupti_problem.h"
#include "inject/cupti_subscription.h"

static void start_driver(void)
{
    unsetenv("CUDA_INJECTION64_PATH"); // a process has room for one user of CUPTI
    void *driver = dlopen("libcuda.so.1", RTLD_NOW);
    __typeof__(&cuInit) initialize = driver ? (__typeof__(initialize))dlsym(driver, "cuInit") : NULL;
    if (initialize)
        initialize(0);
}

static void start_cupti(struct cupti_trial *trial)
{
    CUptiResult status = cupti_subscription_start(&(struct cupti_subscription){0});
    if (status == CUPTI_SUCCESS)
        status = cuda.cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
    if (status == CUPTI_SUCCESS)
        return;
    char problem[CUPTI_PROBLEM_BYTES];
    cupti_problem_describe(status, problem);
    snprintf(trial->problem, sizeof trial->problem, "it %s", problem);
}

void cupti_trial_run(struct cupti_trial *trial)
{
    start_driver();
    const char *problem = cuda_libraries_load();
    snprintf(trial->path, sizeof trial->path, "%s", cuda.cupti_path ? cuda.cupti_path : "");
    if (problem)
        snprintf(trial->problem, sizeof trial->problem, "%s", problem);
    else
        start_cupti(trial);
}
