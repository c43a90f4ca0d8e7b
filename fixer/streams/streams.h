// What is known of each stream's work, as counts of the calls that gave it some. Each count only grows, so
// threads need no lock.
#pragma once

#include "fixer/base/driver.h"
#include "fixer/base/plan.h"

enum {
    MOST_STREAMS = 64
};

// How the host could tell that work has not ended.
enum exposure {
    EXPOSES_NOTHING = 0,
    EXPOSES_MEMORY = 1 << 0, // it can reach memory that the host can, or runs on the host
    EXPOSES_OUTPUT = 1 << 1, // it may print, which shows only at a wait
    EXPOSES_FAULT = 1 << 2,  // it is a kernel's first run
    EXPOSES_LATER = 1 << 3,  // it is a kernel, which may yet be told of the host's memory
    EXPOSES_SOURCE = 1 << 4, // it is an upload that a kernel may hold up while the host writes its source
};

typedef _Atomic uint64_t work_count;

struct stream {
    _Atomic(CUstream) handle; // NULL once it is destroyed
    atomic_uint borrower_count;
    atomic_uint expected_count;
    work_count given;
    work_count last_exposed;
    work_count last_printing;
    work_count last_untried;
    work_count last_kernel;
    work_count last_held_up;
    work_count done;
    work_count flushed; // by a wait of the program's

    // See debts.h.
    work_count owed;
    _Atomic(CUevent) owed_event;
    work_count joined[MOST_STREAMS];
    _Atomic(const struct site *) first_skipped;
    _Atomic(const struct site *) last_skipped;
};

extern struct stream streams[MOST_STREAMS];
size_t stream_count(void);

#define each_stream(each) for (struct stream *each = streams; each < streams + stream_count(); each++)

// NULL, or why streams are no longer followed. Nothing is known of them from then on.
const char *streams_problem(void);
void streams_stop_following(const char *reason);

// The stream that this thread is about to use. NULL if streams are not followed, which may be from now on.
struct stream *stream_for_use(CUstream handle);

bool streams_have_several_threads(void);

// Whether this thread can name it in a call.
bool stream_is_usable(const struct stream *stream);

// For a call of our own in it: until it is given back, no other thread destroys it or begins a capture. NULL
// if it is not usable, or fixes are paused.
CUstream stream_borrow(struct stream *stream);
void stream_give_back(struct stream *stream);

// Before the call that destroys it.
void stream_note_destroyed(CUstream handle);

// When the context ends.
void streams_forget(void);

// Around a call that gives the stream work, until that is noted. Work that can reach the host's memory may
// tell another thread that it runs before then. The stream may be NULL.
void stream_expect_work(struct stream *stream, unsigned exposure);
void stream_end_expecting(struct stream *stream, unsigned exposure);

// After the call that gave it. Returns its number.
uint64_t stream_note_work(struct stream *stream, unsigned exposure);

// After a call that waited for this much of its work, and showed what that printed.
void stream_note_awaited(struct stream *stream, uint64_t given);

// Asks the driver if the counts do not tell, unless that could show what a kernel has printed.
bool stream_has_done(struct stream *stream, uint64_t work);

// Changes with all work in any stream, and with `streams_note_change`, which is for other changes to memory.
uint64_t streams_epoch(void);
void streams_note_change(void);

bool streams_expect_work(void);
bool streams_hold_output(void);
bool streams_hold_untried_work(void);
bool streams_hold_unawaited_kernel(void);
bool streams_are_idle(void);

static inline void raise_count(work_count *count, uint64_t least)
{
    uint64_t seen = *count;
    while (seen < least && !atomic_compare_exchange_weak(count, &seen, least))
        continue;
}
