// Resolves addresses in executables and libraries to functions, files and lines, with libdw.
#pragma once

#include "module_identity.h"
#include "store/interner.h"

struct symbols;

// A module as a process had it.
struct module_file {
    const char *path;
    const struct module_identity *identity; // with NULL, any file at the path will do
    bool is_executable;
    bool is_tool; // only its symbols are read
};

typedef ARRAY(struct module_file) module_file_array;

struct module_address {
    struct module_file file;
    uint64_t offset; // from the module's load bias
};

struct symbols *symbols_create(struct interner *interner);
void symbols_free(struct symbols *symbols);

// Equal for the same build at the same path.
uint64_t module_file_key(const struct module_file *file);

// Adds a module's sources to the recording, as units.h describes. symbols_resolve does so too.
void symbols_list_sources(struct symbols *symbols, const struct module_file *file);

// Appends the frames at an address: inlined calls first, and last the function that holds them. Without
// symbols, or if the file is no longer the one that ran, that is one frame with just the module and the
// offset.
void symbols_resolve(struct symbols *symbols, const struct module_address *address, id_array *frames);

// Appends the frames of the tail calls that led from a call to its callee, innermost first. They are looked
// for in those of the process's modules whose sources were listed.
void symbols_resolve_tail_calls(struct symbols *symbols, const struct module_address *caller,
                                const struct module_address *callee, const module_file_array *modules,
                                id_array *frames);

// Gives FILE_PER_THREAD_STREAM to the unit that holds an address. False if no unit with debug info does.
bool symbols_note_per_thread_call(struct symbols *symbols, const struct module_address *address);

// Messages for the user about what could not be read. They may repeat.
const string_array *symbols_problems(const struct symbols *symbols);
