// What the analyzer concludes about a single call, and why.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum verdict_state {
    VERDICT_NONE, // the question does not apply to this event
    VERDICT_NEEDLESS,
    VERDICT_UNKNOWN,
    VERDICT_NEEDED,
    VERDICT_STATE_COUNT
};

enum reason {
    REASON_NONE,
    // Why a call is needless.
    REASON_DUPLICATE,
    REASON_ROUND_TRIP,
    REASON_OVERWRITTEN,
    REASON_FREED,
    REASON_NEVER_READ,
    // Why it is needed.
    REASON_HOST_READ,
    REASON_HOST_WRITE,
    REASON_HOST_FREE,
    REASON_HOST_USE, // an access that may not have been the first, so a wait's witness is not that access
    REASON_STREAM_ORDER,
    REASON_OTHER_PROCESS,
    REASON_MESSAGE,
    REASON_BARRIER,
    REASON_CLOCK,
    REASON_EVENT_TIME,
    REASON_QUERY,
    REASON_DEVICE_OUTPUT,
    REASON_ERROR,
    REASON_TEARDOWN,
    REASON_RELEASE,

    REASON_DEVICE_READ,
    REASON_CONTENT_CHANGED,
    REASON_SAMPLED,
    // Why nobody knows.
    REASON_UNWATCHED,
    REASON_UNWATCHED_ENDS,
    REASON_NEIGHBOUR,
    REASON_EARLY_ACCESS,
    REASON_HOST_FUNCTION,
    REASON_GRAPH_EVENT,
    REASON_SIGNAL,
    REASON_DEVICE_VARIABLES,
    REASON_UNKNOWN_CALL,
    REASON_STRAY_POINTER,
    REASON_RACE,
    REASON_NOT_CHECKED,
    REASON_NO_EVIDENCE,
    REASON_CUT_SHORT,
    REASON_BEFORE_RECORDING,
    REASON_TOO_TANGLED,
    REASON_COUNT
};

enum {
    SEVERAL_STREAMS = INT32_MAX
};

// Whether anything relied on a call's waiting for the GPU, be that its purpose or a side effect. All the
// waits that are needless can go together.
struct wait_verdict {
    uint32_t witness; // the first event that relied on it, or NO_EVENT
    uint32_t stream;  // the one whose work was relied on, or SEVERAL_STREAMS
    uint32_t allocation;
    uint32_t needed_work; // the last operation in that stream that was relied on
    uint32_t widened_by;  // the first event that relied on more than the witness did, or 0
    uint8_t state;
    uint8_t reason;
    bool is_racing_copy; // it looked needless, but work in another stream may use its memory at the same time
};

enum {
    WHOLE_SHARE = UINT16_MAX
};

// Whether the bytes of a copy or a memset were needed. All those that are needless can go together.
struct copy_verdict {
    uint32_t witness; // the event that read them, overwrote them, or had put them there before
    // Of a download: how much the host may have read, and between where, as shares of WHOLE_SHARE.
    uint16_t read_share;
    uint16_t read_from;
    uint16_t read_to;
    uint8_t state;
    uint8_t reason;
};

enum verdict_state reason_state(enum reason reason);

static inline bool reason_is_host_access(enum reason reason)
{
    return reason >= REASON_HOST_READ && reason <= REASON_HOST_USE;
}

static inline bool reason_is_unwatched(enum reason reason)
{
    return reason == REASON_UNWATCHED || reason == REASON_UNWATCHED_ENDS;
}

// The reason's name in JSON.
const char *reason_name(enum reason reason);

// A phrase for it. "{what}" stands for the buffer and "{where}" for the witness's place.
const char *reason_phrase(enum reason reason);

const char *verdict_state_name(enum verdict_state state);
