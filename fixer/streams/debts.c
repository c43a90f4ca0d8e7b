#include "fixer/streams/debts.h"

#include <sched.h>

#include "fixer/base/messages.h"
#include "fixer/reach/host_memory.h"

static atomic_bool has_incurred;
static atomic_uint payer_count;

static bool owes(const struct stream *stream)
{
    return stream->owed > stream->done;
}

static CUevent event_of(struct stream *stream)
{
    CUevent event = NULL;
    CUevent none = NULL;
    if (!stream->owed_event && driver.cuEventCreate(&event, CU_EVENT_DISABLE_TIMING) == CUDA_SUCCESS)
        atomic_compare_exchange_strong(&stream->owed_event, &none, event);
    return stream->owed_event;
}

// The event is work itself: in the legacy stream, it follows that of the blocking streams.
static bool incur_in(struct stream *stream, CUstream handle, const struct site *site)
{
    CUevent event = event_of(stream);
    if (!event)
        return false;
    uint64_t work = stream_note_work(stream, EXPOSES_NOTHING);
    if (driver.cuEventRecord(event, handle) != CUDA_SUCCESS)
        return false;
    if (!has_incurred)
        has_incurred = true;
    if (!owes(stream))
        stream->first_skipped = site;
    stream->last_skipped = site;
    raise_count(&stream->owed, work);
    // Another thread may have turned the fix off meanwhile, and paid too early to see this debt.
    return fix_is_on(FIX_WAITS);
}

bool debt_incur(struct stream *stream, const struct site *site)
{
    CUstream handle = stream_borrow(stream);
    if (!handle)
        return false;
    bool is_incurred = incur_in(stream, handle, site);
    stream_give_back(stream);
    return is_incurred;
}

bool debts_exist(void)
{
    each_stream (stream) {
        if (owes(stream))
            return true;
    }
    return false;
}

bool debts_were_incurred(void)
{
    return has_incurred;
}

static void report_fault(const struct stream *stream, CUresult status)
{
    const struct site *first = stream->first_skipped;
    const struct site *last = stream->last_skipped;
    if (first == last)
        say("GPU work failed with CUDA error %d. The skipped wait at %s may have been the one to report it",
            (int)status, last->label);
    else
        say("GPU work failed with CUDA error %d. One of the waits that were skipped from %s on, last at %s, "
            "may "
            "have been the one to report it",
            (int)status, first->label, last->label);
    end_program("waits");
}

static void await_owed(struct stream *stream)
{
    uint64_t owed = stream->owed;
    CUevent event = stream->owed_event;
    if (owed <= stream->done || !event)
        return;
    CUresult status = driver.cuEventSynchronize(event);
    // A thread of the driver's that runs a callback may not wait.
    if (status == CUDA_ERROR_NOT_PERMITTED)
        return;
    if (status_is_fault(status))
        report_fault(stream, status);
    raise_count(&stream->done, owed);
}

static void pay(struct stream *stream)
{
    if (!owes(stream))
        return;
    payer_count++;
    await_owed(stream);
    payer_count--;
}

void debts_pay(void)
{
    each_stream (stream)
        pay(stream);
}

void debts_pay_with_others(void)
{
    debts_pay();
    while (payer_count > 0)
        sched_yield();
}

static void follow_debt(struct stream *stream, struct stream *debtor)
{
    uint64_t owed = debtor->owed;
    work_count *joined = &stream->joined[debtor - streams];
    if (debtor == stream || owed <= debtor->done || owed <= *joined)
        return;
    if (driver.cuStreamWaitEvent(stream->handle, debtor->owed_event, 0) == CUDA_SUCCESS)
        raise_count(joined, owed);
    else
        pay(debtor);
}

struct stream *work_begin(CUstream handle)
{
    struct stream *stream = stream_for_use(handle);
    if (!stream) {
        debts_pay();
        return NULL;
    }
    each_stream (other) {
        follow_debt(stream, other);
        // This work may be what lets that upload go, with other bytes than those that were searched.
        if (other != stream && other->last_held_up > other->done)
            host_memory_let_escape();
    }
    return stream;
}

void work_end(struct stream *stream, unsigned exposure)
{
    if (stream)
        stream_note_work(stream, exposure);
}

bool debts_cover_all_but(const struct stream *excepted)
{
    if (streams_problem() || streams_expect_work())
        return false;
    each_stream (stream) {
        uint64_t given = stream->given;
        if (stream != excepted && given > stream->owed && !stream_has_done(stream, given))
            return false;
    }
    return true;
}
