#include "collector/session/inheritance.h"

#include <string.h>

#include "collector/evidence/address_map.h"
#include "collector/guard/host_pages.h"
#include "collector/guard/messages.h"
#include "collector/stacks/loaded_modules.h"

enum {
    MAX_CONTEXTS = 256
};

static atomic_uint contexts[MAX_CONTEXTS];
static atomic_bool shares_mapped_memory;

// Contexts are numbered upwards, so the latest are kept.
void inheritance_note_context(uint32_t context)
{
    if (context != 0 && contexts[context % MAX_CONTEXTS] != context)
        contexts[context % MAX_CONTEXTS] = context;
}

static void write_inherited(struct thread_state *thread, struct spool_event described,
                            const struct spool_touch *touch)
{
    _Alignas(struct spool_event) unsigned char room[sizeof described + sizeof *touch];
    struct spool_event *event = memcpy(room, &described, sizeof described);
    event->end_ns = event->start_ns;
    event->flags |= EVENT_INHERITED;
    if (touch)
        event->touches[0] = *touch;
    thread_write_event(thread, event, touch != NULL);
}

// How a stream takes turns with the legacy one is told only at its creation.
void inheritance_note_call(struct thread_state *thread, const struct call *call)
{
    const struct spool_event *event = call->event;
    struct allocation allocation;
    thread->overhead_ns = 0;
    if (event->flags & EVENT_FAILED)
        return;
    if (event->operation == OP_STREAM_CREATE)
        write_inherited(thread, *event, NULL);
    if (event->operation != OP_SHARE)
        return;
    if (call->touch_count > 0 && address_map_find(event->touches[0].address, &allocation))
        address_map_mark(allocation.start, MARK_SHARED);
    else if (event->object == 0)
        shares_mapped_memory = true;
}

// A network library may have asked about a pointer once, and remember it.
static bool may_be_shared(const struct allocation *allocation)
{
    return allocation->marks & MARK_SHARED || loaded_modules_hazard(messages_are_followed()) ||
           (allocation->kind == MEMORY_MAPPED && shares_mapped_memory) ||
           (allocation->kind == MEMORY_REGISTERED && host_pages_are_shared(allocation->start));
}

static void write_allocation(struct thread_state *thread, const struct allocation *allocation,
                             uint64_t time_ns)
{
    struct spool_event event = {.start_ns = time_ns, .context = allocation->context};
    struct spool_touch range = {allocation->start, allocation->end - allocation->start,
                                may_be_shared(allocation) ? TOUCH_UNCERTAIN : 0};
    event.operation = allocation->kind == MEMORY_SYMBOL ? OP_SYMBOL : OP_ALLOCATE;
    event.object = allocation->kind;
    write_inherited(thread, event, &range);
    if (!(allocation->marks & MARK_PUBLISHED))
        return;
    event.operation = OP_PUBLISH;
    event.object = 0;
    write_inherited(thread, event,
                    &(struct spool_touch){.address = allocation->start, .flags = TOUCH_PUBLISHED});
}

static void write_for_each_context(struct thread_state *thread, struct spool_event event)
{
    for (size_t i = 0; i < MAX_CONTEXTS; i++) {
        event.context = contexts[i];
        if (event.context != 0)
            write_inherited(thread, event, NULL);
    }
}

void inheritance_write(struct thread_state *thread, uint64_t time_ns)
{
    thread_write_note(PROCESS_STARTS_LATE, "");
    write_for_each_context(thread, (struct spool_event){.start_ns = time_ns, .operation = OP_CONTEXT_CREATE});
    struct allocation allocation = {0};
    while (address_map_next(allocation.end, &allocation))
        write_allocation(thread, &allocation, time_ns);
    write_for_each_context(
        thread,
        (struct spool_event){.start_ns = time_ns, .operation = OP_UNKNOWN, .flags = EVENT_REACHES_ALL});
}
