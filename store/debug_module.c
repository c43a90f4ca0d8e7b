#include "store/debug_module.h"

#include <dwarf.h>
#include <fcntl.h>
#include <unistd.h>

#define SEVERAL_INSTANCES UINT32_MAX

static bool has_identity(Dwfl_Module *elf, const struct stat *status, const struct module_identity *identity)
{
    const unsigned char *build_id;
    GElf_Addr place;
    int bytes = dwfl_module_build_id(elf, &build_id, &place);
    bool goes_by_file = bytes <= 0 || identity->bytes != 0;
    struct module_identity found =
        goes_by_file ? module_identity_of_file(status) : module_identity_of_build(build_id, (size_t)bytes);
    return memcmp(&found, identity, sizeof found) == 0;
}

// libdw takes the descriptor over if it succeeds.
static void read_elf(struct debug_module *module, const char *path, int descriptor)
{
    static const Dwfl_Callbacks callbacks = {
        .find_debuginfo = dwfl_standard_find_debuginfo,
        .section_address = dwfl_offline_section_address,
    };
    module->session = dwfl_begin(&callbacks);
    module->elf = dwfl_report_elf(module->session, path, path, descriptor, 0, true);
    dwfl_report_end(module->session, NULL, NULL);
    if (!module->elf)
        close(descriptor);
}

void debug_module_open(struct debug_module *module, const char *path, const struct module_identity *identity,
                       bool wants_debug_info)
{
    *module = (struct debug_module){.state = MODULE_MISSING};
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return;
    fstat(descriptor, &status);
    read_elf(module, path, descriptor);
    if (!module->elf || (identity && !has_identity(module->elf, &status, identity))) {
        dwfl_end(module->session);
        *module = (struct debug_module){.state = MODULE_REPLACED};
        return;
    }
    module->state = MODULE_OPEN;
    module->built_unix_ns = file_changed_unix_ns(&status);
    if (wants_debug_info)
        module->dwarf = dwfl_module_getdwarf(module->elf, &module->dwarf_bias);
}

void debug_module_close(struct debug_module *module)
{
    symbol_table_free(&module->symbol_table);
    dwfl_end(module->session);
    array_free(&module->entries);
    range_map_free(&module->unit_ranges);
    range_map_free(&module->function_ranges);
    map_free(&module->instances);
    map_free(&module->indexed_units);
}

struct symbol_table *debug_module_symbols(struct debug_module *module)
{
    if (module->elf && !module->has_read_symbols)
        symbol_table_read(&module->symbol_table, module->elf);
    module->has_read_symbols = true;
    return &module->symbol_table;
}

// Code that the linker discarded keeps its entry, at address 0. Returns whether any is left.
static bool add_ranges(struct debug_module *module, struct range_map *map, Dwarf_Die *entry)
{
    Dwarf_Addr base;
    Dwarf_Addr start;
    Dwarf_Addr end;
    bool is_listed = false;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(entry, next, &base, &start, &end)) > 0;) {
        if (start == 0 || range_map_get(map, start) != 0)
            continue;
        if (!is_listed)
            array_push(&module->entries, *entry);
        is_listed = true;
        range_map_set(map, (struct range){start, end, (uint32_t)module->entries.count});
    }
    return is_listed;
}

// Not every compiler writes .debug_aranges, so the units' own ranges are read.
static uint32_t unit_number(struct debug_module *module, uint64_t offset)
{
    Dwarf_CU *unit = NULL;
    Dwarf_Die entry;
    while (module->dwarf && !module->has_indexed_units &&
           dwarf_get_units(module->dwarf, unit, &unit, NULL, NULL, &entry, NULL) == 0)
        add_ranges(module, &module->unit_ranges, &entry);
    module->has_indexed_units = true;
    return range_map_get(&module->unit_ranges, offset - module->dwarf_bias);
}

bool debug_module_find_unit(struct debug_module *module, uint64_t offset, Dwarf_Die *unit)
{
    uint32_t number = unit_number(module, offset);
    if (number != 0)
        *unit = module->entries.items[number - 1];
    return number != 0;
}

static bool move_to_origin(Dwarf_Die *entry)
{
    Dwarf_Attribute attribute;
    return dwarf_formref_die(dwarf_attr(entry, DW_AT_abstract_origin, &attribute), entry) ||
           dwarf_formref_die(dwarf_attr(entry, DW_AT_specification, &attribute), entry);
}

// A call may name the declaration of a function, or the entry that its inlined copies share.
static void note_instance(struct debug_module *module, Dwarf_Die entry)
{
    const int longest_chain = 4;
    for (int i = 0; i < longest_chain && move_to_origin(&entry); i++) {
        bool is_first = map_get(&module->instances, (uintptr_t)entry.addr) == 0;
        map_put(&module->instances, (uintptr_t)entry.addr,
                is_first ? (uint32_t)module->entries.count : SEVERAL_INSTANCES);
    }
}

// Functions can lie in namespaces, in classes, and, as lambdas, in other functions.
static void index_functions(struct debug_module *module, Dwarf_Die *parent)
{
    Dwarf_Die child;
    for (int status = dwarf_child(parent, &child); status == 0; status = dwarf_siblingof(&child, &child)) {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_subprogram && add_ranges(module, &module->function_ranges, &child))
            note_instance(module, child);
        if (tag != DW_TAG_inlined_subroutine && tag != DW_TAG_enumeration_type)
            index_functions(module, &child);
    }
}

// With -gsplit-dwarf, the functions are in the .dwo file.
static void index_unit(struct debug_module *module, Dwarf_Die unit)
{
    uint8_t type = 0;
    Dwarf_Die split;
    bool has_dwo = dwarf_cu_info(unit.cu, NULL, &type, NULL, &split, NULL, NULL, NULL) == 0 &&
                   type == DW_UT_skeleton && split.cu;
    index_functions(module, has_dwo ? &split : &unit);
}

bool debug_module_find_function(struct debug_module *module, uint64_t offset, Dwarf_Die *function)
{
    uint32_t unit = unit_number(module, offset);
    if (unit == 0)
        return false;
    if (!map_get(&module->indexed_units, unit))
        index_unit(module, module->entries.items[unit - 1]);
    map_put(&module->indexed_units, unit, 1);
    uint32_t number = range_map_get(&module->function_ranges, offset - module->dwarf_bias);
    if (number != 0)
        *function = module->entries.items[number - 1];
    return number != 0;
}

const char *debug_function_symbol(Dwarf_Die *function)
{
    Dwarf_Attribute attribute;
    const char *name = dwarf_formstring(dwarf_attr_integrate(function, DW_AT_linkage_name, &attribute));
    return name ? name : dwarf_formstring(dwarf_attr_integrate(function, DW_AT_name, &attribute));
}

static bool find_own_code(const struct debug_module *module, Dwarf_Die *function, uint64_t *offset)
{
    Dwarf_Addr base;
    Dwarf_Addr start = 0;
    Dwarf_Addr end;
    bool has_code = dwarf_ranges(function, 0, &base, &start, &end) > 0 && start != 0;
    *offset = start + module->dwarf_bias;
    return has_code;
}

// The linker makes a hidden function's symbol local, like that of another unit's static one.
static bool find_external_code(struct debug_module *module, const char *name, uint64_t *offset)
{
    const struct function_symbol *symbol = symbol_table_find_name(debug_module_symbols(module), name);
    Dwarf_Die found;
    if (!symbol)
        return false;
    *offset = symbol->address;
    return symbol->is_global || (debug_module_find_function(module, *offset, &found) &&
                                 dwarf_hasattr_integrate(&found, DW_AT_external));
}

bool debug_module_find_code(struct debug_module *module, Dwarf_Die *function, uint64_t *offset)
{
    if (find_own_code(module, function, offset))
        return true;
    const char *name = debug_function_symbol(function);
    if (name && dwarf_hasattr_integrate(function, DW_AT_external))
        return find_external_code(module, name, offset);
    uint32_t number = map_get(&module->instances, (uintptr_t)function->addr);
    return number != 0 && number != SEVERAL_INSTANCES &&
           find_own_code(module, &module->entries.items[number - 1], offset);
}
