// Runs libclang over translation units, several at a time.
#pragma once

#include "advisor/parse/shown_files.h"
#include "advisor/parse/tokens.h"

// A name in the user's text, and the declaration that it stands for.
struct binding {
    const struct source *source;
    uint32_t offset;
    const char *name;
    const struct source *declared_in; // NULL outside the user's files
    uint32_t declared_at;
    bool is_variable_or_function; // and no type or macro, which an edit may change on purpose
};

typedef ARRAY(struct binding) binding_array;

struct unit {
    struct source *source;
    string_array flags;
    bool knows_flags;     // from the command that compiled it
    string_array guesses; // the macros that its flags define, though the build may not have
    // What its parse gave, to compare that of the patched text with.
    source_array included; // the user's files, itself among them
    binding_array bindings;
    string_array errors;
};

typedef ARRAY(struct unit) unit_array;

// One parse of a unit.
struct parse {
    struct unit *unit;
    struct sources *sources;
    CXIndex index;
    struct tokens tokens; // its `parsed` is NULL if libclang gave up
    struct map source_numbers;
    source_array known_sources;
    replaced_files files;
};

// `replaced` may be NULL.
void parse_begin(struct parse *parse, struct unit *unit, struct sources *sources,
                 const replaced_files *replaced);
void parse_end(struct parse *parse);

// Calls `take` for each unit in order, on this thread, while the next ones are being parsed.
void parse_each(struct unit *units, size_t count, struct sources *sources, const replaced_files *replaced,
                void (*take)(struct parse *parse, void *context), void *context);

// The same for the files as they are. `prepare` may add to a unit's flags just before its parse begins.
void parse_each_prepared(unit_array *units, struct sources *sources,
                         void (*prepare)(struct unit *unit, void *context),
                         void (*take)(struct parse *parse, void *context), void *context);

// NULL if the place is in no file that can be read.
struct source *parse_source_of(struct parse *parse, CXFile file);
struct source *parse_source_at(struct parse *parse, CXSourceLocation location, uint32_t *offset);

// The names are the arena's.
binding_array parse_bindings(struct parse *parse, struct arena *arena);

// The messages of the errors that can have cost the user's code a statement, without their places.
string_array parse_errors(const struct parse *parse, struct arena *arena);
// Also those in system headers, where the header that a patch adds may clash with the program's.
string_array parse_all_errors(const struct parse *parse, struct arena *arena);

bool unit_has_flag(const struct unit *unit, const char *flag);
bool unit_guesses(const struct unit *unit, const char *macro);
void unit_free(struct unit *unit);
