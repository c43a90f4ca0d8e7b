// The stacks of one process's spool, resolved when an event first needs them.
#pragma once

#include "spool_format.h"
#include "store/module_history.h"
#include "store/symbols.h"

struct stack_importer {
    struct interner *interner;
    struct symbols *symbols;
    const char *executable;
    struct module_history modules;
    module_file_array files; // each once
    ARRAY(const struct spool_header *) definitions;
    struct map definition_numbers; // of stacks and script frames, by key
    struct map resolved_stacks;
    struct map resolved_addresses; // to positions in `address_frames`, counted from 1
    id_array address_frames;       // for each address, a count and then the frames
};

// Takes note of a module, a stack or a script frame. The record must outlive the importer. All
// must come before the first stack is resolved.
void stack_importer_define(struct stack_importer *importer, const struct spool_header *record);

uint32_t stack_importer_resolve(struct stack_importer *importer, uint64_t key);

// Whether a resolved stack passes through MPI or another library that lets hardware read GPU memory directly.
bool stack_importer_is_in_network_library(struct stack_importer *importer, uint64_t key);

// Gives FILE_PER_THREAD_STREAM to the unit that made the call with this stack, if that has debug info.
void stack_importer_note_per_thread_call(struct stack_importer *importer, uint64_t key);

// Adds the sources of the modules that the process loaded, whether or not they are on a stack. This comes
// before the first stack is resolved.
void stack_importer_list_sources(struct stack_importer *importer);

void stack_importer_free(struct stack_importer *importer);
