// Resolves addresses in executables and libraries to functions, files and lines, with libdw.
#pragma once

#include "store/interner.h"

struct symbols;

struct symbols *symbols_create(struct interner *interner);
void symbols_free(struct symbols *symbols);

// Appends the frames at an address, which is relative to the module's load bias: inlined calls first, and
// last the function that holds them. Without symbols, that is one frame with just the module and the offset.
void symbols_resolve(struct symbols *symbols, const char *module_path, bool is_executable, uint64_t offset,
                     id_array *frames);

// Adds a module's sources to the recording, as units.h describes. symbols_resolve does so too.
void symbols_list_sources(struct symbols *symbols, const char *module_path, bool is_executable);

// Gives FILE_PER_THREAD_STREAM to the unit that holds an address. False if no unit with debug info does.
bool symbols_note_per_thread_call(struct symbols *symbols, const char *module_path, bool is_executable,
                                  uint64_t offset);
