// Small downloads that stand together in one block, with the waits beside them.
#pragma once

#include "advisor/rewrites/rewrites.h"

// The arguments are those that the statement gives, also where a helper makes the call.
struct fetch {
    struct node *statement;
    const struct node *destination;
    const struct node *source;
    const char *destination_text;
    const char *source_text;
    const char *size_text;
    int64_t bytes; // or 0 if the source does not show them
    id_set host_cells;
    id_set device_cells;
};

struct fetch_row {
    const struct rewrite_context *context;
    ARRAY(struct fetch) fetches;
    node_array statements;     // the downloads and the waits, in order
    const struct node *stream; // NULL for the default one
    const char *stream_text;
    struct node *device_wait; // that may cover more than the stream does, or NULL
};

// Returns NULL, or why the site's download is in no such row.
const char *fetch_row_read(struct fetch_row *row, const struct rewrite_context *context,
                           const struct site *site);
void fetch_row_free(struct fetch_row *row);

// The call of CUDA, or the launch, that a statement makes itself or in a helper.
struct node *gpu_call_of(const struct flow *flow, const struct node *statement);

bool statements_share_stream(const struct flow *flow, const struct node *first, const struct node *second);

// Why something other than a use of the fetched bytes may rely on the row's waiting, or NULL. The waiting
// comes again after the loop, unless that is NULL.
const char *fetch_row_check_waits(const struct fetch_row *row, const struct node *loop);

bool fetch_row_failure_ends_program(const struct fetch_row *row);

// A statement for after the loop that checks this call's status as the row does, or NULL if there is none.
const char *fetch_row_checked(const struct fetch_row *row, const struct node *loop, const char *call);
