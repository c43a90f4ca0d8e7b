#include "store/symbols.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <sys/stat.h>

#include "store/symbol_table.h"
#include "store/units.h"
#include "support/path.h"
#include "support/range_map.h"

struct module {
    Dwfl *session;
    Dwfl_Module *elf; // NULL if the file cannot be read
    Dwarf *dwarf;
    Dwarf_Addr dwarf_bias;
    struct unit_reader units;
    uint32_t name;
    bool has_read_symbols;
    struct symbol_table symbol_table;
    struct range_map unit_ranges;     // values count from 1, in `entries`
    struct range_map function_ranges; // likewise, for the units that were indexed
    ARRAY(Dwarf_Die) entries;
    struct map indexed_units;
};

struct symbols {
    struct interner *interner;
    struct arena arena;
    struct map module_numbers;
    ARRAY(struct module *) modules;
    struct map listed_modules; // those whose sources are in the recording, by their path
};

struct symbols *symbols_create(struct interner *interner)
{
    struct symbols *symbols = allocate(1, sizeof *symbols);
    symbols->interner = interner;
    unsetenv("DEBUGINFOD_URLS"); // or libdw asks a server about every library of the system
    return symbols;
}

static void close_module(struct module *module)
{
    symbol_table_free(&module->symbol_table);
    dwfl_end(module->session);
    range_map_free(&module->unit_ranges);
    range_map_free(&module->function_ranges);
    array_free(&module->entries);
    map_free(&module->indexed_units);
}

void symbols_free(struct symbols *symbols)
{
    array_each (module, &symbols->modules)
        close_module(*module);
    map_free(&symbols->listed_modules);
    array_free(&symbols->modules);
    map_free(&symbols->module_numbers);
    arena_free(&symbols->arena);
    free(symbols);
}

// Code that the linker discarded keeps its entry, at address 0.
static void add_ranges(struct module *module, struct range_map *map, Dwarf_Die *entry)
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
}

// Not every compiler writes .debug_aranges, so the units' own ranges are read.
static void index_units(struct module *module)
{
    Dwarf_CU *unit = NULL;
    Dwarf_Die entry;
    while (dwarf_get_units(module->dwarf, unit, &unit, NULL, NULL, &entry, NULL) == 0)
        add_ranges(module, &module->unit_ranges, &entry);
}

// Functions can lie in namespaces, in classes, and, as lambdas, in other functions.
static void index_functions(struct module *module, Dwarf_Die *parent)
{
    Dwarf_Die child;
    for (int status = dwarf_child(parent, &child); status == 0; status = dwarf_siblingof(&child, &child)) {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_subprogram)
            add_ranges(module, &module->function_ranges, &child);
        if (tag != DW_TAG_inlined_subroutine && tag != DW_TAG_enumeration_type)
            index_functions(module, &child);
    }
}

// The system's libraries are not the user's to change, and their debug info is large.
static bool wants_lines(const char *path)
{
    return !matches_any(path, "/lib/* /lib64/* /usr/lib/* /usr/lib64/* */site-packages/*");
}

static struct module *open_module(struct symbols *symbols, const char *path, bool is_executable)
{
    static const Dwfl_Callbacks callbacks = {
        .find_debuginfo = dwfl_standard_find_debuginfo,
        .section_address = dwfl_offline_section_address,
    };
    struct module *module = arena_allocate(&symbols->arena, 1, sizeof *module);
    module->units = (struct unit_reader){symbols->interner, &symbols->arena, is_executable};
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return module;
    module->units.built_unix_ns =
        (uint64_t)status.st_mtim.tv_sec * 1000000000 + (uint64_t)status.st_mtim.tv_nsec;
    module->session = dwfl_begin(&callbacks);
    module->elf = dwfl_report_elf(module->session, path, path, -1, 0, true);
    dwfl_report_end(module->session, NULL, NULL);
    if (module->elf && wants_lines(path))
        module->dwarf = dwfl_module_getdwarf(module->elf, &module->dwarf_bias);
    return module;
}

// The advisor follows calls into all of the user's files, not only those on a stack.
static void list_sources(struct symbols *symbols, const struct module *module, const char *path)
{
    if (module->dwarf && !map_get(&symbols->listed_modules, hash_string(path)))
        units_list(&module->units, module->dwarf);
    map_put(&symbols->listed_modules, hash_string(path), 1);
}

// It is closed again, as a process may load more libraries than this one may open files.
void symbols_list_sources(struct symbols *symbols, const char *module_path, bool is_executable)
{
    if (map_get(&symbols->listed_modules, hash_string(module_path)) || !wants_lines(module_path))
        return;
    struct module *module = open_module(symbols, module_path, is_executable);
    list_sources(symbols, module, module_path);
    close_module(module);
}

static struct module *module_at(struct symbols *symbols, const char *path, bool is_executable)
{
    uint32_t number = map_get(&symbols->module_numbers, hash_string(path));
    if (number != 0)
        return symbols->modules.items[number - 1];
    struct module *module = open_module(symbols, path, is_executable);
    module->name = intern_name(symbols->interner, path);
    if (module->dwarf)
        index_units(module);
    list_sources(symbols, module, path);
    array_push(&symbols->modules, module);
    map_put(&symbols->module_numbers, hash_string(path), (uint32_t)symbols->modules.count);
    return module;
}

static const char *string_attribute(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(entry, name, &attribute));
}

static Dwarf_Word number_attribute(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr(entry, name, &attribute), &number);
    return number;
}

static uint32_t function_name(struct symbols *symbols, Dwarf_Die *function)
{
    const char *name = string_attribute(function, DW_AT_linkage_name);
    if (!name)
        name = string_attribute(function, DW_AT_name);
    return intern_demangled(symbols->interner, name ? name : "");
}

struct lookup {
    struct symbols *symbols;
    struct module *module;
    Dwarf_Die unit;
    Dwarf_Addr address;
    struct frame frame; // with the place in the function that is reached next
    id_array *frames;
};

static void move_to_call_site(struct lookup *lookup, Dwarf_Die *inlined)
{
    Dwarf_Files *files;
    size_t count;
    Dwarf_Word index = number_attribute(inlined, DW_AT_call_file);
    bool has_file = dwarf_getsrcfiles(&lookup->unit, &files, &count) == 0 && index < count;
    const char *path = has_file ? dwarf_filesrc(files, index, NULL, NULL) : NULL;
    lookup->frame.file = unit_file(&lookup->module->units, &lookup->unit, path);
    lookup->frame.line = (uint32_t)number_attribute(inlined, DW_AT_call_line);
}

static void append_inlined_frames(struct lookup *lookup, Dwarf_Die *scope)
{
    Dwarf_Die child;
    for (int status = dwarf_child(scope, &child); status == 0; status = dwarf_siblingof(&child, &child)) {
        int tag = dwarf_tag(&child);
        if ((tag != DW_TAG_inlined_subroutine && tag != DW_TAG_lexical_block) ||
            dwarf_haspc(&child, lookup->address) != 1)
            continue;
        append_inlined_frames(lookup, &child);
        if (tag == DW_TAG_inlined_subroutine) {
            struct frame frame = lookup->frame;
            frame.function = function_name(lookup->symbols, &child);
            frame.flags |= FRAME_INLINED;
            array_push(lookup->frames, intern_frame(lookup->symbols->interner, frame));
            move_to_call_site(lookup, &child);
        }
        return;
    }
}

static void read_debug_info(struct lookup *lookup)
{
    struct module *module = lookup->module;
    uint32_t unit = range_map_get(&module->unit_ranges, lookup->address);
    if (unit == 0)
        return;
    lookup->unit = module->entries.items[unit - 1];
    if (!map_get(&module->indexed_units, unit))
        index_functions(module, &lookup->unit);
    map_put(&module->indexed_units, unit, 1);

    Dwarf_Line *line = dwarf_getsrc_die(&lookup->unit, lookup->address);
    int number = 0;
    if (line && dwarf_lineno(line, &number) == 0) {
        lookup->frame.file = unit_file(&module->units, &lookup->unit, dwarf_linesrc(line, NULL, NULL));
        lookup->frame.line = (uint32_t)number;
    }
    uint32_t function = range_map_get(&module->function_ranges, lookup->address);
    if (function != 0) {
        Dwarf_Die entry = module->entries.items[function - 1];
        append_inlined_frames(lookup, &entry);
        lookup->frame.function = function_name(lookup->symbols, &entry);
    }
}

static uint32_t symbol_name(struct symbols *symbols, struct module *module, uint64_t offset)
{
    if (!module->has_read_symbols)
        symbol_table_read(&module->symbol_table, module->elf);
    module->has_read_symbols = true;
    const char *name = symbol_table_find(&module->symbol_table, offset);
    return name ? intern_demangled(symbols->interner, name) : 0;
}

void symbols_resolve(struct symbols *symbols, const char *module_path, bool is_executable, uint64_t offset,
                     id_array *frames)
{
    struct module *module = module_at(symbols, module_path, is_executable);
    struct lookup lookup = {
        .symbols = symbols,
        .module = module,
        .address = offset - module->dwarf_bias,
        .frame = {.offset = offset, .module = module->name, .flags = is_executable ? FRAME_IN_EXECUTABLE : 0},
        .frames = frames,
    };
    if (module->dwarf)
        read_debug_info(&lookup);
    if (module->elf && lookup.frame.function == 0)
        lookup.frame.function = symbol_name(symbols, module, offset);
    array_push(frames, intern_frame(symbols->interner, lookup.frame));
}

bool symbols_note_per_thread_call(struct symbols *symbols, const char *module_path, bool is_executable,
                                  uint64_t offset)
{
    struct module *module = module_at(symbols, module_path, is_executable);
    uint32_t unit = range_map_get(&module->unit_ranges, offset - module->dwarf_bias);
    if (unit != 0)
        unit_note_per_thread_stream(&module->units, &module->entries.items[unit - 1]);
    return unit != 0;
}
