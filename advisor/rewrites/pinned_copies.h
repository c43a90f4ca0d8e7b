// What the rewrites share that pin a host buffer: finding it, and what becomes of its copies.
#pragma once

#include "advisor/rewrites/reuse.h"

// Where a needless copy has to stay, it can at least be made fast.
#define PINNABLE_KINDS                                                                                  \
    "copy.pageable copy.duplicate copy.round_trip copy.unread copy.partial copy.reupload copy.refetch " \
    "sync.hidden"

// The host's end of a path's copies, as its callers give it. Empty if they are not pageable. The caller frees
// it.
id_set host_objects_of_path(const struct rewrite_context *context, const struct call_path *path);

// Those of a vector or an array, in all calls of its function.
void add_items_of_variable(const struct flow *flow, const struct symbol *variable, id_set *objects);

// In a template, one text is several variables or statements.
bool node_has_twin(const struct program *program, const struct node *node);

bool is_path_of_any(const struct analysis *analysis, const struct call_path *path, const node_array *copies);

// Returns NULL, or the call that rules pinning out. May set the doubt.
const char *check_other_uses_of_pinned(const struct rewrite_context *context, const id_set *objects,
                                       const char **doubt);

struct pinning {
    const id_set *objects;
    const node_array *starts; // where they become pinned
    unsigned times;           // how often each is
};

// Completes a proposal that pins the objects, and takes it over. An asynchronous copy stops blocking once its
// memory is pinned, so a wait is added where the program may rely on that. Returns NULL, or why nothing is
// proposed.
const char *propose_pinning(const struct rewrite_context *context, const struct pinning *pinning,
                            struct proposal *proposal, proposal_list *proposals);
