// Writes the edit that keeps fetched values on the device, once it is proven and its route is chosen.
#pragma once

#include "advisor/rewrites/late_scope.h"

enum route {
    NOT_LOGGED,       // only kernels need the value, and read it where it is
    LOGGED_BY_KERNEL, // the one kernel that takes it also puts it into the log
    LOGGED_BY_COPY,
};

struct scalar_edit {
    const struct rewrite_context *context;
    const struct site *site;
    const struct fetch_row *row;
    const struct late_work *work;
    const struct late_scope *scope;
    enum route route;
    const char *queue;      // the name of the object that keeps the log
    string_array arguments; // by which a kernel gets each fetched value
    struct proposal proposal;
};

// Adds to the proposal. Returns NULL, or why it cannot.
const char *scalar_edit_write(struct scalar_edit *edit);
