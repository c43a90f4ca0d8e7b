// The scratch folder: a snapshot of the user's tree, and the original and the patched copy that are built
// from it. The two take turns at one path, so that a path in the program or in its output is the same for
// both.
#pragma once

#include "verifier/countdown.h"
#include "verifier/process.h"
#include "verifier/products.h"
#include "verifier/request.h"

enum variant {
    VARIANT_ORIGINAL,
    VARIANT_PATCHED,
};

struct workspace {
    struct arena arena;
    const struct verify_request *request;
    const char *root; // the user's tree
    const char *scratch;
    const char *tree;   // where the variant in use lies
    const char *folder; // what the current folder is in it
    enum variant in_use;
    string_array settings; // for every command: search paths, with the copy in the place of the user's tree
    product_list products[2];
    struct countdown countdown;
};

// It must be closed even if it fails to open. `root` is absolute and without links.
bool workspace_open(struct workspace *workspace, const struct verify_request *request, const char *root,
                    struct error *error);
void workspace_close(struct workspace *workspace);

bool workspace_use(struct workspace *workspace, enum variant variant, struct error *error);

// Makes the variant anew from the snapshot, and puts it in use.
bool workspace_renew(struct workspace *workspace, enum variant variant, struct error *error);

// These change the variant in use.
bool workspace_apply_edits(struct workspace *workspace, const text_edit_list *edits, struct error *error);
bool workspace_apply_diff(struct workspace *workspace, const struct text *diff, struct error *error);

// `failure` is set to NULL if the build succeeds, and otherwise to the end of what it printed.
bool workspace_build(struct workspace *workspace, const char **failure, struct error *error);

// A path in the scratch folder, outside the trees.
const char *workspace_file(struct workspace *workspace, const char *name);

// An argument or a setting, with the copy's path in the place of the user's tree.
const char *workspace_map(struct workspace *workspace, const char *text);

void workspace_tell(const struct workspace *workspace, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

// The last lines of a command's output, each after a line feed and indented.
const char *quote_last_lines(struct arena *arena, const struct text *output);
