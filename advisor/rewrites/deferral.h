// Whether a loop's download can be put off, and to which statements.
//
// The loop's block has two parts. From the first statement that may change the device's copy up to the
// download, the host must not use its own. In all the rest, the device's copy is what the download would have
// given.
#pragma once

#include "advisor/rewrites/read_range.h"
#include "advisor/rewrites/rewrites.h"

struct deferral {
    const struct rewrite_context *context;
    const struct site *site;
    struct node *loop;
    struct effects copy;         // DEVICE_WRITES holds the host's end
    const struct node *download; // the CUDA call, which may lie in a helper
    struct node *wait;           // the statement that completes an asynchronous download, or NULL
    struct node *upload;         // the statement that sends the same data back, or NULL
    struct node *first_change;
    const char *directive; // that the download stands under, or NULL
    const char *flag;      // a name for the variable that says that the data is on the device
    access_list uses;
    ARRAY(struct read_range) ranges; // for each use
    const char *doubt;
};

// These return NULL, or why it cannot.
const char *deferral_begin(struct deferral *deferral, const struct rewrite_context *context,
                           const struct site *site);

// Sets `uses`, `ranges` and `doubt`. With `counts_unknown`, code that cannot be followed is a use.
const char *deferral_find_uses(struct deferral *deferral, bool counts_unknown);

const char *deferral_check_recorded_reads(const struct deferral *deferral);

void deferral_free(struct deferral *deferral);

// NULL unless a part of the download would do for this one of its uses.
const struct read_range *deferral_range_of(const struct deferral *deferral, const struct access *use);

// Why the program may rely on the waiting of the copies that are left out, or NULL.
const char *deferral_doubt_about_waits(const struct deferral *deferral, bool keeps_wait);
