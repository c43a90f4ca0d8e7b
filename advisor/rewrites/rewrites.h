// The rewrites, one in each file of this folder, and what they share.
//
// A rewrite offers only what the recording supports, and says what it could not also prove from the source:
// an edit without such a doubt is safe.
#pragma once

#include "advisor/edit/call_edits.h"
#include "advisor/edit/helpers.h"
#include "advisor/prove/contents.h"
#include "advisor/prove/later_uses.h"
#include "advisor/prove/loops.h"
#include "advisor/prove/sites.h"
#include "advisor/prove/statuses.h"
#include "advisor/prove/wait_check.h"

struct proposal {
    const char *action;     // "remove the wait"
    const char *doubt;      // why it is not safe, or NULL
    const char *assumption; // what it then rests on
    text_edit_list edits;
    helper_list helpers;
    change_list changes;
    node_array removed;     // statements that no longer run where they stand
    node_array replaced;    // code that no later edit may change
    struct node *now_waits; // a statement that a wait for the device replaces
    struct node *loop;
    struct node *moved_wait;  // to after the loop
    struct node *hoisted;     // a copy or an allocation, moved to before the loop
    struct node *declaration; // moved to before the loop
    struct symbol *registered;
    wait_place_list wait_places; // that it adds
    node_array graph_places;     // statements before which it launches a graph
    node_array unheld_calls;     // in the loop of that graph, which no later edit may hold back
    uint64_t held_bytes;         // that stay allocated between their uses
    // For the checker.
    node_array quoted;            // code that stays, and whose text, names or waiting the edit repeats
    const struct node *held_from; // an allocation that now lasts for the whole loop,
    const struct node *held_to;   // and its free
    bool may_wait_for_more;       // for work that the original did not wait for there
    bool widens_rare_wait;        // outside the loop, and where no kernel polls
};

typedef ARRAY(struct proposal) proposal_list;

struct accepted_edits {
    uint32_t proposal_count;
    text_edit_list edits;
    helper_list helpers;
    node_array quoted;
    id_array quoted_by; // for each of those, the proposal
    wait_place_list wait_places;
    node_array graph_places;
    node_array unheld_calls;
    change_list changes;
    int64_t saving_ns;
};

struct rewrite_context {
    struct arena *arena;
    const struct analysis *analysis;
    const struct flow *flow;
    const struct gpu_usage *usage;
    const struct accepted_edits *accepted;
    const bool *is_unwanted; // for each call path: it has a finding that was not asked for
};

// Each has shell patterns for the kinds of finding that it fixes. `propose` may return why it has nothing.

// Moves, removes or guards the statement that makes the call.
struct statement_rewrite {
    const char *kinds;
    const char *(*propose)(const struct rewrite_context *context, const struct site *site,
                           proposal_list *proposals);
    bool allows_condition; // it is right also for a site that may leave its call out
};

enum rewrite_turn {
    TURN_USUAL,
    TURN_FIRST,      // others would take the calls that it needs
    TURN_BEFORE_ALL, // even the edits of statements would
    TURN_FALLBACK,   // for findings that have no other edit
    TURN_LAST,       // its proof needs all else to stay where it is
    TURN_AFTER_ALL,  // it builds on the waits that are gone
    TURN_LEFT_OVER,  // for calls that no graph has taken
};

// Leaves the statements in place, and changes single calls.
struct buffer_rewrite {
    const char *kinds;
    const char *(*propose)(const struct rewrite_context *context, const struct finding *finding,
                           proposal_list *proposals);
    enum rewrite_turn turn;
};

extern const struct statement_rewrite remove_wait;
extern const struct statement_rewrite wait_if_empty;
extern const struct statement_rewrite sink_wait;
extern const struct statement_rewrite push_wait;
extern const struct statement_rewrite defer_wait;
extern const struct statement_rewrite narrow_wait;
extern const struct statement_rewrite hoist_copy;
extern const struct statement_rewrite skip_copy;
extern const struct statement_rewrite remove_copy;
extern const struct statement_rewrite remove_second_copy;
extern const struct statement_rewrite remove_overwritten_fill;
extern const struct statement_rewrite defer_download;
extern const struct statement_rewrite keep_scalar;
extern const struct statement_rewrite merge_copies;
extern const struct statement_rewrite hoist_allocation;

extern const struct buffer_rewrite part_streams;
extern const struct buffer_rewrite part_streams_early;
extern const struct buffer_rewrite pool_allocation;
extern const struct buffer_rewrite keep_allocation;
extern const struct buffer_rewrite remember_copy;
extern const struct buffer_rewrite pin_allocation;
extern const struct buffer_rewrite register_buffer;
extern const struct buffer_rewrite unmanage_buffer;
extern const struct buffer_rewrite keep_handle;
extern const struct buffer_rewrite skip_reset;
extern const struct buffer_rewrite keep_upload;
extern const struct buffer_rewrite mark_stale;
extern const struct buffer_rewrite gather_downloads;
extern const struct buffer_rewrite pin_vector;
extern const struct buffer_rewrite pin_member;
extern const struct buffer_rewrite pin_during_loop;
extern const struct buffer_rewrite pin_blas_result;
extern const struct buffer_rewrite skip_thrust_wait;
extern const struct buffer_rewrite postpone_wait;
extern const struct buffer_rewrite gather_launches;

// Whether the algorithm of this name takes the policy par_nosync to any effect.
bool thrust_can_skip_wait(const char *name);

void proposal_free(struct proposal *proposal);

// Adds its edits, its helpers and what it quotes.
void accept_text(struct accepted_edits *accepted, const struct proposal *proposal);

#define NOT_IN_A_LOOP "the call is in no loop"

// Calls `propose` for each loop around the site, the outermost first. Returns NULL if any gave a proposal,
// and otherwise the innermost one's reason.
typedef const char *loop_proposer(const struct rewrite_context *context, const struct site *site,
                                  struct node *loop, proposal_list *proposals);
const char *propose_for_each_loop(const struct rewrite_context *context, const struct site *site,
                                  loop_proposer *propose, proposal_list *proposals);

// The calls of this kind on the path's line, if one name stands for them all, with all others that it stands
// for. The caller frees the array.
node_array calls_of_path(const struct rewrite_context *context, const struct call_path *path,
                         bool (*is_wanted)(const struct node *call));

// The best finding of this one's kind on its line, or of its loop. An edit of that line is tried once for
// all.
const struct finding *first_on_its_line(const struct rewrite_context *context, const struct finding *finding);

static inline bool is_first_on_its_line(const struct rewrite_context *context, const struct finding *finding)
{
    return first_on_its_line(context, finding) == finding;
}

// Adds what the findings of this one's kind on its line predict.
void add_changes_of_line(const struct rewrite_context *context, const struct finding *finding,
                         change_list *changes);

// Whether a call's waiting was not relied on, or only after its thread had left the loop.
bool wait_can_follow_loop(const struct analysis *analysis, uint32_t event, const struct node *loop);

// Whether the statement looks at the result of its CUDA call, or may in a helper.
bool site_is_checked(const struct site *site);

// A call that waits for the whole device, in the API that the site's call belongs to.
const char *device_wait_like(const struct node *call);

// A wait for a stream, likewise.
const char *stream_wait_like(struct arena *arena, const struct node *call, const char *stream);

// A call that waits for just what the copy may wait for, or NULL if there is none.
const char *wait_like_copy(const struct rewrite_context *context, const struct node *copy);

// The site's statement with that in place of its copy. NULL also if a macro hides the call.
const char *site_as_wait(const struct rewrite_context *context, const struct site *site);

// Why the program may rely on the waiting of the site's copy, or NULL.
const char *doubt_about_copys_wait(const struct rewrite_context *context, const struct site *site);

// The first variable that an expression names, for a new name to be made from.
const char *name_stem(const struct node *expression);

// A name for a new variable, in the style of the stem: "table_copied", "hostTableCopied".
const char *new_variable_name(const struct rewrite_context *context, const struct node *user,
                              const char *stem, const char *word);

// "bool name = false;" and "name = true;" in the function's language, as lines.
const char *flag_declaration(struct arena *arena, const struct function *function, const char *name);
const char *flag_assignment(struct arena *arena, const struct function *function, const char *name,
                            bool value);

// Whether the run used several contexts, or the source may go from one device to another.
bool program_changes_device(const struct rewrite_context *context);

// Whether it may capture a graph, during which most calls are illegal.
bool program_captures(const struct rewrite_context *context);

// The first of two reasons that is not NULL.
static inline const char *either(const char *first, const char *second)
{
    return first ? first : second;
}
