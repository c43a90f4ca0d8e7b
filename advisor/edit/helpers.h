// Small functions that a patch adds. Their texts are in helpers/:
//
//     === name other…   starts one, and names those that it needs
//     +c++, +nvcc       in that line: only that compiles it
//     tag|text          a line, or a name in that line, only with a tag: c, c++, or one that the rewrite
//     gives !tag|line         the opposite
//     @name             a helper's name in this program, or a name for its own data; @@ is its own
//     $value, $name     what the rewrite gives
//     $shared           declares a variable that exists once, however many files include it
//
// CUDA makes system calls. So a helper that calls it where the program did not has to keep `errno`.
#pragma once

#include "advisor/edit/text_edits.h"

#define SHARED_PLACEHOLDER "$shared"

// The tag for helpers that call CUDA through weak references.
#define WITHOUT_CUDA_HEADERS "weak"

struct helper {
    const struct function *user;
    const char *name;
    const char *lines;      // for C++
    const char *lines_in_c; // may be empty
    bool needs_nvcc;
    bool needs_cuda;       // itself, or through another helper
    bool replaces_earlier; // another form of it, under the same name
};

typedef ARRAY(struct helper) helper_list;

// Any of these may be NULL.
struct helper_options {
    const char *tags; // separated by spaces
    const char *value;
    const char *const *values; // names and what `$name` stands for, in turns, and then NULL
    const char *own_name;      // in the place of the helper's, where a program may have several of its kind
};

// Otherwise the compiler may not find the runtime's header.
bool code_sees_cuda(const struct program *program, const struct node *user);

// These return NULL if the node may call a helper, or else why not. The first is for one that needs no CUDA.
const char *check_plain_helper_room(struct arena *arena, const struct program *program,
                                    const struct node *user);
const char *check_helper_room(struct arena *arena, const struct program *program, const struct node *user);

// Returns the name by which the node calls it.
const char *helper_add(struct arena *arena, helper_list *helpers, const struct node *user, const char *name,
                       struct helper_options options);

bool helper_names_runtime(const struct helper *helper);
bool helper_names_driver(const struct helper *helper);

// The one with this name that counts, or NULL.
const struct helper *helper_named(const helper_list *helpers, const char *name);
