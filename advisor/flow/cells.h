// The program's memory, divided into cells. A root is a variable, all that one call allocates, or a
// container's storage; beneath it is a cell for each field that is used. All items of an array are one cell.
#pragma once

#include "advisor/lower/graph.h"
#include "support/id_set.h"

enum root_kind {
    ROOT_FIXED,
    ROOT_VARIABLE,
    ROOT_NEW,
    ROOT_TEMPORARY,
    ROOT_STORAGE,
    ROOT_FUNCTION,
};

// Cells are numbered, the fixed ones first.
struct cell {
    uint32_t root;
    uint32_t parent;             // of a root: the container whose storage it is, or else itself
    const struct symbol *symbol; // the field or the variable
    id_array children;
    uint32_t storage; // or 0
    uint32_t text;    // its storage as a string, or 0
    bool is_punned;   // it is used as structs that have nothing to do with each other, so its fields are one
    bool is_indexed;  // it stands for several items
    bool is_shifted;  // pointers into it move by bytes or numbers, so a struct may start anywhere in it
    bool is_entered;  // a pointer that stands for it may lead to any of its fields, and not only to its start
    // Of a root.
    enum root_kind kind;
    enum memory_class memory;
    const struct node *maker;
    struct function *function;
    const struct instance *instance; // that makes it; NULL if it is there throughout
    bool is_repeated;                // within one call of that
    bool is_text;                    // nothing that is stored in it is an address
    bool is_escaped;                 // code out of sight can reach it
    // The solver's.
    uint32_t stored;    // the slot of what is put into the cell as a whole
    uint32_t visible;   // and of all that a load may give, from its parts and the cells around it too
    id_array copies;    // cells that get its fields
    id_array originals; // and those whose fields it gets
};

typedef ARRAY(struct cell) cell_array;

static inline const struct cell *cell_root(const cell_array *cells, uint32_t cell)
{
    return &cells->items[cells->items[cell].root];
}

// All cells that may share a byte with some of a set.
struct region {
    const cell_array *cells;
    struct map marks;
    bool is_empty;
    bool has_any;
    bool has_unknown;
    bool has_escaped;
};

void region_init(struct region *region, const cell_array *cells, const id_set *members);
bool region_has(const struct region *region, uint32_t cell);
void region_free(struct region *region);

// Whether the two may share a byte. If so, `name` is set to a variable that leads there, or to NULL.
bool cells_overlap(const cell_array *cells, const id_set *first, const id_set *second, const char **name);
const char *cell_name(const cell_array *cells, uint32_t cell);

bool cells_have_escaped(const cell_array *cells, const id_set *set);

// The variable that a cell is all of, or whose storage it is. Otherwise NULL.
const struct symbol *cell_variable(const cell_array *cells, uint32_t cell);

// The host cannot touch it.
static inline bool cell_is_on_device(const cell_array *cells, uint32_t cell)
{
    return cell_root(cells, cell)->memory == MEMORY_OF_DEVICE ||
           cell_root(cells, cell)->memory == MEMORY_OF_POOL;
}

// Unless the program registers it.
static inline bool cell_is_pageable(const cell_array *cells, uint32_t cell)
{
    return cell > CELL_ANY && cell_root(cells, cell)->memory == MEMORY_OF_HOST;
}
