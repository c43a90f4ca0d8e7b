// Follows the program's MPI calls: which buffers each uses and until when, and which ranks it waits for.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "collector/guard/guard_policy.h"
#include "collector/guard/host_events.h"
#include "collector/guard/messages.h"
#include "collector/mpi/keyed_items.h"
#include "collector/mpi/mpi_operation.h"

enum {
    KEY_OF_FREED_REQUESTS = 1, // no request has it, nor is it an address on a stack
    MOST_REQUESTS = 1 << 16,
};

struct call {
    struct mpi_entry *entry;
    struct mpi_arguments arguments;
    struct timed_call timed;
    void *own_statuses; // in the place of those that the program ignores
};

static atomic_bool is_attached;
static atomic_bool has_open_requests;                                                    // at any time so far
static struct keyed_items operations = KEYED_ITEMS(struct mpi_operation, MOST_REQUESTS); // by request

static int forward(const struct call *call)
{
    return mpi_forward(call->entry, call->arguments.words);
}

// Where the program may be called back, or MPI uses buffers that we do not know of, its inner calls count.
static int forward_timed(struct call *call)
{
    enum mpi_role role = call->arguments.form->role;
    inside_mpi = role != MPI_MANAGES && role != MPI_IS_UNKNOWN;
    timed_call_begin(&call->timed);
    int status = forward(call);
    timed_call_end(&call->timed);
    inside_mpi = false;
    return status;
}

static void record(struct call *call)
{
    timed_call_record(&call->timed, call->entry, call->arguments.form->is_barrier ? OP_BARRIER : OP_MPI_CALL);
}

static uintptr_t argument(const struct call *call, int position)
{
    return mpi_argument(&call->arguments, position);
}

static int integer_at(const struct call *call, int position, size_t index)
{
    return ((const int *)argument(call, position))[index];
}

static void give_up(const char *cause)
{
    messages_lose_track(cause);
    guard_policy_give_up(messages_problem());
}

static void begin_use(uint64_t key, const struct mpi_operation *operation)
{
    for (size_t i = 0; i < MOST_MPI_BUFFERS && messages_are_followed(); i++) {
        if (operation->buffers[i].bytes == 0)
            continue;
        messages_add(key, operation->buffers[i]);
        host_events_message(operation->buffers[i]);
    }
    if (messages_problem())
        give_up(messages_problem());
}

// The other rank may have been told to go on at any time since the start, so the buffer counts as used now
// too.
static void end_use(uint64_t request)
{
    for (struct spool_touch buffer; messages_take(request, &buffer);)
        host_events_message(buffer);
}

static void ask_for_statuses(struct call *call, size_t count)
{
    int position = call->arguments.form->status;
    if (!position || !mpi_status_is_ignored(argument(call, position)))
        return;
    call->own_statuses = calloc(count, mpi_status_bytes());
    if (call->own_statuses)
        call->arguments.words[position - 1] = (uintptr_t)call->own_statuses;
}

static void finish(struct call *call, struct mpi_operation *operation, size_t status_index,
                   bool has_succeeded)
{
    uintptr_t statuses = call->arguments.form->status ? argument(call, call->arguments.form->status) : 0;
    bool has_status =
        has_succeeded && mpi_operation_is_open(operation) && statuses && !mpi_status_is_ignored(statuses);
    struct mpi_peer sender = has_status ? mpi_sender_in(statuses, status_index) : (struct mpi_peer){0};
    mpi_operation_finish(operation, has_status ? &sender : NULL, &call->timed);
}

static void remember(uint64_t request, const struct mpi_operation *operation)
{
    if (mpi_operation_is_open(operation))
        has_open_requests = true;
    if (!keyed_items_put(&operations, request, operation))
        give_up("MPI had more than 65,536 requests at once");
}

static int communicate(struct call *call)
{
    const struct mpi_form *form = call->arguments.form;
    struct mpi_operation operation;
    if (!mpi_operation_describe(&operation, &call->arguments))
        give_up("the program makes collective MPI calls between two groups");
    begin_use((uintptr_t)call, &operation);
    mpi_operation_start(&operation, &call->timed);
    if (mpi_operation_is_open(&operation))
        ask_for_statuses(call, 1);
    int status = forward_timed(call);
    bool found_nothing = form->flag && status == 0 && !integer_at(call, form->flag, 0);
    if (form->requests && status == 0) {
        uint64_t request = mpi_handle_at(argument(call, form->requests), 0);
        messages_change_key((uintptr_t)call, request);
        remember(request, &operation);
    } else if (!found_nothing) {
        finish(call, &operation, 0, status == 0);
    }
    for (struct spool_touch done; messages_take((uintptr_t)call, &done);)
        continue;
    if (found_nothing)
        timed_call_found_nothing(&call->timed);
    else
        record(call);
    return status;
}

static int prepare_request(struct call *call)
{
    struct mpi_operation operation;
    mpi_operation_describe(&operation, &call->arguments);
    inside_mpi = true;
    int status = forward(call);
    inside_mpi = false;
    if (status == 0)
        remember(mpi_handle_at(argument(call, call->arguments.form->requests), 0), &operation);
    return status;
}

static size_t request_count(const struct call *call)
{
    const struct mpi_form *form = call->arguments.form;
    int count = form->request_count ? (int)argument(call, form->request_count) : 1;
    return argument(call, form->requests) && count > 0 ? (size_t)count : 0;
}

// Open MPI may give a persistent request another handle as it starts it.
static int start_requests(struct call *call, const uint64_t *requests)
{
    struct mpi_operation operation;
    for (size_t i = 0; i < request_count(call); i++) {
        if (keyed_items_get(&operations, requests[i], &operation))
            begin_use(requests[i], &operation);
    }
    int status = forward_timed(call);
    for (size_t i = 0; i < request_count(call); i++) {
        uint64_t started = mpi_handle_at(argument(call, call->arguments.form->requests), i);
        if (!keyed_items_get(&operations, requests[i], &operation))
            continue;
        mpi_operation_start(&operation, &call->timed);
        keyed_items_remove(&operations, requests[i]);
        messages_change_key(requests[i], started);
        remember(started, &operation);
    }
    record(call);
    return status;
}

// How many requests a call that succeeded reports as ended.
static size_t count_ended(const struct call *call)
{
    const struct mpi_form *form = call->arguments.form;
    if (form->flag && !integer_at(call, form->flag, 0))
        return 0;
    if (form->index_count)
        return integer_at(call, form->index_count, 0) > 0 ? (size_t)integer_at(call, form->index_count, 0)
                                                          : 0;
    return form->index ? integer_at(call, form->index, 0) >= 0 : request_count(call);
}

// MPI makes null the handle of each request that has ended, unless it is persistent.
static bool is_gone(const struct call *call, const uint64_t *requests, size_t index)
{
    return mpi_handle_at(argument(call, call->arguments.form->requests), index) != requests[index];
}

static size_t index_of_ended(const struct call *call, size_t number)
{
    int position = call->arguments.form->index;
    return position ? (size_t)integer_at(call, position, number) : number;
}

static void finish_requests(struct call *call, const uint64_t *requests, size_t ended_count)
{
    for (size_t i = 0; i < ended_count; i++) {
        size_t index = index_of_ended(call, i);
        struct mpi_operation operation;
        if (!keyed_items_get(&operations, requests[index], &operation) || !operation.is_active)
            continue;
        finish(call, &operation, i, true);
        keyed_items_put(&operations, requests[index], &operation);
    }
}

static int complete(struct call *call, const uint64_t *requests)
{
    if (has_open_requests)
        ask_for_statuses(call, request_count(call) + 1);
    int status = forward_timed(call);
    size_t ended_count = status == 0 ? count_ended(call) : 0;
    finish_requests(call, requests, ended_count);
    if (call->timed.tie_count > 0)
        record(call);
    else
        timed_call_found_nothing(&call->timed);
    for (size_t i = 0; i < ended_count; i++)
        end_use(requests[index_of_ended(call, i)]);
    for (size_t i = 0; i < request_count(call); i++) {
        if (!is_gone(call, requests, i))
            continue;
        end_use(requests[i]);
        keyed_items_remove(&operations, requests[i]);
    }
    return status;
}

static int with_requests(struct call *call, int (*follow)(struct call *, const uint64_t *))
{
    uint64_t *requests = calloc(request_count(call) + 1, sizeof *requests);
    if (!requests) {
        give_up("there was no memory to follow MPI's requests");
        return forward(call);
    }
    for (size_t i = 0; i < request_count(call); i++)
        requests[i] = mpi_handle_at(argument(call, call->arguments.form->requests), i);
    int status = follow(call, requests);
    free(requests);
    return status;
}

static int free_handle(const struct call *call)
{
    uint64_t handle = argument(call, 1) ? mpi_handle_at(argument(call, 1), 0) : 0;
    if (call->arguments.form->role == MPI_FREES_REQUEST) {
        messages_change_key(handle, KEY_OF_FREED_REQUESTS);
        keyed_items_remove(&operations, handle);
    }
    int status = forward(call);
    if (call->arguments.form->role == MPI_FREES_COMMUNICATOR)
        mpi_forget_communicator(handle);
    return status;
}

static int start(const struct call *call)
{
    inside_mpi = true;
    int status = forward(call);
    inside_mpi = false;
    if (status == 0 && mpi_library_attach()) {
        messages_start_following();
        is_attached = true;
    }
    return status;
}

static int pass_unknown_call(struct call *call)
{
    static char cause[128];
    static atomic_flag has_cause;
    const char *name = call->entry->name;
    if (!atomic_flag_test_and_set(&has_cause))
        snprintf(cause, sizeof cause, "the program calls %s", name + (name[0] == 'P'));
    give_up(cause);
    int status = forward_timed(call);
    timed_call_add_tie(&call->timed, 0, TIE_NEEDS);
    record(call);
    return status;
}

static int follow(struct call *call)
{
    switch (call->arguments.form->role) {
    case MPI_COMMUNICATES:
    case MPI_MANAGES:
        return communicate(call);
    case MPI_PREPARES_REQUEST:
        return prepare_request(call);
    case MPI_STARTS_REQUESTS:
        return with_requests(call, start_requests);
    case MPI_COMPLETES:
        return with_requests(call, complete);
    case MPI_FREES_REQUEST:
    case MPI_FREES_COMMUNICATOR:
        return free_handle(call);
    case MPI_STARTS:
        return forward(call);
    default:
        return pass_unknown_call(call);
    }
}

// A binding or a profiler passes MPI_Send on to PMPI_Send, which is the same call.
static bool is_passed_on(const struct mpi_entry *outer, const struct mpi_entry *entry)
{
    return outer && outer->form == entry->form;
}

int mpi_call(struct mpi_entry *entry, const uintptr_t words[MPI_CALL_WORDS])
{
    static THREAD_LOCAL const struct mpi_entry *innermost;
    struct call call = {entry, {entry->form}};
    memcpy(call.arguments.words, words, sizeof call.arguments.words);
    if (!inside_mpi && !is_attached && entry->form->role == MPI_STARTS)
        return start(&call);
    if (inside_mpi || !is_attached || is_passed_on(innermost, entry))
        return forward(&call);
    const struct mpi_entry *outer = innermost;
    innermost = entry;
    int status = follow(&call);
    innermost = outer;
    free(call.own_statuses);
    return status;
}
