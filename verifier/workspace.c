#include "verifier/workspace.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "advisor/edit/apply.h"
#include "support/path.h"
#include "verifier/snapshot.h"
#include "verifier/tree.h"

#define SNAPSHOT "snapshot"
#define PATCH_COMMAND "patch -p1 --unified --fuzz=0 --batch --forward --no-backup-if-mismatch"

enum {
    MOST_QUOTED_LINES = 12,
    MOST_QUOTED_LINE_BYTES = 300,
    MOST_LISTED_FILES = 5,
};

static const char *const variant_names[] = {[VARIANT_ORIGINAL] = "original", [VARIANT_PATCHED] = "patched"};
static const char *const search_paths[] = {"PATH", "LD_LIBRARY_PATH", "PYTHONPATH", "CPATH", "LIBRARY_PATH"};

void workspace_tell(const struct workspace *workspace, const char *format, ...)
{
    struct text progress = {0};
    va_list arguments;
    va_start(arguments, format);
    text_format_list(&progress, format, arguments);
    va_end(arguments);
    workspace->request->tell(text_string(&progress));
    text_free(&progress);
}

const char *quote_last_lines(struct arena *arena, const struct text *output)
{
    const char *start = text_string(output);
    const char *end = start + output->count;
    const char *quoted = "";
    for (int count = 0; end > start && count < MOST_QUOTED_LINES; count++) {
        end -= end[-1] == '\n';
        const char *feed = memrchr(start, '\n', (size_t)(end - start));
        const char *line = feed ? feed + 1 : start;
        quoted = arena_format(arena, "\n    %.*s%s", (int)LESSER(end - line, MOST_QUOTED_LINE_BYTES), line,
                              quoted);
        end = line;
    }
    return quoted;
}

const char *workspace_file(struct workspace *workspace, const char *name)
{
    return path_join(&workspace->arena, workspace->scratch, name);
}

const char *workspace_map(struct workspace *workspace, const char *text)
{
    const char *mention = find_folder_mention(text, workspace->root);
    if (!mention)
        return text;
    return arena_format(&workspace->arena, "%.*s%s%s", (int)(mention - text), text, workspace->tree,
                        workspace_map(workspace, mention + strlen(workspace->root)));
}

// The shell may know the current folder by a name with links in it.
static bool check_command(struct workspace *workspace, const char *command, struct error *error)
{
    const char *alias = getenv("PWD");
    const char *meant = alias ? path_resolve(&workspace->arena, alias) : NULL;
    bool alias_is_inside = meant && path_is_within(workspace->root, meant);
    if (!find_folder_mention(command, workspace->root) &&
        !(alias_is_inside && find_folder_mention(command, alias)))
        return true;
    return fail(error,
                "`%s` names your own tree, %s, and would not use the scratch copy: write the path relative "
                "to the current folder",
                command, workspace->root);
}

static bool check_commands(struct workspace *workspace, struct error *error)
{
    const struct verify_request *request = workspace->request;
    array_each (command, &request->run_commands) {
        if (!check_command(workspace, *command, error))
            return false;
    }
    return (!request->build_command || check_command(workspace, request->build_command, error)) &&
           (!request->check_command || check_command(workspace, request->check_command, error));
}

static bool make_scratch(struct workspace *workspace, struct error *error)
{
    struct arena *arena = &workspace->arena;
    const char *chosen = getenv("TMPDIR");
    const char *parent = chosen && chosen[0] != '\0' ? chosen : P_tmpdir;
    char *pattern = arena_format(arena, "%s/cuadvise-verify.XXXXXX", parent);
    workspace->scratch = mkdtemp(pattern) ? path_resolve(arena, pattern) : NULL;
    if (!workspace->scratch || mkdir(workspace_file(workspace, SNAPSHOT), S_IRWXU) != 0 ||
        mkdir(workspace_file(workspace, "in-use"), S_IRWXU) != 0)
        return fail(error, "cannot make a scratch folder in %s: %s; choose another place with TMPDIR", parent,
                    strerror(errno));
    workspace->tree = path_join(arena, workspace_file(workspace, "in-use"), path_name(workspace->root));
    const char *current = path_resolve(arena, ".");
    const char *inside = current ? path_inside(workspace->root, current) : NULL;
    workspace->folder = path_join(arena, workspace->tree, inside ? inside : ".");
    return true;
}

static void tell_and_free(const struct workspace *workspace, const char *lead, string_array *files)
{
    for (size_t i = 0; i < LESSER(files->count, MOST_LISTED_FILES); i++)
        workspace_tell(workspace, "%s %s", lead, files->items[i]);
    if (files->count > MOST_LISTED_FILES)
        workspace_tell(workspace, "%s %zu more", lead, files->count - MOST_LISTED_FILES);
    array_free(files);
}

static bool take_snapshot(struct workspace *workspace, struct error *error)
{
    const char *recording = workspace->request->plan.recording_path;
    struct snapshot snapshot = {
        .root = workspace->root,
        .copy = workspace_file(workspace, SNAPSHOT),
        .scratch = workspace->scratch,
        .recording = recording ? path_resolve(&workspace->arena, recording) : NULL,
        .arena = &workspace->arena,
    };
    workspace_tell(workspace, "copying %s", workspace->root);
    bool taken = snapshot_take(&snapshot, error);
    tell_and_free(workspace, "left out", &snapshot.left_out);
    tell_and_free(workspace, "warning: not copied, so shared with your own tree: the target of",
                  &snapshot.shared);
    return taken;
}

bool workspace_open(struct workspace *workspace, const struct verify_request *request, const char *root,
                    struct error *error)
{
    *workspace = (struct workspace){.request = request, .root = root};
    if (same_string(root, "/"))
        return fail(error, "the tree to copy would be all of /: run verify in your project, or give --root");
    if (!check_commands(workspace, error) || !make_scratch(workspace, error))
        return false;
    for (size_t i = 0; i < COUNT_OF(search_paths); i++) {
        const char *value = getenv(search_paths[i]);
        if (value)
            array_push(&workspace->settings, arena_format(&workspace->arena, "%s=%s", search_paths[i],
                                                          workspace_map(workspace, value)));
    }
    return take_snapshot(workspace, error);
}

static void put_aside(struct workspace *workspace)
{
    rename(workspace->tree, workspace_file(workspace, variant_names[workspace->in_use]));
}

void workspace_close(struct workspace *workspace)
{
    if (workspace->tree && workspace->request->keeps_scratch) {
        put_aside(workspace);
        workspace_tell(workspace, "kept the scratch folder %s", workspace->scratch);
    } else if (workspace->scratch) {
        tree_remove(workspace->scratch);
    }
    countdown_free(&workspace->countdown);
    array_free(&workspace->settings);
    array_free(&workspace->products[VARIANT_ORIGINAL]);
    array_free(&workspace->products[VARIANT_PATCHED]);
    arena_free(&workspace->arena);
}

bool workspace_use(struct workspace *workspace, enum variant variant, struct error *error)
{
    if (variant == workspace->in_use)
        return true;
    put_aside(workspace);
    workspace->in_use = variant;
    if (rename(workspace_file(workspace, variant_names[variant]), workspace->tree) == 0)
        return true;
    return fail(error, "cannot move the %s copy to %s: %s", variant_names[variant], workspace->tree,
                strerror(errno));
}

bool workspace_renew(struct workspace *workspace, enum variant variant, struct error *error)
{
    put_aside(workspace);
    workspace->in_use = variant;
    tree_remove(workspace_file(workspace, variant_names[variant]));
    return tree_copy(workspace_file(workspace, SNAPSHOT), workspace->tree, error);
}

static bool write_edited(struct workspace *workspace, const struct source *source,
                         const text_edit_list *edits, struct error *error)
{
    const char *copy =
        path_join(&workspace->arena, workspace->tree, path_inside(workspace->root, source->path));
    struct stat status = {.st_mode = S_IRUSR | S_IWUSR};
    if (!source->is_new && stat(copy, &status) != 0)
        return fail(error, "%s is to be edited, but lies in a folder that is not copied", source->path);
    struct text edited = {0};
    apply_edits(&edited, source, edits);
    bool written =
        file_replace(copy, text_string(&edited), edited.count, status.st_mode & ACCESSPERMS, error);
    text_free(&edited);
    return written;
}

bool workspace_apply_edits(struct workspace *workspace, const text_edit_list *edits, struct error *error)
{
    edited_source_list sources = edited_sources(edits);
    bool written = true;
    array_each (source, &sources)
        written = written && write_edited(workspace, *source, edits, error);
    array_free(&sources);
    return written;
}

static bool run_tool(struct workspace *workspace, struct process_request tool, const char **failure,
                     struct error *error)
{
    struct process_result result;
    tool.settings = workspace->settings;
    *failure = NULL;
    if (!process_run(&tool, &result, error))
        return false;
    countdown_note(&workspace->countdown, STEP_BUILD, tool.command, result.duration_ns);
    struct text log = {0};
    if (result.status != 0) {
        file_read(tool.output, &log);
        *failure = quote_last_lines(&workspace->arena, &log);
    }
    text_free(&log);
    return true;
}

bool workspace_apply_diff(struct workspace *workspace, const struct text *diff, struct error *error)
{
    struct process_request patch = {
        .command = PATCH_COMMAND,
        .folder = workspace->tree,
        .input = workspace_file(workspace, "patch.diff"),
        .output = workspace_file(workspace, "patch.log"),
    };
    const char *failure;
    if (!file_replace(patch.input, text_string(diff), diff->count, S_IRUSR | S_IWUSR, error) ||
        !run_tool(workspace, patch, &failure, error))
        return false;
    return !failure ||
           fail(error,
                "%s does not apply with `patch -p1` in %s; if its paths start elsewhere, give --root:%s",
                workspace->request->diff_path, workspace->root, failure);
}

bool workspace_build(struct workspace *workspace, const char **failure, struct error *error)
{
    struct arena *arena = &workspace->arena;
    struct process_request build = {
        .command = workspace->request->build_command,
        .folder = workspace->folder,
        .output =
            workspace_file(workspace, arena_format(arena, "%s-build.log", variant_names[workspace->in_use])),
    };
    return run_tool(workspace, build, failure, error) &&
           products_find(arena, workspace->tree, workspace_file(workspace, SNAPSHOT),
                         &workspace->products[workspace->in_use], error);
}
