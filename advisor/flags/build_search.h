// Finds out how each source of a recording was compiled, from the compile_commands.json files around it.
#pragma once

#include "advisor/flags/build_flags.h"
#include "store/recording.h"

// A zeroed one knows nothing.
struct build {
    struct arena arena;
    ARRAY(struct build_flags *) by_recorded_file; // NULL where no command was found
    string_array warnings;
};

// `named` is a file or its folder, or NULL to search. Only a named one that is bad makes it fail; one that
// was found gives a warning. Free the build in either case.
bool build_find(struct build *build, const char *named, const struct recording *recording,
                const char *recording_path, struct error *error);
void build_free(struct build *build);

// NULL if the file's command is not known.
const struct build_flags *build_flags_of(const struct build *build, uint32_t recorded_file);
