#include "store/symbols.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <string.h>
#include <sys/stat.h>

#include "store/symbol_table.h"
#include "support/path.h"
#include "support/range_map.h"

enum {
    MAX_LISTED_UNITS = 4096
};

struct module {
    Dwfl *session;
    Dwfl_Module *elf; // NULL if the file cannot be read
    Dwarf *dwarf;
    Dwarf_Addr dwarf_bias;
    uint32_t name;
    bool is_executable;
    bool sources_listed;
    bool has_read_symbols;
    struct symbol_table symbol_table;
    uint64_t built_unix_ns;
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
};

struct symbols *symbols_create(struct interner *interner)
{
    struct symbols *symbols = allocate(1, sizeof *symbols);
    symbols->interner = interner;
    unsetenv("DEBUGINFOD_URLS"); // or libdw asks a server about every library of the system
    return symbols;
}

void symbols_free(struct symbols *symbols)
{
    array_each (module, &symbols->modules) {
        symbol_table_free(&(*module)->symbol_table);
        dwfl_end((*module)->session);
        range_map_free(&(*module)->unit_ranges);
        range_map_free(&(*module)->function_ranges);
        array_free(&(*module)->entries);
        map_free(&(*module)->indexed_units);
    }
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
    module->name = intern_name(symbols->interner, path);
    module->is_executable = is_executable;
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return module;
    module->built_unix_ns = (uint64_t)status.st_mtim.tv_sec * 1000000000 + (uint64_t)status.st_mtim.tv_nsec;
    module->session = dwfl_begin(&callbacks);
    module->elf = dwfl_report_elf(module->session, path, path, -1, 0, true);
    dwfl_report_end(module->session, NULL, NULL);
    if (module->elf && wants_lines(path))
        module->dwarf = dwfl_module_getdwarf(module->elf, &module->dwarf_bias);
    if (module->dwarf)
        index_units(module);
    return module;
}

static struct module *module_at(struct symbols *symbols, const char *path, bool is_executable)
{
    uint32_t number = map_get(&symbols->module_numbers, hash_string(path));
    if (number != 0)
        return symbols->modules.items[number - 1];
    struct module *module = open_module(symbols, path, is_executable);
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

static uint32_t file_in_unit(struct symbols *symbols, const struct module *module, Dwarf_Die *unit,
                             const char *path)
{
    const char *folder = string_attribute(unit, DW_AT_comp_dir);
    if (!path)
        return 0;
    if (path[0] != '/' && folder)
        path = arena_format(&symbols->arena, "%s/%s", folder, path);
    return intern_file(symbols->interner, path, module->is_executable, module->built_unix_ns);
}

// nvcc compiles a temporary file, tmpxft_…-N_STEM.cudafe1.cpp, which it names after the source.
static bool is_units_own_file(const char *unit_name, const char *path)
{
    const char *name = path_name(path);
    const char *dot = strrchr(name, '.');
    const char *stem_end = strstr(path_name(unit_name), ".cudafe1.");
    if (!stem_end)
        return same_string(path_name(unit_name), name);
    if (!dot || !matches_any(dot, ".cu .cpp .cc .cxx .c") || stem_end - unit_name < dot - name)
        return false;
    const char *stem = stem_end - (dot - name);
    const char *prefix = path_name(unit_name);
    const char *dash = starts_with(prefix, "tmpxft_") ? strchr(prefix, '-') : NULL;
    const char *prefix_end = dash ? strchr(dash, '_') : NULL;
    return stem == (prefix_end ? prefix_end + 1 : prefix) && strncmp(stem, name, (size_t)(dot - name)) == 0;
}

static void list_unit_sources(struct symbols *symbols, const struct module *module, Dwarf_Die *unit)
{
    Dwarf_Files *files;
    size_t count;
    const char *unit_name = dwarf_diename(unit);
    if (!unit_name || dwarf_getsrcfiles(unit, &files, &count) != 0)
        return;
    for (size_t i = 0; i < count; i++) {
        const char *path = dwarf_filesrc(files, i, NULL, NULL);
        if (!path || matches_any(path, "/usr/include/* /usr/lib/* ??? *tmpxft_* *<built-in>"))
            continue;
        uint32_t id = file_in_unit(symbols, module, unit, path);
        struct source_file *file = &symbols->interner->recording->files.items[id];
        if (file->flags & FILE_IS_USERS && is_units_own_file(unit_name, path))
            file->flags |= FILE_IS_UNIT;
    }
}

// The advisor follows calls into all of the user's files, not only those on a stack.
static void list_sources(struct symbols *symbols, struct module *module)
{
    Dwarf_CU *unit = NULL;
    Dwarf_Die entry;
    module->sources_listed = true;
    for (int i = 0;
         i < MAX_LISTED_UNITS && dwarf_get_units(module->dwarf, unit, &unit, NULL, NULL, &entry, NULL) == 0;
         i++)
        list_unit_sources(symbols, module, &entry);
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
    lookup->frame.file = file_in_unit(lookup->symbols, lookup->module, &lookup->unit, path);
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
    if (!module->sources_listed)
        list_sources(lookup->symbols, module);
    if (!map_get(&module->indexed_units, unit))
        index_functions(module, &lookup->unit);
    map_put(&module->indexed_units, unit, 1);

    Dwarf_Line *line = dwarf_getsrc_die(&lookup->unit, lookup->address);
    int number = 0;
    if (line && dwarf_lineno(line, &number) == 0) {
        lookup->frame.file =
            file_in_unit(lookup->symbols, module, &lookup->unit, dwarf_linesrc(line, NULL, NULL));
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
