#include "inject/cupti_subscription.h"

#include <string.h>

struct driver_function driver_functions[CALLBACK_IDS];
const char *runtime_function_names[CALLBACK_IDS];

static CUpti_SubscriberHandle subscriber;

static const char *name_of(CUpti_CallbackDomain domain, CUpti_CallbackId id)
{
    const char *name = NULL;
    return cuda.cuptiGetCallbackName(domain, id, &name) == CUPTI_SUCCESS ? name : NULL;
}

// What nvcc generates around a launch, such as __cudaPushCallConfiguration, is not the program's call.
static bool is_generated(const char *runtime_name)
{
    return strncmp(runtime_name, "__", 2) == 0 && !strstr(runtime_name, "Launch");
}

// Only once, since a callback of an earlier subscription may still be reading the tables.
static void describe_functions(void)
{
    static bool is_described;
    if (is_described)
        return;
    is_described = true;
    for (CUpti_CallbackId id = 1; id < CALLBACK_IDS; id++) {
        const char *runtime = name_of(CUPTI_CB_DOMAIN_RUNTIME_API, id);
        const char *driver = name_of(CUPTI_CB_DOMAIN_DRIVER_API, id);
        if (runtime && !is_generated(runtime))
            runtime_function_names[id] = runtime;
        if (driver)
            driver_functions[id] =
                (struct driver_function){driver, api_table_find(driver), api_uses_per_thread_stream(driver)};
    }
}

static void enable_if_wanted(CUpti_CallbackDomain domain, CUpti_CallbackId id,
                             bool (*wants)(CUpti_CallbackId id))
{
    if (wants && wants(id))
        cuda.cuptiEnableCallback(1, subscriber, domain, id);
}

static void enable_callbacks(const struct cupti_subscription *subscription)
{
    for (CUpti_CallbackId id = 1; id < CALLBACK_IDS; id++) {
        if (runtime_function_names[id])
            enable_if_wanted(CUPTI_CB_DOMAIN_RUNTIME_API, id, subscription->wants_runtime_function);
        if (driver_functions[id].name)
            enable_if_wanted(CUPTI_CB_DOMAIN_DRIVER_API, id, subscription->wants_driver_function);
    }
    for (size_t i = 0; i < subscription->resource_count; i++)
        cuda.cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE, subscription->resources[i]);
}

static void CUPTIAPI ignore_callback(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                                     const void *data)
{
    (void)unused;
    (void)domain;
    (void)id;
    (void)data;
}

CUptiResult cupti_subscription_start(const struct cupti_subscription *subscription)
{
    CUpti_CallbackFunc on_callback = subscription->on_callback ? subscription->on_callback : ignore_callback;
    CUptiResult status = cuda.cuptiSubscribe(&subscriber, on_callback, NULL);
    if (status != CUPTI_SUCCESS)
        return status;
    describe_functions();
    enable_callbacks(subscription);
    return CUPTI_SUCCESS;
}

void cupti_subscription_stop(void)
{
    if (cuda.cuptiUnsubscribe)
        cuda.cuptiUnsubscribe(subscriber);
}
