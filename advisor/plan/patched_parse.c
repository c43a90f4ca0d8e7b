#include "advisor/plan/patched_parse.h"

#include <string.h>

#include "advisor/edit/apply.h"
#include "support/path.h"

#define IN_EDIT UINT32_MAX

struct comparison {
    struct arena *arena;
    edit_order edits;
    const node_array *quoted;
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

static bool is_replaced(const struct comparison *comparison, const struct binding *binding)
{
    return patched_offset(comparison, binding->source, binding->offset) == IN_EDIT;
}

static bool moves_name_in(const struct comparison *comparison, const binding_array *bindings,
                          const struct function *function, const char *name)
{
    array_each (binding, bindings) {
        if (is_within(function->body, binding) && same_string(binding->name, name) &&
            is_replaced(comparison, binding))
            return true;
    }
    return false;
}

// A name that the function's moved text has too must keep the meaning that it had there.
static bool may_be_repeated(const struct comparison *comparison, const binding_array *bindings,
                            const struct binding *binding)
{
    array_each (node, comparison->quoted) {
        if (is_within(*node, binding))
            return !moves_name_in(comparison, bindings, (*node)->function, binding->name);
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

// What one piece of new text declares and uses by itself is its own affair.
static void compare_new_text(struct comparison *comparison, const binding_array *before,
                             const binding_array *after)
{
    struct map known = {0};
    array_each (binding, before) {
        bool is_moved = is_replaced(comparison, binding);
        if (is_moved && binding->declared_in)
            map_put(&known, hash_string(binding->name), 1);
        if (is_moved || may_be_repeated(comparison, before, binding))
            map_put(&known, original_meaning(comparison, binding), 1);
    }
    array_each (binding, after) {
        const struct text_edit *writer = writer_of(comparison, binding->source, binding->offset);
        if (writer && (binding->declared_in || writer->is_from_other_scope) &&
            writer != writer_of(comparison, binding->declared_in, binding->declared_at) &&
            map_get(&known, hash_string(binding->name)) &&
            !map_get(&known, patched_meaning(comparison, binding)))
            object(comparison, binding);
    }
    map_free(&known);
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
                                const text_edit_list *edits, const node_array *quoted)
{
    struct comparison comparison = {arena, edits_in_order(edits), quoted};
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
