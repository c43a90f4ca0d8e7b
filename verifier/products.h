// The programs and shared libraries that a build made.
#pragma once

#include "support/arena.h"
#include "support/array.h"
#include "support/error.h"

struct product {
    const char *name; // within the tree
    const char *hash; // of what is loaded to run it
};

typedef ARRAY(struct product) product_list;

// Lists those in `built` that are not in `unbuilt`, the tree that it was copied from, with the same time.
bool products_find(struct arena *arena, const char *built, const char *unbuilt, product_list *products,
                   struct error *error);

bool products_include(const product_list *products, const struct product *product);

// Whether it is a program, a library, an object file or device code.
bool file_is_compiled(const char *path);
