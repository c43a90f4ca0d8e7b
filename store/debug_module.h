// An executable or a library, opened with libdw if its file is still the one that ran. Offsets are addresses
// less the module's load bias.
#pragma once

#include "module_identity.h"
#include "store/symbol_table.h"
#include "support/range_map.h"

enum module_state {
    MODULE_MISSING,
    MODULE_REPLACED, // another build lies at its path
    MODULE_OPEN,
};

// Without debug info, or with a state other than MODULE_OPEN, each question has no answer.
struct debug_module {
    enum module_state state;
    uint64_t built_unix_ns;
    Dwarf *dwarf; // or NULL
    Dwarf_Addr dwarf_bias;

    Dwfl *session;
    Dwfl_Module *elf;
    bool has_read_symbols;
    bool has_indexed_units;
    struct symbol_table symbol_table;
    ARRAY(Dwarf_Die) entries;
    struct range_map unit_ranges;     // values count from 1, in `entries`
    struct range_map function_ranges; // likewise, for the units that were indexed
    struct map instances;             // likewise, by the entries that they complete
    struct map indexed_units;
};

// With NULL for the identity, any file at the path will do.
void debug_module_open(struct debug_module *module, const char *path, const struct module_identity *identity,
                       bool wants_debug_info);
void debug_module_close(struct debug_module *module);

struct symbol_table *debug_module_symbols(struct debug_module *module);

// The unit that has the line table, which with -gsplit-dwarf is the skeleton.
bool debug_module_find_unit(struct debug_module *module, uint64_t offset, Dwarf_Die *unit);

// The function that is not inlined there.
bool debug_module_find_function(struct debug_module *module, uint64_t offset, Dwarf_Die *function);

// Where there is code of the function that an entry declares or defines. False if the module has none, or
// several copies.
bool debug_module_find_code(struct debug_module *module, Dwarf_Die *function, uint64_t *offset);

// The name that its symbol would have, or NULL.
const char *debug_function_symbol(Dwarf_Die *function);
