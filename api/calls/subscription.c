#include "api/calls/subscription.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "api/calls/tracker.h"
#include "inject/cupti_subscription.h"
#include "inject/macros.h"

enum {
    NAME_BYTES = 80
};

// By callback ID, as the user would write them.
static char driver_names[CALLBACK_IDS][NAME_BYTES];
static char runtime_names[CALLBACK_IDS][NAME_BYTES];

static _Thread_local bool is_ignored;
static _Thread_local struct nesting {
    unsigned session;
    unsigned driver_depth;
    unsigned runtime_depth;
    const char *runtime_name;
} nesting;

// The driver may call itself, and the start may have come in the middle of a call.
static void on_driver_call(CUpti_CallbackId id, const CUpti_CallbackData *data)
{
    const struct driver_function *function = &driver_functions[id];
    if (data->callbackSite == CUPTI_API_EXIT) {
        if (nesting.driver_depth > 0 && --nesting.driver_depth == 0)
            tracker_end_call(*(const CUresult *)data->functionReturnValue == CUDA_SUCCESS);
    } else if (nesting.driver_depth++ == 0) {
        struct call_facts facts = call_facts_read(function->row, function->per_thread_stream, data);
        tracker_begin_call(&facts, nesting.runtime_depth > 0 ? nesting.runtime_name : driver_names[id],
                           driver_names[id]);
    }
}

static void on_runtime_call(const char *name, const CUpti_CallbackData *data)
{
    if (data->callbackSite == CUPTI_API_EXIT)
        nesting.runtime_depth -= nesting.runtime_depth > 0;
    else if (nesting.runtime_depth++ == 0)
        nesting.runtime_name = name;
}

static void on_resource(CUpti_CallbackId id, const CUpti_ResourceData *data)
{
    uint32_t context = 0;
    if (id == CUPTI_CBID_RESOURCE_CONTEXT_CREATED)
        tracker_note_new_context();
    else if (cuda.cuptiGetContextId(data->context, &context) == CUPTI_SUCCESS)
        tracker_note_ending_context(context);
}

static void CUPTIAPI on_callback(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                                 const void *data)
{
    (void)unused;
    unsigned session = tracker_session();
    if (is_ignored || session == 0 || id >= CALLBACK_IDS)
        return;
    int saved_errno = errno;
    is_ignored = true;
    if (nesting.session != session)
        nesting = (struct nesting){.session = session};
    if (domain == CUPTI_CB_DOMAIN_DRIVER_API && driver_functions[id].row)
        on_driver_call(id, data);
    else if (domain == CUPTI_CB_DOMAIN_RUNTIME_API)
        on_runtime_call(runtime_names[id], data);
    else if (domain == CUPTI_CB_DOMAIN_RESOURCE)
        on_resource(id, data);
    is_ignored = false;
    errno = saved_errno;
}

void subscription_ignore_this_thread(void)
{
    is_ignored = true;
}

// CUPTI adds a version and the default stream's mode to a function's name: cudaMemcpy_ptds_v7000. A name is
// written once, since the user may still be reading it after a stop.
static void keep_plain_name(char plain[NAME_BYTES], const char *name)
{
    size_t prefix = strspn(name, "_");
    if (plain[0] == '\0')
        snprintf(plain, NAME_BYTES, "%.*s", (int)(prefix + strcspn(name + prefix, "_")), name);
}

static bool wants_driver_function(CUpti_CallbackId id)
{
    keep_plain_name(driver_names[id], driver_functions[id].name);
    return driver_functions[id].row != NULL;
}

static bool wants_runtime_function(CUpti_CallbackId id)
{
    keep_plain_name(runtime_names[id], runtime_function_names[id]);
    return true;
}

static enum cuadvise_calls_status load_libraries(void)
{
    static bool is_loaded;
    if (is_loaded)
        return CUADVISE_CALLS_OK;
    if (!dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL))
        return CUADVISE_CALLS_NO_DRIVER;
    if (cuda_libraries_load() != NULL)
        return CUADVISE_CALLS_NO_CUPTI;
    if (!cuda.cuPointerGetAttribute || !cuda.cuStreamGetFlags || !cuda.cuStreamIsCapturing)
        return CUADVISE_CALLS_NO_DRIVER;
    if (!cuda.cuptiUnsubscribe || !cuda.cuptiActivityDisable)
        return CUADVISE_CALLS_NO_CUPTI;
    is_loaded = true;
    return CUADVISE_CALLS_OK;
}

static CUptiResult subscribe(void)
{
    static const CUpti_CallbackId resources[] = {
        CUPTI_CBID_RESOURCE_CONTEXT_CREATED,
        CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING,
    };
    return cupti_subscription_start(&(struct cupti_subscription){
        .on_callback = on_callback,
        .wants_driver_function = wants_driver_function,
        .wants_runtime_function = wants_runtime_function,
        .resources = resources,
        .resource_count = COUNT_OF(resources),
    });
}

enum cuadvise_calls_status subscription_start(void)
{
    enum cuadvise_calls_status status = load_libraries();
    if (status != CUADVISE_CALLS_OK)
        return status;
    CUptiResult result = subscribe();
    if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED)
        return CUADVISE_CALLS_CUPTI_TAKEN;
    if (result != CUPTI_SUCCESS)
        return CUADVISE_CALLS_CUPTI_FAILED;
    return CUADVISE_CALLS_OK;
}

void subscription_stop(void)
{
    cupti_subscription_stop();
}
