// Follows the program's MPI calls: which buffers each uses and until when, and which ranks it waits for.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "collector/guard/guard_policy.h"
#include "collector/guard/host_events.h"
#include "collector/guard/messages.h"
#include "collector/mpi/mpi_requests.h"

struct call {
    struct mpi_entry *entry;
    struct mpi_arguments arguments;
    struct timed_call timed;
    void *own_statuses; // in the place of those that the program ignores
};

static atomic_bool is_attached;
static atomic_bool has_open_requests; // at any time so far

static int forward(const struct call *call)
{
    return mpi_forward(call->entry, call->arguments.words);
}

// The first two arguments of a test say what it asks about.
static void begin_timing(struct call *call)
{
    const struct mpi_form *form = call->arguments.form;
    struct mpi_question question = {form, {call->arguments.words[0], call->arguments.words[1]}};
    timed_call_begin(&call->timed, form->flag || form->index_count ? question : (struct mpi_question){0});
}

// Where the program may be called back, or MPI uses buffers that we do not know of, its inner calls count.
static int forward_timed(struct call *call)
{
    enum mpi_role role = call->arguments.form->role;
    inside_mpi = role != MPI_MANAGES && role != MPI_IS_UNKNOWN;
    if (call->timed.start_ns == 0)
        begin_timing(call);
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

static void begin_use(const struct mpi_operation *operation)
{
    for (size_t i = 0; i < MOST_MPI_BUFFERS && messages_are_followed(); i++) {
        if (operation->buffers[i].bytes == 0)
            continue;
        messages_add(operation->number, operation->buffers[i]);
        host_events_message(operation->buffers[i]);
    }
    if (messages_problem())
        give_up(messages_problem());
}

// The other rank may have been told to go on at any time since the start, so the buffer counts as used now
// too.
static void end_use(uint64_t operation_number)
{
    for (struct spool_touch buffer; operation_number != 0 && messages_take(operation_number, &buffer);)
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

static void remember(uint64_t handle, const struct mpi_operation *operation)
{
    uint64_t ended;
    if (mpi_operation_is_open(operation))
        has_open_requests = true;
    if (!mpi_request_add(&(struct mpi_request){handle, *operation}, &ended))
        give_up("MPI had more than 65,536 requests at once");
    end_use(ended);
}

static int communicate(struct call *call)
{
    const struct mpi_form *form = call->arguments.form;
    struct mpi_operation operation;
    if (!mpi_operation_describe(&operation, &call->arguments))
        give_up("the program makes collective MPI calls between two groups");
    begin_use(&operation);
    mpi_operation_start(&operation, &call->timed);
    if (mpi_operation_is_open(&operation))
        ask_for_statuses(call, 1);
    int status = forward_timed(call);
    bool found_nothing = form->flag && status == 0 && !integer_at(call, form->flag, 0);
    bool goes_on = form->requests && status == 0;
    if (goes_on)
        remember(mpi_handle_at(argument(call, form->requests), 0), &operation);
    else if (!found_nothing)
        finish(call, &operation, 0, status == 0);
    for (struct spool_touch done; !goes_on && messages_take(operation.number, &done);)
        continue;
    if (form->new_communicator && status == 0)
        mpi_note_origin(mpi_handle_at(argument(call, form->new_communicator), 0),
                        mpi_operation_origin(&operation));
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

static uint64_t handle_now(const struct call *call, size_t index)
{
    const struct mpi_form *form = call->arguments.form;
    uintptr_t requests = argument(call, form->requests);
    return form->has_request_itself ? mpi_handle_in(requests) : mpi_handle_at(requests, index);
}

// Open MPI may give a persistent request another handle as it starts it.
static int start_requests(struct call *call, struct mpi_request *requests)
{
    for (size_t i = 0; i < request_count(call); i++)
        begin_use(&requests[i].operation);
    int status = forward_timed(call);
    for (size_t i = 0; i < request_count(call); i++) {
        if (!requests[i].operation.form)
            continue;
        mpi_operation_start(&requests[i].operation, &call->timed);
        mpi_request_remove(&requests[i]);
        remember(handle_now(call, i), &requests[i].operation);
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

static size_t index_of_ended(const struct call *call, size_t number)
{
    int position = call->arguments.form->index;
    return position ? (size_t)integer_at(call, position, number) : number;
}

static void finish_requests(struct call *call, struct mpi_request *requests, size_t ended_count)
{
    for (size_t i = 0; i < ended_count; i++) {
        struct mpi_request *request = &requests[index_of_ended(call, i)];
        if (!request->operation.is_active)
            continue;
        finish(call, &request->operation, i, true);
        mpi_request_update(request);
    }
}

// MPI makes null the handle of each request that has ended, unless it is persistent.
static int complete(struct call *call, struct mpi_request *requests)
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
        end_use(requests[index_of_ended(call, i)].operation.number);
    for (size_t i = 0; i < request_count(call); i++) {
        if (handle_now(call, i) == requests[i].handle)
            continue;
        end_use(requests[i].operation.number);
        mpi_request_remove(&requests[i]);
    }
    return status;
}

static int cancel(struct call *call, struct mpi_request *request)
{
    int status = forward(call);
    if (status == 0 && request->operation.is_active &&
        mpi_state_of(request->handle) == REQUEST_IS_CANCELLED) {
        mpi_operation_cancel(&request->operation);
        mpi_request_update(request);
    }
    return status;
}

// Nothing will tell when one ends that is still under way.
static int free_request(struct call *call, struct mpi_request *request)
{
    if (request->operation.is_active && mpi_state_of(request->handle) == REQUEST_IS_UNDER_WAY)
        messages_keep_for_good(request->operation.number);
    else
        end_use(request->operation.number);
    mpi_request_remove(request);
    return forward(call);
}

// The time of the search is the call's, or else it would look like work between two tests.
static int with_requests(struct call *call, int (*follow)(struct call *, struct mpi_request *))
{
    begin_timing(call);
    struct mpi_request *requests = calloc(request_count(call) + 1, sizeof *requests);
    if (!requests) {
        give_up("there was no memory to follow MPI's requests");
        return forward(call);
    }
    for (size_t i = 0; i < request_count(call); i++)
        mpi_request_find(&requests[i], handle_now(call, i));
    int status = follow(call, requests);
    free(requests);
    return status;
}

static int free_communicator(const struct call *call)
{
    uint64_t handle = argument(call, 1) ? mpi_handle_at(argument(call, 1), 0) : 0;
    int status = forward(call);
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
    case MPI_CANCELS:
        return with_requests(call, cancel);
    case MPI_FREES_REQUEST:
        return with_requests(call, free_request);
    case MPI_FREES_COMMUNICATOR:
        return free_communicator(call);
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
