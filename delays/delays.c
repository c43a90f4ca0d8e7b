// A library of its own, which `verify` injects. It puts a kernel that only takes time in front of the
// program's GPU work, in that work's stream. This adds no order and takes none away, so a right program
// computes the same, and one that lacks a wait loses the race that it usually wins.
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "delay_protocol.h"
#include "delays/delay_kernel.h"
#include "delays/delay_schedule.h"
#include "inject/api_readers.h"
#include "inject/cupti_problem.h"
#include "inject/cupti_subscription.h"
#include "inject/macros.h"

enum {
    MAX_CONTEXTS = 64,
    MAX_FRAMES = 32,
    MOST_STACKS = 100000, // each takes 10 µs
};

struct delayer {
    CUcontext context;
    CUfunction kernel; // NULL if it could not be loaded
};

int InitializeInjection(void);

static unsigned seed;
static char *report_path;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct delayer delayers[MAX_CONTEXTS];
static _Thread_local bool is_inside;

// The file is opened for each line: the program may close descriptors, or end without running its handlers.
static void report(const char *line, const char *rest)
{
    int file = open(report_path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (file < 0)
        return;
    dprintf(file, "%s%s\n", line, rest);
    close(file);
}

static CUfunction load_kernel(void)
{
    CUmodule module;
    CUfunction kernel;
    if (cuda.cuModuleLoadData(&module, delay_kernel_image) == CUDA_SUCCESS &&
        cuda.cuModuleGetFunction(&kernel, module, DELAY_KERNEL_NAME) == CUDA_SUCCESS)
        return kernel;
    report(DELAY_LINE_PROBLEM, "the delay kernel does not load on this GPU and driver; build cuadvise with "
                               "this machine's CUDA Toolkit");
    return NULL;
}

// Loading may wait for the GPU. So it is done before a context's first work, even if that is not delayed.
static CUfunction kernel_for(CUcontext context)
{
    struct delayer *unused = NULL;
    for (struct delayer *delayer = delayers; delayer < delayers + MAX_CONTEXTS; delayer++) {
        if (delayer->context == context)
            return delayer->kernel;
        if (!unused && !delayer->context)
            unused = delayer;
    }
    if (!unused)
        return NULL;
    *unused = (struct delayer){context, load_kernel()};
    return unused->kernel;
}

static void forget_context(CUcontext context)
{
    pthread_mutex_lock(&lock);
    for (struct delayer *delayer = delayers; delayer < delayers + MAX_CONTEXTS; delayer++) {
        if (delayer->context == context)
            *delayer = (struct delayer){0};
    }
    pthread_mutex_unlock(&lock);
}

// Once stacks have cost enough, the depth of ours still tells most callers apart.
static uint64_t site_key(CUpti_CallbackId id)
{
    static atomic_uint_fast64_t stack_count;
    void *frames[MAX_FRAMES];
    int frame_count = stack_count++ < MOST_STACKS ? backtrace(frames, MAX_FRAMES) : 0;
    uint64_t key = delay_key(id, (uintptr_t)frames);
    for (int i = 0; i < frame_count; i++)
        key = delay_key(key, (uintptr_t)frames[i]);
    return key;
}

static uint64_t stream_key(CUcontext context, CUstream stream)
{
    uint64_t key = delay_key((uintptr_t)context, (uintptr_t)stream);
    return stream == CU_STREAM_PER_THREAD ? delay_key(key, (uintptr_t)pthread_self()) : key;
}

// A delay that was captured would become part of the program's graph. The graph's launch is delayed instead.
static bool may_be_capturing(CUstream stream)
{
    CUstreamCaptureStatus status;
    return cuda.cuStreamIsCapturing(stream, &status) != CUDA_SUCCESS ||
           status != CU_STREAM_CAPTURE_STATUS_NONE;
}

// A failure here is the driver's answer to us alone: the runtime's last error stays as it was.
static void launch_delay(CUfunction kernel, CUstream stream, uint64_t delay_ns)
{
    static atomic_bool has_failed;
    void *arguments[] = {&delay_ns};
    if (cuda.cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, stream, arguments, NULL) == CUDA_SUCCESS)
        report(DELAY_LINE_DELAY, "");
    else if (!atomic_exchange(&has_failed, true))
        report(DELAY_LINE_PROBLEM, "the driver refused a delay, as it does after a GPU error, and in a "
                                   "stream of a context that is not the current one");
}

static void delay_call(CUpti_CallbackId id, const CUpti_CallbackData *call)
{
    struct call described = {.function = driver_functions[id].row, .parameters = call->functionParams};
    CUstream stream = read_stream(&described, driver_functions[id].per_thread_stream);
    if (!call->context || may_be_capturing(stream))
        return;
    uint64_t site = site_key(id);
    pthread_mutex_lock(&lock);
    CUfunction kernel = kernel_for(call->context);
    struct delay_decision decision = delay_schedule_next(seed, stream_key(call->context, stream), site);
    pthread_mutex_unlock(&lock);
    if (decision.is_new_stream)
        report(DELAY_LINE_STREAM, "");
    if (kernel && decision.delay_ns > 0)
        launch_delay(kernel, stream, decision.delay_ns);
}

static void CUPTIAPI on_callback(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                                 const void *data)
{
    (void)unused;
    if (is_inside)
        return;
    int saved_errno = errno;
    is_inside = true;
    if (domain == CUPTI_CB_DOMAIN_RESOURCE)
        forget_context(((const CUpti_ResourceData *)data)->context);
    else if (domain == CUPTI_CB_DOMAIN_DRIVER_API &&
             ((const CUpti_CallbackData *)data)->callbackSite == CUPTI_API_ENTER)
        delay_call(id, data);
    is_inside = false;
    errno = saved_errno;
}

static bool wants_driver_function(CUpti_CallbackId id)
{
    return driver_functions[id].row && api_starts_async_work(driver_functions[id].row);
}

// Returns NULL, or a message for the user.
static const char *subscribe(void)
{
    static const CUpti_CallbackId resources[] = {CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING};
    static const struct cupti_subscription subscription = {
        .on_callback = on_callback,
        .wants_driver_function = wants_driver_function,
        .resources = resources,
        .resource_count = COUNT_OF(resources),
    };
    const char *problem = cuda_libraries_load();
    if (problem)
        return problem;
    CUptiResult status =
        cuda.cuStreamIsCapturing ? cupti_subscription_start(&subscription) : CUPTI_ERROR_NOT_COMPATIBLE;
    if (status == CUPTI_SUCCESS)
        return NULL;
    static char message[sizeof "CUPTI " + CUPTI_PROBLEM_BYTES] = "CUPTI ";
    cupti_problem_describe(status, message + strlen(message));
    return message;
}

// The driver calls this during cuInit. Whatever goes wrong here, the program runs on.
EXPORTED int InitializeInjection(void)
{
    static atomic_bool started;
    const char *path = getenv(DELAY_REPORT_VARIABLE);
    const char *chosen_seed = getenv(DELAY_SEED_VARIABLE);
    if (!path || !chosen_seed || atomic_exchange(&started, true))
        return 1;
    int saved_errno = errno;
    report_path = strdup(path);
    seed = (unsigned)strtoul(chosen_seed, NULL, 10);
    const char *problem = report_path ? subscribe() : NULL;
    if (problem)
        report(DELAY_LINE_PROBLEM, problem);
    errno = saved_errno;
    return 1;
}
