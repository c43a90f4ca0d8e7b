// The program's NVTX ranges. Each library that uses NVTX has a copy of its own, and injects us again.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

#include "collector/session/spans.h"
#include "collector/session/window.h"
#include "inject/spin_lock.h"

enum {
    MAX_STARTED_RANGES = 1024
};

// These may end on another thread. One that stays open while as many others start is forgotten.
static struct open_range started[MAX_STARTED_RANGES];
static uint64_t last_id;
static struct spin_lock started_lock;

int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_table);

static void narrow(char *name, const wchar_t *wide)
{
    size_t length = 0;
    for (; wide && wide[length] && length + 1 < RANGE_NAME_BYTES; length++)
        name[length] = (char)(wide[length] > 0 && wide[length] < 0x80 ? wide[length] : '?');
    name[length] = '\0';
}

static void open_range(struct open_range *range, uint64_t key, const nvtxEventAttributes_t *attributes)
{
    int type = attributes ? attributes->messageType : NVTX_MESSAGE_UNKNOWN;
    bool is_narrow = type == NVTX_MESSAGE_TYPE_ASCII || type == NVTX_MESSAGE_TYPE_REGISTERED;
    const char *text = is_narrow && attributes->message.ascii ? attributes->message.ascii : "";
    size_t length = strnlen(text, sizeof range->name - 1);
    memcpy(range->name, text, length);
    range->name[length] = '\0';
    if (type == NVTX_MESSAGE_TYPE_UNICODE)
        narrow(range->name, attributes->message.unicode);
    range->key = key;
    range->start_ns = clock_now_ns();
    range->counts_for_window = window_range_begins(range->name);
}

static void close_range(const struct open_range *range)
{
    if (inside_collector)
        return;
    struct interruption interruption = collector_enter();
    struct thread_state *thread = collector.is_in_window ? thread_state_get() : NULL;
    if (thread)
        spans_write(thread, SPAN_RANGE, range->start_ns, 0, range->name);
    if (range->counts_for_window)
        window_range_ends();
    collector_leave(interruption);
}

static int push_in_domain(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *attributes)
{
    struct thread_state *thread = thread_state_get();
    if (!thread)
        return -1;
    if (thread->range_depth < MAX_NESTED_RANGES)
        open_range(&thread->ranges[thread->range_depth], (uintptr_t)domain, attributes);
    return (int)thread->range_depth++;
}

// Ranges nest within a domain only.
static int pop_in_domain(nvtxDomainHandle_t domain)
{
    struct thread_state *thread = current_thread;
    unsigned end = thread ? thread->range_depth : 0;
    if (end > MAX_NESTED_RANGES)
        return (int)--thread->range_depth;
    while (end > 0 && thread->ranges[end - 1].key != (uintptr_t)domain)
        end--;
    if (end == 0)
        return -1;
    struct open_range *range = &thread->ranges[end - 1];
    close_range(range);
    memmove(range, range + 1, (thread->range_depth - end) * sizeof *range);
    return (int)--thread->range_depth;
}

static nvtxRangeId_t start_in_domain(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *attributes)
{
    (void)domain;
    struct open_range range;
    open_range(&range, 0, attributes);
    spin_lock(&started_lock);
    range.key = ++last_id;
    started[range.key % MAX_STARTED_RANGES] = range;
    spin_unlock(&started_lock);
    return range.key;
}

static void end_in_domain(nvtxDomainHandle_t domain, nvtxRangeId_t id)
{
    (void)domain;
    struct open_range *slot = &started[id % MAX_STARTED_RANGES];
    spin_lock(&started_lock);
    struct open_range range = *slot;
    slot->key = range.key == id ? 0 : range.key;
    spin_unlock(&started_lock);
    if (id != 0 && range.key == id)
        close_range(&range);
}

#define ASCII(text)                                                     \
    &(nvtxEventAttributes_t)                                            \
    {                                                                   \
        .messageType = NVTX_MESSAGE_TYPE_ASCII, .message.ascii = (text) \
    }
#define WIDE(text)                                                          \
    &(nvtxEventAttributes_t)                                                \
    {                                                                       \
        .messageType = NVTX_MESSAGE_TYPE_UNICODE, .message.unicode = (text) \
    }

static int push(const nvtxEventAttributes_t *attributes)
{
    return push_in_domain(NULL, attributes);
}

static int push_ascii(const char *name)
{
    return push(ASCII(name));
}

static int push_wide(const wchar_t *name)
{
    return push(WIDE(name));
}

static int pop(void)
{
    return pop_in_domain(NULL);
}

static nvtxRangeId_t start(const nvtxEventAttributes_t *attributes)
{
    return start_in_domain(NULL, attributes);
}

static nvtxRangeId_t start_ascii(const char *name)
{
    return start(ASCII(name));
}

static nvtxRangeId_t start_wide(const wchar_t *name)
{
    return start(WIDE(name));
}

static void end(nvtxRangeId_t id)
{
    end_in_domain(NULL, id);
}

// NVTX has no call that releases a registered string. Its handle is our copy.
static nvtxStringHandle_t register_ascii(nvtxDomainHandle_t domain, const char *text)
{
    (void)domain;
    return (nvtxStringHandle_t)(text ? strndup(text, RANGE_NAME_BYTES) : NULL);
}

static nvtxStringHandle_t register_wide(nvtxDomainHandle_t domain, const wchar_t *text)
{
    char name[RANGE_NAME_BYTES];
    narrow(name, text);
    return register_ascii(domain, name);
}

// The same name has to give the same domain.
static nvtxDomainHandle_t create_domain(const char *name)
{
    uintptr_t key = 0;
    for (; name && *name; name++)
        key = key * 131 + (unsigned char)*name;
    return (nvtxDomainHandle_t)(key << 1 | 1);
}

static nvtxDomainHandle_t create_wide_domain(const wchar_t *wide)
{
    char name[RANGE_NAME_BYTES];
    narrow(name, wide);
    return create_domain(name);
}

#define HOOK(module, call, function)                                                          \
    {                                                                                         \
        NVTX_CB_MODULE_##module, NVTX_CBID_##module##_##call, (NvtxFunctionPointer)(function) \
    }

static const struct hook {
    NvtxCallbackModule module;
    unsigned id;
    NvtxFunctionPointer function;
} hooks[] = {
    HOOK(CORE, RangePushEx, push),
    HOOK(CORE, RangePushA, push_ascii),
    HOOK(CORE, RangePushW, push_wide),
    HOOK(CORE, RangePop, pop),
    HOOK(CORE, RangeStartEx, start),
    HOOK(CORE, RangeStartA, start_ascii),
    HOOK(CORE, RangeStartW, start_wide),
    HOOK(CORE, RangeEnd, end),
    HOOK(CORE2, DomainRangePushEx, push_in_domain),
    HOOK(CORE2, DomainRangePop, pop_in_domain),
    HOOK(CORE2, DomainRangeStartEx, start_in_domain),
    HOOK(CORE2, DomainRangeEnd, end_in_domain),
    HOOK(CORE2, DomainRegisterStringA, register_ascii),
    HOOK(CORE2, DomainRegisterStringW, register_wide),
    HOOK(CORE2, DomainCreateA, create_domain),
    HOOK(CORE2, DomainCreateW, create_wide_domain),
};

// The thread that held the lock is not in the child of a fork.
static void release_lock(void)
{
    spin_unlock(&started_lock);
}

EXPORTED int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_table)
{
    const NvtxExportTableCallbacks *callbacks = get_table(NVTX_ETID_CALLBACKS);
    uint_fast64_t never = 0;
    if (atomic_compare_exchange_strong(&collector.first_range_ns, &never, clock_now_ns()))
        pthread_atfork(NULL, NULL, release_lock);
    for (size_t i = 0; callbacks && i < COUNT_OF(hooks); i++) {
        NvtxFunctionTable table = NULL;
        unsigned size = 0;
        if (callbacks->GetModuleFunctionTable(hooks[i].module, &table, &size) && hooks[i].id < size &&
            table[hooks[i].id])
            *table[hooks[i].id] = hooks[i].function;
    }
    return 1;
}
