// A module's function symbols, sorted by address. libdw's own look-up reads the whole table each time.
#pragma once

#include <elfutils/libdwfl.h>

#include "support/array.h"
#include "support/map.h"

struct function_symbol {
    uint64_t address;
    uint64_t bytes;
    const char *name; // lives as long as the module
    int index;        // in the file, where global symbols follow local ones
    bool is_global;
};

struct symbol_table {
    ARRAY(struct function_symbol) functions;
    struct map by_name; // made when it is first needed; counts from 1
};

void symbol_table_read(struct symbol_table *table, Dwfl_Module *module);
void symbol_table_free(struct symbol_table *table);

// NULL if no symbol spans the address: a stripped library has them only for what it exports.
const char *symbol_table_find(const struct symbol_table *table, uint64_t address);

// Of several with this name, the global one if there is one. NULL if there is none.
const struct function_symbol *symbol_table_find_name(struct symbol_table *table, const char *name);
