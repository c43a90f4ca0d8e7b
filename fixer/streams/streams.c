#include "fixer/streams/streams.h"

#include "fixer/base/own_calls.h"
#include "inject/macros.h"
#include "inject/spin_lock.h"

struct stream streams[MOST_STREAMS];

static atomic_size_t used_count;
static atomic_uint thread_count;
static THREAD_LOCAL unsigned thread_number;
static atomic_bool has_several;
static _Atomic(const char *) problem;
static work_count change_count;

size_t stream_count(void)
{
    return used_count;
}

const char *streams_problem(void)
{
    return problem;
}

void streams_stop_following(const char *reason)
{
    const char *none = NULL;
    atomic_compare_exchange_strong(&problem, &none, reason);
    fixes_turn_off(FIX_WAITS | FIX_GRAPHS, reason);
}

static struct stream *find(CUstream handle)
{
    each_stream (stream) {
        if (stream->handle == handle)
            return stream;
    }
    return NULL;
}

static struct stream *take_place(void)
{
    each_stream (stream) {
        if (!stream->handle && stream->done == stream->given && stream->flushed >= stream->last_printing)
            return stream;
    }
    return used_count < MOST_STREAMS ? &streams[used_count++] : NULL;
}

static struct stream *add(CUstream handle)
{
    static struct spin_lock lock;
    spin_lock(&lock);
    struct stream *stream = find(handle);
    if (!stream) {
        has_several |= used_count > 0 || handle == CU_STREAM_PER_THREAD;
        stream = take_place();
        for (size_t i = 0; stream && i < MOST_STREAMS; i++)
            stream->joined[i] = 0;
    }
    if (stream)
        stream->handle = handle;
    spin_unlock(&lock);
    return stream;
}

// Once threads use different streams, nothing tells whether one's work is meant to follow another's wait.
struct stream *stream_for_use(CUstream handle)
{
    if (thread_number == 0)
        thread_number = ++thread_count;
    if (problem)
        return NULL;
    struct stream *stream = find(handle);
    if (!stream)
        stream = add(handle);
    if (!stream)
        streams_stop_following("the program uses more than 64 streams");
    else if (thread_count > 1 && has_several)
        streams_stop_following("several threads use several streams");
    return problem ? NULL : stream;
}

bool streams_have_several_threads(void)
{
    return thread_count > 1;
}

static bool is_usable(CUstream handle)
{
    return handle && (handle != CU_STREAM_PER_THREAD || thread_number == 1);
}

bool stream_is_usable(const struct stream *stream)
{
    return is_usable(stream->handle);
}

CUstream stream_borrow(struct stream *stream)
{
    if (fixes_are_paused())
        return NULL;
    own_calls_begin();
    stream->borrower_count++;
    CUstream handle = stream->handle;
    if (is_usable(handle) && !fixes_are_paused())
        return handle;
    stream_give_back(stream);
    return NULL;
}

void stream_give_back(struct stream *stream)
{
    stream->borrower_count--;
    own_calls_end();
}

void stream_note_destroyed(CUstream handle)
{
    struct stream *stream = handle ? find(handle) : NULL;
    if (!stream)
        return;
    stream->handle = NULL;
    while (stream->borrower_count > 0)
        sched_yield();
}

void streams_forget(void)
{
    each_stream (stream) {
        stream->handle = NULL;
        stream->owed_event = NULL;
        stream_note_awaited(stream, stream->given);
    }
    streams_note_change();
}

void stream_expect_work(struct stream *stream, unsigned exposure)
{
    if (stream && exposure & EXPOSES_MEMORY)
        stream->expected_count++;
}

void stream_end_expecting(struct stream *stream, unsigned exposure)
{
    if (stream && exposure & EXPOSES_MEMORY)
        stream->expected_count--;
}

// It counts as exposed before it counts as given, so that no other thread sees it as harmless in between.
uint64_t stream_note_work(struct stream *stream, unsigned exposure)
{
    uint64_t work = stream->given;
    do {
        if (exposure & EXPOSES_MEMORY)
            raise_count(&stream->last_exposed, work + 1);
        if (exposure & EXPOSES_OUTPUT)
            raise_count(&stream->last_printing, work + 1);
        if (exposure & EXPOSES_FAULT)
            raise_count(&stream->last_untried, work + 1);
        if (exposure & EXPOSES_LATER)
            raise_count(&stream->last_kernel, work + 1);
        if (exposure & EXPOSES_SOURCE)
            raise_count(&stream->last_held_up, work + 1);
    } while (!atomic_compare_exchange_weak(&stream->given, &work, work + 1));
    return work + 1;
}

void stream_note_awaited(struct stream *stream, uint64_t given)
{
    raise_count(&stream->done, given);
    raise_count(&stream->flushed, given);
}

bool stream_has_done(struct stream *stream, uint64_t work)
{
    if (stream->done >= work)
        return true;
    uint64_t given = stream->given;
    CUstream handle = streams_hold_output() ? NULL : stream_borrow(stream);
    if (!handle)
        return false;
    CUresult status = driver.cuStreamQuery(handle);
    stream_give_back(stream);
    if (status != CUDA_SUCCESS)
        return false;
    raise_count(&stream->done, given);
    return given >= work;
}

uint64_t streams_epoch(void)
{
    uint64_t epoch = change_count;
    each_stream (stream)
        epoch += stream->given;
    return epoch;
}

void streams_note_change(void)
{
    change_count++;
}

bool streams_expect_work(void)
{
    each_stream (stream) {
        if (stream->expected_count > 0)
            return true;
    }
    return false;
}

bool streams_hold_output(void)
{
    each_stream (stream) {
        if (stream->last_printing > stream->flushed)
            return true;
    }
    return false;
}

bool streams_hold_untried_work(void)
{
    each_stream (stream) {
        if (!stream_has_done(stream, stream->last_untried))
            return true;
    }
    return false;
}

bool streams_hold_unawaited_kernel(void)
{
    each_stream (stream) {
        if (stream->last_kernel > stream->done && stream->last_kernel > stream->owed)
            return true;
    }
    return false;
}

bool streams_are_idle(void)
{
    if (streams_expect_work())
        return false;
    each_stream (stream) {
        if (!stream_has_done(stream, stream->given))
            return false;
    }
    return !problem;
}
