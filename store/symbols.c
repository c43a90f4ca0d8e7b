#include "store/symbols.h"

#include <dwarf.h>

#include "store/tail_calls.h"
#include "store/units.h"
#include "support/path.h"

struct module {
    struct debug_module debug; // first, so that a place's module leads here
    struct unit_reader units;
    const char *path;
};

struct symbols {
    struct interner *interner;
    struct arena arena;
    struct map module_numbers;
    ARRAY(struct module *) modules;
    struct map listed_modules; // those whose sources are in the recording
    struct map exports;        // of those, by the module and the function's name
    string_array problems;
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
    array_each (module, &symbols->modules)
        debug_module_close(&(*module)->debug);
    map_free(&symbols->listed_modules);
    map_free(&symbols->exports);
    array_free(&symbols->modules);
    map_free(&symbols->module_numbers);
    array_free(&symbols->problems);
    arena_free(&symbols->arena);
    free(symbols);
}

const string_array *symbols_problems(const struct symbols *symbols)
{
    return &symbols->problems;
}

uint64_t module_file_key(const struct module_file *file)
{
    uint64_t words[sizeof *file->identity / sizeof(uint64_t)] = {0};
    uint64_t key = hash_string(file->path);
    if (file->identity)
        memcpy(words, file->identity, sizeof words);
    for (size_t i = 0; i < COUNT_OF(words); i++)
        key = hash_pair(key, words[i]);
    return key;
}

// The system's libraries are not the user's to change, and their debug info is large.
static bool wants_lines(const struct module_file *file)
{
    return !file->is_tool &&
           !matches_any(file->path, "/lib/* /lib64/* /usr/lib/* /usr/lib64/* */site-packages/*");
}

// A library that a program compiles for itself is often removed again, which is no news.
static bool is_lost(const struct module *module)
{
    return module->debug.state == MODULE_REPLACED ||
           (module->debug.state == MODULE_MISSING && module->units.is_executable);
}

static void open_module(struct symbols *symbols, const struct module_file *file, struct module *module)
{
    debug_module_open(&module->debug, file->path, file->identity, wants_lines(file));
    module->units = (struct unit_reader){symbols->interner, &symbols->arena, file->is_executable,
                                         module->debug.built_unix_ns};
    module->path = arena_string(&symbols->arena, file->path);
    if (is_lost(module) && !file->is_tool)
        array_push(
            &symbols->problems,
            arena_format(&symbols->arena,
                         "%s was %s during the recording, so its functions and lines are not known, and "
                         "its code cannot be patched: record again, and leave it alone until that ends",
                         file->path,
                         module->debug.state == MODULE_REPLACED ? "built again or replaced"
                                                                : "removed or made unreadable"));
}

static void list_units(struct symbols *symbols, const struct module *module)
{
    if (!units_list(&module->units, module->debug.dwarf))
        array_push(
            &symbols->problems,
            arena_format(&symbols->arena,
                         "%s was built with -gsplit-dwarf, and .dwo files of it are missing, so stacks "
                         "lack inlined functions and fewer edits are safe: nvcc keeps those files only "
                         "with -c, so compile and link in two steps, or leave that flag out",
                         module->path));
}

static void note_exports(struct symbols *symbols, struct module *module, uint64_t key)
{
    const struct symbol_table *table = debug_module_symbols(&module->debug);
    array_each (symbol, &table->functions) {
        if (symbol->is_global)
            map_put(&symbols->exports, hash_pair(key, hash_string(symbol->name)), 1);
    }
}

// It is closed again, as a process may load more libraries than this one may open files.
void symbols_list_sources(struct symbols *symbols, const struct module_file *file)
{
    uint64_t key = module_file_key(file);
    if (map_get(&symbols->listed_modules, key) || !wants_lines(file))
        return;
    map_put(&symbols->listed_modules, key, 1);
    struct module module;
    open_module(symbols, file, &module);
    if (module.debug.dwarf)
        list_units(symbols, &module);
    if (module.debug.dwarf && !file->is_executable)
        note_exports(symbols, &module, key);
    debug_module_close(&module.debug);
}

static struct module *module_at(struct symbols *symbols, const struct module_file *file)
{
    uint64_t key = module_file_key(file);
    uint32_t number = map_get(&symbols->module_numbers, key);
    if (number != 0)
        return symbols->modules.items[number - 1];
    struct module *module = arena_allocate(&symbols->arena, 1, sizeof *module);
    open_module(symbols, file, module);
    array_push(&symbols->modules, module);
    map_put(&symbols->module_numbers, key, (uint32_t)symbols->modules.count);
    return module;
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
    const char *name = debug_function_symbol(function);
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
    Dwarf_Line *line = dwarf_getsrc_die(&lookup->unit, lookup->address);
    int number = 0;
    if (line && dwarf_lineno(line, &number) == 0) {
        lookup->frame.file = unit_file(&module->units, &lookup->unit, dwarf_linesrc(line, NULL, NULL));
        lookup->frame.line = (uint32_t)number;
    }
    Dwarf_Die function;
    if (debug_module_find_function(&module->debug, lookup->frame.offset, &function)) {
        append_inlined_frames(lookup, &function);
        lookup->frame.function = function_name(lookup->symbols, &function);
    }
}

static void append_frames(struct symbols *symbols, struct module *module, uint64_t offset, bool wants_line,
                          id_array *frames)
{
    struct lookup lookup = {
        .symbols = symbols,
        .module = module,
        .address = offset - module->debug.dwarf_bias,
        .frame.offset = offset,
        .frame.module = intern_name(symbols->interner, module->path),
        .frame.flags =
            (module->units.is_executable ? FRAME_IN_EXECUTABLE : 0) | (is_lost(module) ? FRAME_REPLACED : 0),
        .frames = frames,
    };
    if (wants_line && debug_module_find_unit(&module->debug, offset, &lookup.unit))
        read_debug_info(&lookup);
    const char *symbol =
        lookup.frame.function == 0 ? symbol_table_find(debug_module_symbols(&module->debug), offset) : NULL;
    if (symbol)
        lookup.frame.function = intern_demangled(symbols->interner, symbol);
    array_push(frames, intern_frame(symbols->interner, lookup.frame));
}

void symbols_resolve(struct symbols *symbols, const struct module_address *address, id_array *frames)
{
    symbols_list_sources(symbols, &address->file);
    append_frames(symbols, module_at(symbols, &address->file), address->offset, true, frames);
}

struct exporters {
    struct symbols *symbols;
    const module_file_array *modules;
};

// If several modules have it, the recording does not show which the loader chose.
static bool find_export(void *context, const char *name, struct code_place *place)
{
    const struct exporters *exporters = context;
    const struct module_file *only = NULL;
    uint64_t name_key = hash_string(name);
    array_each (file, exporters->modules) {
        if (!map_get(&exporters->symbols->exports, hash_pair(module_file_key(file), name_key)))
            continue;
        if (only)
            return false;
        only = file;
    }
    if (!only)
        return false;
    struct debug_module *module = &module_at(exporters->symbols, only)->debug;
    const struct function_symbol *symbol = symbol_table_find_name(debug_module_symbols(module), name);
    if (symbol)
        *place = (struct code_place){module, symbol->address};
    return symbol != NULL;
}

void symbols_resolve_tail_calls(struct symbols *symbols, const struct module_address *caller,
                                const struct module_address *callee, const module_file_array *modules,
                                id_array *frames)
{
    struct code_place from = {&module_at(symbols, &caller->file)->debug, caller->offset};
    if (!from.module->dwarf)
        return;
    struct code_place to = {&module_at(symbols, &callee->file)->debug, callee->offset};
    tail_call_array calls = {0};
    tail_calls_find(from, to, (struct export_finder){find_export, &(struct exporters){symbols, modules}},
                    &calls);
    for (size_t i = calls.count; i-- > 0;) {
        const struct tail_call *call = &calls.items[i];
        append_frames(symbols, (struct module *)call->place.module, call->place.offset, call->is_at_jump,
                      frames);
    }
    array_free(&calls);
}

bool symbols_note_per_thread_call(struct symbols *symbols, const struct module_address *address)
{
    struct module *module = module_at(symbols, &address->file);
    Dwarf_Die unit;
    bool has_unit = debug_module_find_unit(&module->debug, address->offset, &unit);
    if (has_unit)
        unit_note_per_thread_stream(&module->units, &unit);
    return has_unit;
}
