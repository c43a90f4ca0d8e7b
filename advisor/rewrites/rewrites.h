// The rewrites, one in each file of this folder, and what they share.
//
// A rewrite proposes edits for one site. It offers only what the recording supports, and says what it could
// not also prove from the source: an edit without such a doubt is safe.
#pragma once

#include "advisor/loops.h"
#include "advisor/sites.h"
#include "advisor/text_edits.h"
#include "advisor/wait_check.h"

struct proposal {
    const char *action;     // "remove the wait"
    const char *doubt;      // why it is not safe, or NULL
    const char *assumption; // what it then rests on
    text_edit_list edits;
    change_list changes;
    ARRAY(struct node *) removed; // statements that no longer run where they stand
    struct node *now_waits;       // a statement that a wait for the device replaces
    struct node *loop;
    struct node *moved_wait;  // to after the loop
    struct node *declaration; // moved to before the loop
};

typedef ARRAY(struct proposal) proposal_list;

struct rewrite_context {
    struct arena *arena;
    const struct analysis *analysis;
    struct effect_analysis *effects;
    const struct gpu_usage *usage;
    const text_edit_list *accepted_edits;
};

struct rewrite {
    const char *kind; // of the findings that it fixes
    // Returns NULL, or why it has nothing to propose.
    const char *(*propose)(const struct rewrite_context *context, const struct site *site,
                           proposal_list *proposals);
};

extern const struct rewrite remove_wait;
extern const struct rewrite sink_wait;
extern const struct rewrite hoist_copy;
extern const struct rewrite hoist_allocation;

void proposal_free(struct proposal *proposal);

// Calls `propose` for each loop around the site, the outermost first. Returns NULL if any gave a proposal,
// and otherwise the innermost one's reason.
typedef const char *loop_proposer(const struct rewrite_context *context, const struct site *site,
                                  struct node *loop, proposal_list *proposals);
const char *propose_for_each_loop(const struct rewrite_context *context, const struct site *site,
                                  loop_proposer *propose, proposal_list *proposals);

// Whether a call's waiting was not relied on, or only after its thread had left the loop.
bool wait_can_follow_loop(const struct analysis *analysis, uint32_t event, const struct node *loop);

// Whether the statement looks at the result of its CUDA call, or may in a helper.
bool site_is_checked(const struct site *site);

// A call that waits for the whole device, in the API that the site's call belongs to.
const char *device_wait_like(const struct node *call);
