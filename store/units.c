#include "store/units.h"

#include <dwarf.h>

#include "store/unit_names.h"
#include "support/path.h"

struct unit {
    const struct unit_reader *reader;
    Dwarf_Die *entry;
    Dwarf_Die contents; // the same, or with -gsplit-dwarf the entry in the .dwo file
    const char *name;   // "<artificial>" for code that was generated at link time. May be NULL
    id_array files;     // by their index in the line table; 0 for one that is not the user's
    bool lacks_dwo;
};

static const char *full_path(const struct unit_reader *reader, Dwarf_Die *unit, const char *path)
{
    Dwarf_Attribute attribute;
    const char *folder = dwarf_formstring(dwarf_attr_integrate(unit, DW_AT_comp_dir, &attribute));
    return path[0] != '/' && folder ? arena_format(reader->arena, "%s/%s", folder, path) : path;
}

uint32_t unit_file(const struct unit_reader *reader, Dwarf_Die *unit, const char *path)
{
    if (!path)
        return 0;
    return intern_file(reader->interner, full_path(reader, unit, path), reader->is_executable,
                       reader->built_unix_ns);
}

static struct source_file *file_at(const struct unit *unit, uint32_t file)
{
    return &unit->reader->interner->recording->files.items[file];
}

static uint32_t users_file(const struct unit *unit, const char *path)
{
    if (!path || matches_any(path, "/usr/include/* /usr/lib/* [?][?][?] *tmpxft_* *<*>"))
        return 0;
    uint32_t file = unit_file(unit->reader, unit->entry, path);
    return file_at(unit, file)->flags & FILE_IS_USERS ? file : 0;
}

// Without its .dwo file, a split unit has its name only as the first file of its line table.
static struct unit open_unit(const struct unit_reader *reader, Dwarf_Die *entry)
{
    struct unit unit = {reader, entry, *entry};
    uint8_t type = 0;
    Dwarf_Die split;
    Dwarf_Files *files;
    if (dwarf_cu_info(entry->cu, NULL, &type, NULL, &split, NULL, NULL, NULL) == 0 &&
        type == DW_UT_skeleton && split.cu)
        unit.contents = split;
    else
        unit.lacks_dwo = type == DW_UT_skeleton;
    unit.name = dwarf_diename(&unit.contents);
    if (!unit.name && type == DW_UT_skeleton && dwarf_getsrcfiles(entry, &files, NULL) == 0)
        unit.name = dwarf_filesrc(files, 0, NULL, NULL);
    return unit;
}

static void read_files(struct unit *unit)
{
    Dwarf_Files *files;
    size_t count;
    if (dwarf_getsrcfiles(unit->entry, &files, &count) != 0)
        return;
    for (size_t i = 0; i < count; i++)
        array_push(&unit->files, users_file(unit, dwarf_filesrc(files, i, NULL, NULL)));
}

// The name that the unit knew it by: the recording's path has its symbolic links resolved.
static enum resemblance resemblance_at(const struct unit *unit, size_t index)
{
    Dwarf_Files *files;
    if (unit->files.items[index] == 0 || dwarf_getsrcfiles(unit->entry, &files, NULL) != 0)
        return RESEMBLES_NOT;
    return unit_name_resemblance(unit->name, dwarf_filesrc(files, index, NULL, NULL));
}

// If several files fit as well, each counts: a unit too many costs a parse, and one too few hides code.
static void flag_nvccs_source(const struct unit *unit, uint32_t flags)
{
    enum resemblance best = RESEMBLES_BY_SUFFIX;
    for (size_t i = 0; i < unit->files.count; i++)
        best = GREATER(best, resemblance_at(unit, i));
    for (size_t i = 0; i < unit->files.count; i++) {
        if (resemblance_at(unit, i) == best)
            file_at(unit, unit->files.items[i])->flags |= flags;
    }
}

static void flag_source(const struct unit *unit, uint32_t flags)
{
    if (unit_name_is_nvccs(unit->name)) {
        flag_nvccs_source(unit, flags);
        return;
    }
    uint32_t file = users_file(unit, unit->name);
    if (file != 0)
        file_at(unit, file)->flags |= flags;
}

// GCC 11 and later declare every function that a unit calls. Other compilers do so only when they optimize.
static bool declares_per_thread_function(struct unit *unit)
{
    Dwarf_Die child;
    for (int status = dwarf_child(&unit->contents, &child); status == 0;
         status = dwarf_siblingof(&child, &child)) {
        if (dwarf_tag(&child) != DW_TAG_subprogram || !dwarf_hasattr(&child, DW_AT_declaration))
            continue;
        const char *name = dwarf_diename(&child);
        if (name && function_uses_per_thread_stream(name))
            return true;
    }
    return false;
}

// Its file is 0 if it is not the user's. The row that ends a sequence stands for no instruction.
static struct line_run run_of_row(const struct unit *unit, Dwarf_Line *row)
{
    Dwarf_Files *files;
    size_t index;
    int line;
    bool is_end;
    if (dwarf_line_file(row, &files, &index) != 0 || index >= unit->files.count ||
        dwarf_lineno(row, &line) != 0 || line <= 0 || dwarf_lineendsequence(row, &is_end) != 0 || is_end)
        return (struct line_run){0};
    return (struct line_run){unit->files.items[index], (uint32_t)line, (uint32_t)line};
}

// A header's lines recur in every unit that includes it, so each is pushed only once.
static void add_line(const struct unit *unit, struct line_run run, struct map *known_lines)
{
    uint64_t key = (uint64_t)run.file << 32 | run.first_line;
    if (run.file == 0 || map_get(known_lines, key) != 0)
        return;
    map_put(known_lines, key, 1);
    array_push(&unit->reader->interner->recording->line_runs, run);
}

static struct line_run run_of_inlined_call(const struct unit *unit, Dwarf_Die *call)
{
    Dwarf_Attribute attribute;
    Dwarf_Word index;
    Dwarf_Word line;
    if (dwarf_formudata(dwarf_attr(call, DW_AT_call_file, &attribute), &index) != 0 ||
        dwarf_formudata(dwarf_attr(call, DW_AT_call_line, &attribute), &line) != 0 ||
        index >= unit->files.count)
        return (struct line_run){0};
    return (struct line_run){unit->files.items[index], (uint32_t)line, (uint32_t)line};
}

// A line that only calls a function that was inlined may have no row in the line table.
static void read_inlined_calls(const struct unit *unit, Dwarf_Die *scope, struct map *known_lines)
{
    Dwarf_Die child;
    for (int status = dwarf_child(scope, &child); status == 0; status = dwarf_siblingof(&child, &child)) {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_inlined_subroutine)
            add_line(unit, run_of_inlined_call(unit, &child), known_lines);
        if (tag != DW_TAG_enumeration_type && tag != DW_TAG_call_site)
            read_inlined_calls(unit, &child, known_lines);
    }
}

// Some lines have their only trace in the .dwo file, so one unit without it spoils a header's for all.
static void note_lines(struct source_file *file, bool lacks_dwo)
{
    file->flags |= lacks_dwo ? FILE_LACKS_DWO : FILE_HAS_LINES;
    if (file->flags & FILE_LACKS_DWO)
        file->flags &= ~(uint32_t)FILE_HAS_LINES;
}

static void read_lines(struct unit *unit, struct map *known_lines)
{
    Dwarf_Lines *rows;
    size_t count;
    if (dwarf_getsrclines(unit->entry, &rows, &count) != 0)
        return;
    array_each (file, &unit->files) {
        if (*file != 0)
            note_lines(file_at(unit, *file), unit->lacks_dwo);
    }
    for (size_t i = 0; i < count; i++)
        add_line(unit, run_of_row(unit, dwarf_onesrcline(rows, i)), known_lines);
    read_inlined_calls(unit, &unit->contents, known_lines);
}

// This is known without the line table, which is most of what it costs to read a unit.
static bool was_built_elsewhere(const struct unit *unit)
{
    if (unit->reader->is_executable || unit->name[0] == '<' || unit_name_is_nvccs(unit->name))
        return false;
    return !path_is_file(full_path(unit->reader, unit->entry, unit->name));
}

// Returns whether all could be read that concerns the user's files.
static bool list_unit(struct unit *unit, struct map *known_lines)
{
    uint32_t flags = FILE_IS_UNIT;
    if (!unit->reader->is_executable)
        flags |= FILE_IN_LIBRARY;
    if (declares_per_thread_function(unit))
        flags |= FILE_PER_THREAD_STREAM;
    read_files(unit);
    flag_source(unit, flags);
    read_lines(unit, known_lines);
    array_each (file, &unit->files) {
        if (*file != 0 && unit->lacks_dwo)
            return false;
    }
    return true;
}

bool units_list(const struct unit_reader *reader, Dwarf *dwarf)
{
    bool is_complete = true;
    struct map known_lines = {0};
    Dwarf_CU *next = NULL;
    Dwarf_Die entry;
    uint8_t type;
    while (dwarf_get_units(dwarf, next, &next, NULL, &type, &entry, NULL) == 0) {
        if (type != DW_UT_compile && type != DW_UT_skeleton)
            continue;
        struct unit unit = open_unit(reader, &entry);
        if (unit.name && !was_built_elsewhere(&unit))
            is_complete &= list_unit(&unit, &known_lines);
        array_free(&unit.files);
    }
    map_free(&known_lines);
    return is_complete;
}

void unit_note_per_thread_stream(const struct unit_reader *reader, Dwarf_Die *entry)
{
    struct unit unit = open_unit(reader, entry);
    if (!unit.name || was_built_elsewhere(&unit))
        return;
    read_files(&unit);
    flag_source(&unit, FILE_PER_THREAD_STREAM);
    array_free(&unit.files);
}
