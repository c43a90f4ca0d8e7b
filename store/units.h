// Reads from a module's debug info what it was built from: its units, the user's headers, the lines that have
// code, and which units use per-thread default streams.
#pragma once

#include <elfutils/libdw.h>

#include "store/interner.h"

// One for each module.
struct unit_reader {
    struct interner *interner;
    struct arena *arena; // for paths
    bool is_executable;
    uint64_t built_unix_ns;
};

// Adds the files of all units to the recording, with their flags, and pushes their lines to its `line_runs`.
// The caller tidies those. A library's unit whose source is not on this machine is left out. Returns false if
// it gave any file FILE_LACKS_DWO.
bool units_list(const struct unit_reader *reader, Dwarf *dwarf);

// The recording's file for a path that a unit names, or 0 for NULL.
uint32_t unit_file(const struct unit_reader *reader, Dwarf_Die *unit, const char *path);

// Gives the unit's source FILE_PER_THREAD_STREAM.
void unit_note_per_thread_stream(const struct unit_reader *reader, Dwarf_Die *entry);
