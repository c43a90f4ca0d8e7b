#include "report/sarif/sarif_files.h"

#include <string.h>

#include "report/common/json_values.h"
#include "support/path.h"

#define ROOT_ID "%SRCROOT%"

// NULL if there is none. In a worktree or a submodule, .git is a file.
static const char *repository_around(struct arena *arena, const char *folder)
{
    for (;; folder = path_folder(arena, folder)) {
        const char *marker = path_join(arena, folder, ".git");
        if (path_is_folder(marker) || path_is_file(marker))
            return folder;
        if (same_string(folder, "/"))
            return NULL;
    }
}

const struct source *sarif_files_find(const struct sarif_files *files, uint32_t file)
{
    return files->sources->by_recorded_file ? files->sources->by_recorded_file[file] : NULL;
}

static const char *find_root(struct sarif_files *files)
{
    struct arena *arena = &files->arena;
    const char *current = path_resolve(arena, ".");
    const char *common = current ? current : "/";
    const char *repository = repository_around(arena, common);
    for (uint32_t file = 1; !repository && file < files->recording->files.count; file++) {
        const struct source *source = sarif_files_find(files, file);
        if (!source)
            continue;
        repository = repository_around(arena, path_folder(arena, source->path));
        while (!path_inside(common, source->path))
            common = path_folder(arena, common);
    }
    return repository ? repository : common;
}

void sarif_files_init(struct sarif_files *files, const struct recording *recording,
                      const struct sources *sources)
{
    *files = (struct sarif_files){.recording = recording, .sources = sources};
    files->root = find_root(files);
}

void sarif_files_free(struct sarif_files *files)
{
    array_free(&files->used);
    map_free(&files->used_numbers);
    array_free(&files->modules);
    map_free(&files->module_numbers);
    arena_free(&files->arena);
}

struct encoded_source sarif_files_use(struct sarif_files *files, const struct source *source)
{
    uint64_t key = hash_string(source->path);
    uint32_t number = map_get(&files->used_numbers, key);
    if (number != 0 && number <= files->used.count)
        return files->used.items[number - 1];
    struct encoded_source file = sarif_find_encoding(source);
    array_push(&files->used, file);
    map_put(&files->used_numbers, key, (uint32_t)files->used.count);
    return file;
}

size_t sarif_module_index(struct sarif_files *files, uint32_t module)
{
    if (map_get(&files->module_numbers, module) == 0) {
        array_push(&files->modules, module);
        map_put(&files->module_numbers, module, (uint32_t)files->modules.count);
    }
    return map_get(&files->module_numbers, module) - 1;
}

static json_t *json_uri(const char *path, const char *ending)
{
    struct text uri = {0};
    text_append(&uri, path[0] == '/' ? "file://" : "");
    for (const char *next = path; *next; next++)
        text_format(&uri, strchr(WORD_CHARACTERS "-.~/", *next) ? "%c" : "%%%02X", (unsigned char)*next);
    text_append(&uri, ending);
    json_t *value = json_string(text_string(&uri));
    text_free(&uri);
    return value;
}

// `path` is absolute, or starts at the root.
static json_t *artifact_location(const char *path)
{
    return json_pack("{so ss*}", "uri", json_uri(path, ""), "uriBaseId", path[0] == '/' ? NULL : ROOT_ID);
}

json_t *sarif_source_artifact(const struct sarif_files *files, const struct source *source)
{
    const char *inside = path_inside(files->root, source->path);
    return artifact_location(inside ? inside : source->path);
}

// Of a run in another place, the folder in which it ran is the best guess at the root.
json_t *sarif_recorded_artifact(const struct sarif_files *files, const char *path)
{
    const char *run_folder = files->recording->runs.items[0].folder;
    const char *inside = same_string(files->root, "/") ? NULL : path_inside(files->root, path);
    if (!inside && run_folder[0] == '/' && !same_string(run_folder, "/"))
        inside = path_inside(run_folder, path);
    return artifact_location(inside ? inside : path);
}

static json_t *json_modules(const struct sarif_files *files)
{
    json_t *addresses = json_array();
    array_each (module, &files->modules) {
        json_t *name = *module != 0 ? json_text(files->recording->names.items[*module]) : NULL;
        json_array_append_new(addresses, json_pack("{ss so*}", "kind", "module", "name", name));
    }
    return addresses;
}

void sarif_files_describe(const struct sarif_files *files, json_t *run)
{
    json_t *root = json_uri(files->root, same_string(files->root, "/") ? "" : "/");
    json_object_set_new(run, "originalUriBaseIds", json_pack("{s{so}}", ROOT_ID, "uri", root));
    json_object_set_new(run, "columnKind", json_string("utf16CodeUnits"));
    json_object_set_new(run, "defaultEncoding", json_string("utf-8"));
    json_object_set_new(run, "addresses", json_modules(files));
    json_t *artifacts = json_array();
    array_each (file, &files->used) {
        if (!file->is_utf8)
            json_array_append_new(artifacts,
                                  json_pack("{so ss}", "location", sarif_source_artifact(files, file->source),
                                            "encoding", "iso-8859-1"));
    }
    if (json_array_size(artifacts) > 0)
        json_object_set(run, "artifacts", artifacts);
    json_decref(artifacts);
}
