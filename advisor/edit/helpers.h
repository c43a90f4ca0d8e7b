// Small functions that a patch adds to the user's file. Their texts are in helpers/:
//
//     === name other…   starts one, and names those that it needs
//     tag|line          is a line only with that tag: c, c++, or one that the rewrite gives. !tag is the
//     opposite
//     @name             a helper's name in that file, or a name for its own data; @@ is its own
//     $static, $value   how a function is declared in that file, and what the rewrite gives
#pragma once

#include "advisor/edit/text_edits.h"

struct helper {
    const struct function *user;
    const char *name;
    const char *lines;
};

typedef ARRAY(struct helper) helper_list;

// Any of these may be NULL.
struct helper_options {
    const char *tag;
    const char *value;
    const char *own_name; // for one that holds the state of a single call
};

// Returns NULL if a helper can stand in front of the node's function, or else why not.
const char *check_helper_room(struct arena *arena, const struct program *program, const struct node *user);

// Returns the name by which the node calls it.
const char *helper_add(struct arena *arena, helper_list *helpers, const struct node *user, const char *name,
                       struct helper_options options);

// Puts each helper into each file once, in front of its first user.
void helpers_write(struct arena *arena, const helper_list *helpers, text_edit_list *edits);
