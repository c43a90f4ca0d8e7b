#include "advisor/flags/other_programs.h"

#include <fts.h>
#include <string.h>

#include "support/path.h"

enum {
    MOST_FILES_LISTED = 20000,
    DEEPEST_FOLDER = 4,
    LARGEST_OTHER_BYTES = 4 << 20,
};

static bool can_be_linked(const struct function *function, const struct source *main_source)
{
    return function->body && !function->is_initializer && !function->is_kernel &&
           function->special == SPECIAL_NONE &&
           (function->is_included || (function->is_external && function->source != main_source));
}

// A file that defines the function is another version of this one, and no user of it.
static bool calls_without_defining(const char *text, const char *name)
{
    bool calls = false;
    for (const char *found = find_word(text, name); found; found = find_word(found + strlen(name), name)) {
        const char *after = found + strlen(name);
        const char *line = found;
        while (line > text && line[-1] != '\n')
            line--;
        after += strspn(after, " \t");
        bool is_indented = *line == ' ' || *line == '\t';
        bool ends_with_body = after[strcspn(after, ";{")] == '{';
        if (*after == '(' && ends_with_body && !is_indented)
            return false;
        calls = calls || *after == '(' || *after == '<';
    }
    return calls;
}

static void mark_included(struct sources *sources, const char *text, const char *user)
{
    array_each (entry, &sources->list) {
        struct source *source = *entry;
        if (source->outside_user || !source->is_users || !strstr(text, path_name(source->path)))
            continue;
        source->outside_user = user;
        mark_included(sources, text_string(&source->contents), user);
    }
}

static void search_file(struct program *program, const char *path, const struct source *main_source)
{
    struct text contents = {0};
    const char *resolved = path_resolve(&program->arena, path);
    if (resolved && !map_get(&program->sources->numbers, hash_string(resolved)) &&
        file_read_up_to(resolved, LARGEST_OTHER_BYTES, &contents)) {
        mark_included(program->sources, text_string(&contents), path_name(resolved));
        array_each (entry, &program->functions) {
            struct function *function = *entry;
            bool sees_it =
                function->body &&
                (!function->is_included || strstr(text_string(&contents), path_name(function->source->path)));
            if (!function->outside_caller && sees_it && can_be_linked(function, main_source) &&
                calls_without_defining(text_string(&contents), function->name))
                function->outside_caller = path_name(resolved);
        }
    }
    text_free(&contents);
}

// What `nvcc -keep` leaves behind are copies of this program's own sources.
static bool is_source(const char *name)
{
    return matches_any(name, "*.cu *.c *.cc *.cpp *.cxx") && !matches_any(name, "*.cudafe1.* *.fatbin.c");
}

static void search_tree(struct program *program, const char *root, const struct source *main_source)
{
    FTS *tree = fts_open((char *[]){(char *)root, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    size_t listed = 0;
    for (FTSENT *entry; tree && listed < MOST_FILES_LISTED && (entry = fts_read(tree)); listed++) {
        if (entry->fts_info == FTS_D && entry->fts_level > 0 &&
            (entry->fts_name[0] == '.' || entry->fts_level >= DEEPEST_FOLDER))
            fts_set(tree, entry, FTS_SKIP);
        else if (entry->fts_info == FTS_F && is_source(entry->fts_name))
            search_file(program, entry->fts_path, main_source);
    }
    if (tree)
        fts_close(tree);
}

static const char *common_folder(struct program *program, const struct recording *recording)
{
    const char *root = NULL;
    for (uint32_t i = 1; i < recording->files.count; i++) {
        const struct source *source = program->sources->by_recorded_file[i];
        if (!source || !(recording->files.items[i].flags & FILE_IS_UNIT))
            continue;
        root = root ? root : path_folder(&program->arena, source->path);
        while (!path_is_within(root, source->path) && !same_string(root, "/"))
            root = path_folder(&program->arena, root);
    }
    return root;
}

void find_outside_callers(struct program *program, const struct recording *recording)
{
    const struct source *main_source = NULL;
    bool has_candidate = false;
    array_each (function, &program->functions)
        main_source = (*function)->is_main && (*function)->body ? (*function)->source : main_source;
    array_each (entry, &program->functions) {
        struct function *function = *entry;
        if (!can_be_linked(function, main_source))
            continue;
        has_candidate = true;
        if (!function->is_included &&
            recording->files.items[function->source->recorded_file].flags & FILE_IN_LIBRARY)
            function->outside_caller = "whatever loads its shared library";
    }
    array_each (node, &program->nodes)
        has_candidate = has_candidate || ((*node)->spelled_in && (*node)->flags & NODE_IN_MACRO &&
                                          (*node)->spelled_in != main_source);
    const char *root = has_candidate ? common_folder(program, recording) : NULL;
    if (root && !same_string(root, "/"))
        search_tree(program, root, main_source);
}
