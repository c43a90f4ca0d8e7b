// Reads a table of two columns from a page of the manual.
#pragma once

#include "support/arena.h"
#include "support/array.h"

// Of a link, only the words are left.
struct table_row {
    const char *term;
    const char *text;
};

typedef ARRAY(struct table_row) table_row_list;

// The table whose first column has this heading, or no rows. The caller frees the list.
table_row_list markdown_table_read(struct arena *arena, const char *markdown, const char *heading);
