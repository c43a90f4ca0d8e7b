#include "collector/mpi/mpi_calls.h"

#include <stdio.h>
#include <stdlib.h>

#include "collector/guard/guard_policy.h"
#include "collector/guard/host_events.h"
#include "collector/guard/messages.h"
#include "collector/mpi/mpi_library.h"

// No request has these, nor a key that is an address on a stack.
enum {
    KEY_OF_FREED_REQUESTS = 1,
    NO_SUCH_FUNCTION = 16, // MPI_ERR_OTHER or MPI_ERR_INTERN
};

struct call {
    const struct mpi_form *form;
    void *function;
    const uintptr_t *words;
    struct mpi_group group;
};

typedef int word_function(uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t,
                          uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t);

static int forward(const struct call *call)
{
    const uintptr_t *words = call->words;
    return ((word_function *)call->function)(words[0], words[1], words[2], words[3], words[4], words[5],
                                             words[6], words[7], words[8], words[9], words[10], words[11],
                                             words[12]);
}

static int forward_inside(const struct call *call)
{
    inside_mpi = true;
    int status = forward(call);
    inside_mpi = false;
    return status;
}

static uintptr_t argument(const struct call *call, int position)
{
    return call->words[position - 1];
}

static void give_up(const char *cause)
{
    messages_lose_track(cause);
    guard_policy_give_up(messages_problem());
}

static bool is_used_here(const struct call *call, const struct mpi_buffer_form *buffer)
{
    uintptr_t address = buffer->address ? argument(call, buffer->address) : 0;
    bool is_in_place = address == 1 || address == UINTPTR_MAX;
    bool is_root = call->form->root && (int)argument(call, call->form->root) == call->group.rank;
    return buffer->address && !is_in_place &&
           (buffer->ranks == AT_EVERY_RANK || is_root == (buffer->ranks == AT_ROOT));
}

struct elements {
    intptr_t first;
    intptr_t end;
};

static struct elements displaced_elements(const int *counts, const int *displacements, int rank_count)
{
    struct elements all = {INTPTR_MAX, INTPTR_MIN};
    for (int rank = 0; counts && displacements && rank < rank_count; rank++) {
        struct elements own = {displacements[rank], (intptr_t)displacements[rank] + counts[rank]};
        if (own.end > own.first && own.first < all.first)
            all.first = own.first;
        if (own.end > own.first && own.end > all.end)
            all.end = own.end;
    }
    return all;
}

static struct elements elements_of(const struct call *call, const struct mpi_buffer_form *buffer)
{
    uintptr_t count = argument(call, buffer->count);
    if (buffer->displacements)
        return displaced_elements((const int *)count, (const int *)argument(call, buffer->displacements),
                                  call->group.size);
    return (struct elements){0,
                             (intptr_t)(int)count * (buffer->has_count_for_each_rank ? call->group.size : 1)};
}

static void begin_use(const struct call *call, const struct mpi_buffer_form *buffer)
{
    struct elements elements = is_used_here(call, buffer) ? elements_of(call, buffer) : (struct elements){0};
    struct mpi_extent extent;
    if (elements.end <= elements.first ||
        !mpi_extent_of(argument(call, buffer->type), elements.first, elements.end - 1, &extent) ||
        extent.end <= extent.start)
        return;
    struct spool_touch touch = {argument(call, buffer->address) + (uintptr_t)extent.start,
                                (uint64_t)(extent.end - extent.start), buffer->touch_flags};
    messages_add((uintptr_t)call, touch);
    host_events_message(touch);
}

static int move_data(struct call *call)
{
    const struct mpi_form *form = call->form;
    if (form->communicator && !mpi_group_of(argument(call, form->communicator), &call->group))
        give_up("the program makes collective MPI calls between two groups");
    for (size_t i = 0; i < MOST_MPI_BUFFERS && messages_are_followed(); i++)
        begin_use(call, &form->buffers[i]);
    if (messages_problem())
        give_up(messages_problem());
    int status = forward_inside(call);
    if (form->requests && status == 0)
        messages_change_key((uintptr_t)call, mpi_handle_at(argument(call, form->requests), 0));
    for (struct spool_touch done; messages_take((uintptr_t)call, &done);)
        continue;
    return status;
}

// The other rank may have been told to go on at any time since the start, so the buffer counts as used now
// too.
static void end_request(uint64_t request)
{
    for (struct spool_touch buffer; messages_take(request, &buffer);)
        host_events_message(buffer);
}

// MPI makes null the handle of each request that has ended.
static int complete(const struct call *call)
{
    uintptr_t requests = argument(call, call->form->requests);
    int count = call->form->request_count ? (int)argument(call, call->form->request_count) : 1;
    uint64_t *before =
        requests && count > 0 && messages_are_in_flight() ? calloc((size_t)count, sizeof *before) : NULL;
    for (size_t i = 0; before && i < (size_t)count; i++)
        before[i] = mpi_handle_at(requests, i);
    int status = forward_inside(call);
    for (size_t i = 0; before && i < (size_t)count; i++) {
        if (mpi_handle_at(requests, i) != before[i])
            end_request(before[i]);
    }
    free(before);
    return status;
}

static int start(const struct call *call)
{
    int status = forward_inside(call);
    if (status == 0 && mpi_library_attach())
        messages_start_following();
    return status;
}

static void note_unknown_call(const char *name)
{
    static char cause[128];
    static atomic_flag has_cause;
    if (!atomic_flag_test_and_set(&has_cause))
        snprintf(cause, sizeof cause, "the program calls %s", name + (name[0] == 'P'));
    give_up(cause);
}

static int follow(struct call *call, const char *name)
{
    switch (call->form->role) {
    case MPI_MOVES_DATA:
        return move_data(call);
    case MPI_COMPLETES:
        return complete(call);
    case MPI_FREES_REQUEST:
        if (argument(call, 1))
            messages_change_key(mpi_handle_at(argument(call, 1), 0), KEY_OF_FREED_REQUESTS);
        return forward_inside(call);
    case MPI_IS_BARRIER:
        host_events_barrier();
        return forward_inside(call);
    default:
        note_unknown_call(name);
        return forward(call);
    }
}

int mpi_call(struct mpi_entry *entry, const uintptr_t words[MPI_CALL_WORDS])
{
    if (!entry->function)
        entry->function = mpi_function(entry->name);
    struct call call = {entry->form, entry->function, words};
    if (!call.function)
        return NO_SUCH_FUNCTION;
    if (!inside_mpi && call.form->role == MPI_STARTS)
        return start(&call);
    return inside_mpi || !messages_are_followed() ? forward(&call) : follow(&call, entry->name);
}
