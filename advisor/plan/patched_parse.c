#include "advisor/plan/patched_parse.h"

#include <string.h>

#include "advisor/edit/apply.h"
#include "support/path.h"

#define IN_EDIT UINT32_MAX

struct comparison {
    struct arena *arena;
    edit_order edits;
    const struct accepted_edits *accepted;
    const char *problem;
};

// Where a byte of the original is in the patched text, or IN_EDIT.
static uint32_t patched_offset(const struct comparison *comparison, const struct source *source,
                               uint32_t offset)
{
    uint32_t moved = offset;
    array_each (entry, &comparison->edits) {
        const struct text_edit *edit = *entry;
        if (edit->source != source || edit->start > offset)
            continue;
        if (offset < edit->end)
            return IN_EDIT;
        moved += (uint32_t)strlen(edit->replacement) - (edit->end - edit->start);
    }
    return moved;
}

// The edit that wrote a byte of the patched text, or NULL.
static const struct text_edit *writer_of(const struct comparison *comparison, const struct source *source,
                                         uint32_t offset)
{
    uint32_t shift = 0;
    array_each (entry, &comparison->edits) {
        const struct text_edit *edit = *entry;
        uint32_t length = (uint32_t)strlen(edit->replacement);
        if (edit->source != source)
            continue;
        if (edit->start + shift <= offset && offset < edit->start + shift + length)
            return edit;
        shift += length - (edit->end - edit->start);
    }
    return NULL;
}

// A declaration that is moved is known by its name alone. The names that Clang makes up for a range-for end
// in its depth, which an edit may change.
static uint64_t meaning_of(const struct binding *binding, uint32_t declared_at)
{
    bool is_made_up = matches_any(binding->name, "__range[0-9]* __begin[0-9]* __end[0-9]*");
    return hash_pair(is_made_up ? (uint64_t)binding->name[2] : hash_string(binding->name),
                     binding->declared_in ? hash_pair((uintptr_t)binding->declared_in, declared_at) : 0);
}

static uint64_t original_meaning(const struct comparison *comparison, const struct binding *binding)
{
    return meaning_of(binding, patched_offset(comparison, binding->declared_in, binding->declared_at));
}

static uint64_t patched_meaning(const struct comparison *comparison, const struct binding *binding)
{
    return meaning_of(binding, writer_of(comparison, binding->declared_in, binding->declared_at)
                                   ? IN_EDIT
                                   : binding->declared_at);
}

static bool is_within(const struct node *node, const struct binding *binding)
{
    return node->function->source == binding->source && node->start <= binding->offset &&
           binding->offset < node->end;
}

// The edit that takes a byte of the original away, or NULL.
static const struct text_edit *remover_of(const struct comparison *comparison, const struct source *source,
                                          uint32_t offset)
{
    array_each (entry, &comparison->edits) {
        if ((*entry)->source == source && (*entry)->start <= offset && offset < (*entry)->end)
            return *entry;
    }
    return NULL;
}

static bool moves_name_in(const struct comparison *comparison, const binding_array *bindings,
                          uint32_t proposal, const struct function *function, const char *name)
{
    array_each (binding, bindings) {
        const struct text_edit *remover =
            is_within(function->body, binding) && same_string(binding->name, name)
                ? remover_of(comparison, binding->source, binding->offset)
                : NULL;
        if (remover && remover->proposal == proposal)
            return true;
    }
    return false;
}

static void object(struct comparison *comparison, const struct binding *binding)
{
    if (!comparison->problem)
        comparison->problem =
            arena_format(comparison->arena, "after the edit, `%s` would stand for something else in %s",
                         binding->name, path_name(binding->source->path));
}

// What a macro's body names is found at the macro's uses, which stay as they are.
static bool is_renamed_in_macro(const struct comparison *comparison, const struct binding *binding)
{
    array_each (entry, &comparison->edits) {
        const struct text_edit *edit = *entry;
        if (!binding->declared_in &&
            same_string(source_slice(comparison->arena, edit->source, edit->start, edit->end), binding->name))
            return true;
    }
    return false;
}

static void compare_unchanged_text(struct comparison *comparison, const binding_array *before,
                                   const binding_array *after)
{
    struct map found = {0};
    array_each (binding, after) {
        uint64_t place = hash_pair((uintptr_t)binding->source, binding->offset);
        const struct text_edit *writer = writer_of(comparison, binding->declared_in, binding->declared_at);
        map_put(&found, hash_pair(place, patched_meaning(comparison, binding)), 1);
        if (writer && writer->includes_header) // an added class takes the place of a library's
            map_put(&found, hash_pair(place, meaning_of(&(struct binding){.name = binding->name}, 0)), 1);
    }
    array_each (binding, before) {
        uint32_t offset = patched_offset(comparison, binding->source, binding->offset);
        uint64_t key =
            hash_pair(hash_pair((uintptr_t)binding->source, offset), original_meaning(comparison, binding));
        bool is_librarys_operator =
            !binding->declared_in && starts_with(binding->name, "operator"); // a pointer has its own
        if (offset != IN_EDIT && binding->is_variable_or_function && !is_librarys_operator &&
            !map_get(&found, key) && !is_renamed_in_macro(comparison, binding))
            object(comparison, binding);
    }
    map_free(&found);
}

static uint64_t key_of_use(const struct binding *binding, uint32_t offset)
{
    return hash_pair(hash_pair((uintptr_t)binding->source, offset), hash_string(binding->name));
}

// A type or a macro may change on purpose, but not into a variable that an edit has moved.
static void compare_types(struct comparison *comparison, const binding_array *before,
                          const binding_array *after)
{
    struct map moved = {0};
    array_each (binding, after) {
        if (binding->is_variable_or_function &&
            writer_of(comparison, binding->declared_in, binding->declared_at))
            map_put(&moved, key_of_use(binding, binding->offset), 1);
    }
    array_each (binding, before) {
        if (!binding->is_variable_or_function &&
            map_get(&moved,
                    key_of_use(binding, patched_offset(comparison, binding->source, binding->offset))))
            object(comparison, binding);
    }
    map_free(&moved);
}

// The names in the text that new text is made from. Each key has the proposal in it.
struct old_names {
    struct map uses; // by name
    struct map meanings;
    struct map declarations; // by name: where that of its last use in replaced text is, plus 1
};

enum name_use {
    NAME_IS_USED = 1,
    NAME_IS_AMBIGUOUS, // new text does not show which of its declarations it means
};

static uint64_t key_of_name(uint32_t proposal, const struct binding *binding)
{
    return hash_pair(proposal, hash_string(binding->name));
}

// What a member, an operator or a qualified name stands for follows from what is beside it.
static bool is_found_by_scope(const struct binding *binding)
{
    const char *text = binding->source->contents.items;
    const char *before = text + (binding->offset >= 2 ? binding->offset - 2 : 0);
    return before[1] != '.' && !starts_with(before, "->") && !starts_with(before, "::") &&
           !matches_any(binding->name, "operator[!a-zA-Z0-9_]*");
}

static void note_name(const struct comparison *comparison, struct old_names *names, uint32_t proposal,
                      const struct binding *binding)
{
    map_put(&names->meanings, hash_pair(proposal, original_meaning(comparison, binding)), 1);
    if (is_found_by_scope(binding) && !map_get(&names->uses, key_of_name(proposal, binding)))
        map_put(&names->uses, key_of_name(proposal, binding), NAME_IS_USED);
}

static void note_replaced_name(const struct comparison *comparison, struct old_names *names,
                               const struct binding *binding)
{
    const struct text_edit *remover = remover_of(comparison, binding->source, binding->offset);
    if (!remover)
        return;
    note_name(comparison, names, remover->proposal, binding);
    if (!is_found_by_scope(binding) ||
        remover == remover_of(comparison, binding->declared_in, binding->declared_at))
        return;
    uint64_t key = key_of_name(remover->proposal, binding);
    uint32_t known = map_get(&names->declarations, key);
    map_put(&names->declarations, key, binding->declared_at + 1);
    if (known != 0 && known != binding->declared_at + 1)
        map_put(&names->uses, key, NAME_IS_AMBIGUOUS);
}

// A name that the function's moved text has too must keep the meaning that it had there.
static void note_quoted_name(const struct comparison *comparison, struct old_names *names,
                             const binding_array *bindings, const struct binding *binding)
{
    const struct accepted_edits *accepted = comparison->accepted;
    for (size_t i = 0; i < accepted->quoted.count; i++) {
        const struct node *node = accepted->quoted.items[i];
        uint32_t proposal = accepted->quoted_by.items[i];
        if (is_within(node, binding) &&
            !moves_name_in(comparison, bindings, proposal, node->function, binding->name))
            note_name(comparison, names, proposal, binding);
    }
}

// Only the added header and a kernel's copy may name a variable or a function of the program's on their own.
static bool needs_origin(const struct comparison *comparison, const struct text_edit *writer,
                         const struct binding *binding)
{
    return binding->is_variable_or_function && !writer->includes_header && !writer->is_from_other_scope &&
           !writer_of(comparison, binding->declared_in, binding->declared_at);
}

// What one piece of new text declares and uses by itself is its own affair.
static void compare_new_text(struct comparison *comparison, const binding_array *before,
                             const binding_array *after)
{
    struct old_names names = {0};
    array_each (binding, before) {
        note_replaced_name(comparison, &names, binding);
        note_quoted_name(comparison, &names, before, binding);
    }
    array_each (binding, after) {
        const struct text_edit *writer = writer_of(comparison, binding->source, binding->offset);
        if (!writer || !(binding->declared_in || writer->is_from_other_scope) ||
            writer == writer_of(comparison, binding->declared_in, binding->declared_at))
            continue;
        uint32_t use = map_get(&names.uses, key_of_name(writer->proposal, binding));
        bool is_known =
            map_get(&names.meanings, hash_pair(writer->proposal, patched_meaning(comparison, binding)));
        if (use == NAME_IS_AMBIGUOUS ||
            (!is_known && (use == NAME_IS_USED || needs_origin(comparison, writer, binding))))
            object(comparison, binding);
    }
    map_free(&names.uses);
    map_free(&names.meanings);
    map_free(&names.declarations);
}

static const char *find_new_error(const string_array *before, const string_array *after)
{
    array_each (error, after) {
        int excess = 0;
        array_each (other, after)
            excess += same_string(*error, *other);
        array_each (other, before)
            excess -= same_string(*error, *other);
        if (excess > 0)
            return *error;
    }
    return NULL;
}

static void compare_unit(struct parse *parse, void *context)
{
    struct comparison *comparison = context;
    if (!parse->tokens.parsed) {
        comparison->problem = "libclang cannot read the patched text";
        return;
    }
    struct arena scratch = {0};
    string_array errors = parse_all_errors(parse, &scratch);
    binding_array bindings = parse_bindings(parse, &scratch);
    const char *error = find_new_error(&parse->unit->errors, &errors);
    if (error && !comparison->problem)
        comparison->problem = arena_format(comparison->arena, "the edit would not compile: %s", error);
    compare_unchanged_text(comparison, &parse->unit->bindings, &bindings);
    compare_types(comparison, &parse->unit->bindings, &bindings);
    compare_new_text(comparison, &parse->unit->bindings, &bindings);
    array_free(&errors);
    array_free(&bindings);
    arena_free(&scratch);
}

static bool includes_any(const struct unit *unit, const edited_source_list *edited)
{
    array_each (source, &unit->included) {
        array_each (other, edited) {
            if (*source == *other)
                return true;
        }
    }
    return false;
}

const char *check_patched_parse(struct arena *arena, struct sources *sources, const unit_array *units,
                                const text_edit_list *edits, const struct accepted_edits *accepted)
{
    struct comparison comparison = {arena, edits_in_order(edits), accepted};
    edited_source_list edited = edited_sources(edits);
    replaced_files files = {0};
    unit_array affected = {0};
    array_each (source, &edited) {
        struct text patched = {0};
        apply_edits(&patched, *source, edits);
        array_push(&files, (struct CXUnsavedFile){(*source)->path, patched.items, patched.count});
    }
    array_each (unit, units) {
        if (includes_any(unit, &edited))
            array_push(&affected, *unit);
    }
    parse_each(affected.items, affected.count, sources, &files, compare_unit, &comparison);
    array_each (file, &files)
        free((char *)file->Contents);
    array_free(&files);
    array_free(&affected);
    array_free(&edited);
    array_free(&comparison.edits);
    return comparison.problem;
}
