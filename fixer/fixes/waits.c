#include "fixer/fixes/waits.h"

#include "fixer/base/sites.h"
#include "fixer/reach/host_memory.h"

#define PRINTS "a kernel may print"
#define REACHES_HOST "the GPU's work can reach memory that the host can"

static uint64_t last_exposed_of(const struct stream *stream)
{
    uint64_t exposed = stream->last_exposed;
    return host_memory_has_escaped() && stream->last_kernel > exposed ? stream->last_kernel : exposed;
}

static bool is_exposed(struct stream *stream)
{
    return !stream_has_done(stream, last_exposed_of(stream));
}

bool any_work_is_exposed(void)
{
    if (streams_problem() || streams_expect_work())
        return true;
    each_stream (stream) {
        if (is_exposed(stream))
            return true;
    }
    return false;
}

static bool has_uncovered_work(const struct stream *stream)
{
    return stream->given > stream->done && stream->given > stream->owed;
}

static bool is_all_done(void)
{
    each_stream (stream) {
        if (stream->given > stream->done)
            return false;
    }
    return true;
}

static bool keep_wait(struct site *site, const char *reason)
{
    site->why_wait_was_kept = reason;
    site_count_deed(site, DEED_KEPT_WAIT);
    return false;
}

// An event in a blocking stream would follow that work, though the program does not wait for it.
static bool has_legacy_work_beside(const struct stream *awaited)
{
    each_stream (stream) {
        if (stream != awaited && stream->handle == CU_STREAM_LEGACY && has_uncovered_work(stream))
            return !stream_has_done(stream, stream->given);
    }
    return false;
}

static bool skip_stream_wait(struct stream *stream, struct site *site)
{
    if (streams_expect_work())
        return keep_wait(site, REACHES_HOST);
    if (streams_hold_output())
        return keep_wait(site, PRINTS);
    if (streams_hold_untried_work() || has_legacy_work_beside(stream))
        return false;
    if (last_exposed_of(stream) > stream->done || any_work_is_exposed())
        return keep_wait(site, REACHES_HOST);
    if (!debt_incur(stream, site))
        return false;
    site_count_deed(site, DEED_SKIPPED_WAIT);
    return true;
}

CUresult handle_stream_wait(const struct driver_call *call)
{
    struct stream *stream = stream_for_use(stream_of_call(call));
    if (!stream) {
        debts_pay();
        return call_forward(call);
    }
    struct site *site = is_all_done() ? NULL : site_for(FIX_WAITS);
    if (site && skip_stream_wait(stream, site))
        return CUDA_SUCCESS;
    uint64_t given = stream->given;
    CUresult status = call_forward(call);
    if (status == CUDA_SUCCESS)
        stream_note_awaited(stream, given);
    return status;
}

static bool has_unexposed_stream(void)
{
    each_stream (stream) {
        if (stream->given > stream->done && last_exposed_of(stream) <= stream->done)
            return true;
    }
    return false;
}

static bool await_stream(struct stream *stream)
{
    uint64_t given = stream->given;
    CUstream handle = stream_borrow(stream);
    if (!handle)
        return false;
    CUresult status = driver.cuStreamSynchronize(handle);
    stream_give_back(stream);
    if (status == CUDA_SUCCESS)
        stream_note_awaited(stream, given);
    return status == CUDA_SUCCESS;
}

// It still waits for the streams whose work the host could notice.
static bool skip_device_wait(struct site *site)
{
    enum deed deed = DEED_SKIPPED_WAIT;
    if (streams_expect_work())
        return keep_wait(site, REACHES_HOST);
    if (streams_hold_output())
        return keep_wait(site, PRINTS);
    if (streams_hold_untried_work() || is_all_done()) // the first may have found that out
        return false;
    if (!has_unexposed_stream())
        return keep_wait(site, REACHES_HOST);
    each_stream (stream) {
        if (last_exposed_of(stream) > stream->done) {
            deed = DEED_NARROWED_WAIT;
            if (!await_stream(stream))
                return false;
        }
    }
    each_stream (stream) {
        if (has_uncovered_work(stream) && !debt_incur(stream, site))
            return false;
    }
    site_count_deed(site, deed);
    return true;
}

// `call` is NULL where the program did not ask for the wait in so many words.
static CUresult await_device(const struct driver_call *call)
{
    uint64_t given[MOST_STREAMS];
    size_t count = stream_count();
    for (size_t i = 0; i < count; i++)
        given[i] = streams[i].given;
    CUresult status = call ? call_forward(call) : driver.cuCtxSynchronize();
    for (size_t i = 0; status == CUDA_SUCCESS && i < count; i++)
        stream_note_awaited(&streams[i], given[i]);
    return status;
}

CUresult handle_device_wait(const struct driver_call *call)
{
    struct site *site = is_all_done() ? NULL : site_for(FIX_WAITS);
    return site && skip_device_wait(site) ? CUDA_SUCCESS : await_device(call);
}

CUresult handle_wait_for_context(const struct driver_call *call)
{
    CUcontext context = call_pointer(call, 0);
    return !context || context == fixed_context.handle ? handle_device_wait(call) : call_forward(call);
}

CUresult wait_for_device_at(struct site *site)
{
    bool may_skip = fix_is_on(FIX_WAITS) && !is_all_done();
    return may_skip && skip_device_wait(site) ? CUDA_SUCCESS : await_device(NULL);
}
