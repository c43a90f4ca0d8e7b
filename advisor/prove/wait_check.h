// Which GPU work is pending. It proves that a wait is not needed: that for each work that may be running when
// the wait is reached, nothing on any path relies on that work before a later wait covers it and reports its
// errors.
#pragma once

#include "advisor/prove/gpu_usage.h"

struct wait_place {
    struct node *statement;
    bool is_after; // or else before it
};

typedef ARRAY(struct wait_place) wait_place_list;

bool wait_places_have(const wait_place_list *places, struct wait_place place);

// A wait's call only notes that it is owed. Then, and only then, the device is waited for at these places.
struct postponement {
    wait_place_list places;
    bool is_fatal;         // a failure there ends the program
    bool trusts_recording; // so only what no recording can excuse is objected to
    struct step hazard;    // set to the step that the objection is about, if it is about one
};

// The edit, as what becomes of the wait.
struct wait_question {
    const struct node *statement;      // that goes away, or no longer waits; may be just a call
    bool keeps_its_work;               // it is a call that stays
    struct postponement *postponement; // if not NULL, `statement` is the call, and nothing below counts
    const struct node *caller; // if not NULL, only the calls of its function by this statement are meant
    bool repeats_query;        // where the wait comes again, it is checked like the error query below it
    const struct node *copy_with_bytes; // or NULL: the wait stays wherever this copy has none

    // Where the same wait comes again. Each may be NULL.
    const struct node *loop;
    const struct node *last_passed; // a later statement of its block
    bool waits_before_jumps;        // out of the loop

    // If it stays as a narrower wait: the statement above whose stream it still covers, and the call in that.
    const struct node *kept_statement;
    const struct node *kept_call; // NULL for the default stream
    bool takes_event;             // it covers that stream only up to that statement
    bool ignores_stream_order;    // only the host's accesses are asked about
    const node_array *also_gone;  // statements that the same edit takes away, or NULL
};

// Returns NULL if the wait is not needed, and otherwise why it may be. Takes accepted edits into account.
const char *check_wait(struct arena *arena, const struct flow *flow, const struct gpu_usage *usage,
                       const struct wait_question *question);

// The part of that which holds even where a wait stays in the old place. A wait shows a kernel's output and
// its trap, so it must not come sooner for those than it did.
const char *check_new_place(struct arena *arena, const struct flow *flow, const struct gpu_usage *usage,
                            const struct wait_question *question);

// Why any further wait may change the program's output, or NULL: a kernel's lines show only in a wait, and
// the host may print before the program's own comes.
const char *find_overtaken_output(struct arena *arena, const struct flow *flow,
                                  const struct gpu_usage *usage);

// For `waits_before_jumps`. On the way to a failing exit, what the wait names may be gone already.
bool jump_takes_wait(const struct flow *flow, const struct node *jump, const struct node *loop);

// Whether no recording can excuse that reason: an error would go unreported, or a clock is read unseen.
bool objection_is_final(const char *objection);

// Other work that may write these cells while the copy in `statement` runs, or NULL.
const struct gpu_work *find_pending_writer(const struct flow *flow, const struct gpu_usage *usage,
                                           const struct node *statement, const id_set *cells);
