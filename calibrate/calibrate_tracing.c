#include "calibrate/calibrate_tracing.h"

#include <dlfcn.h>
#include <stdlib.h>

#include <cupti.h>

#include "inject/cupti_library.h"

enum {
    BUFFER_BYTES = 512 << 10
};

static void CUPTIAPI ignore_call(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                                 const void *data)
{
    (void)unused;
    (void)domain;
    (void)id;
    (void)data;
}

static void CUPTIAPI give_buffer(uint8_t **buffer, size_t *bytes, size_t *max_records)
{
    *buffer = malloc(BUFFER_BYTES);
    *bytes = *buffer ? BUFFER_BYTES : 0;
    *max_records = 0;
}

static void CUPTIAPI drop_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t bytes,
                                 size_t used_bytes)
{
    (void)context;
    (void)stream;
    (void)bytes;
    (void)used_bytes;
    free(buffer);
}

#define SUCCEEDS(name, ...) \
    (dlsym(cupti, #name) && ((__typeof__(&(name)))dlsym(cupti, #name))(__VA_ARGS__) == CUPTI_SUCCESS)

bool calibrate_tracing_start(void *driver)
{
    void *cupti = cupti_library_open(driver);
    CUpti_SubscriberHandle subscriber;
    return cupti && SUCCEEDS(cuptiSubscribe, &subscriber, ignore_call, NULL) &&
           SUCCEEDS(cuptiEnableDomain, 1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API) &&
           SUCCEEDS(cuptiActivityRegisterCallbacks, give_buffer, drop_buffer) &&
           SUCCEEDS(cuptiActivityEnable, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) &&
           SUCCEEDS(cuptiActivityEnable, CUPTI_ACTIVITY_KIND_MEMCPY);
}
