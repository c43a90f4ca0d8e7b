#include "verifier/commands.h"

#include <string.h>

#include "support/path.h"
#include "support/words.h"

static void append_quoted(struct arena *arena, struct text *command, const char *word)
{
    text_format(command, "%s%s", command->count > 0 ? " " : "", quote_word(arena, word));
}

// A path may lead into the tree through a link, or by way of the folder above it.
static const char *map_word(struct workspace *workspace, const char *word)
{
    struct arena *arena = &workspace->arena;
    if (word[0] != '/' && !starts_with(word, "../"))
        return workspace_map(workspace, word);
    const char *path = path_join(arena, workspace->request->noted.folder, word);
    const char *folder = path_resolve(arena, path_folder(arena, path));
    const char *resolved = folder ? path_join(arena, folder, path_name(path)) : path;
    return workspace_map(workspace,
                         word[0] != '/' || path_inside(workspace->root, resolved) ? resolved : word);
}

static bool add_noted_command(struct workspace *workspace, command_list *commands, struct error *error)
{
    const struct noted_command *noted = &workspace->request->noted;
    struct text text = {0};
    struct text shown = {0};
    text_append(&text, "exec");
    array_each (word, &noted->words) {
        append_quoted(&workspace->arena, &text, map_word(workspace, *word));
        append_quoted(&workspace->arena, &shown, *word);
    }
    struct run_command command = {
        .text = arena_string(&workspace->arena, text_string(&text)),
        .shown = arena_string(&workspace->arena, text_string(&shown)),
        .folder = workspace_map(workspace, noted->folder),
    };
    text_free(&text);
    text_free(&shown);
    array_push(commands, command);
    if (path_is_within(workspace->root, noted->folder))
        return true;
    return fail(error,
                "`%s` was recorded in %s, outside the tree that is copied, %s: give --run, or a --root that "
                "holds both",
                command.shown, noted->folder, workspace->root);
}

bool commands_find(struct workspace *workspace, command_list *commands, struct error *error)
{
    array_each (text, &workspace->request->run_commands)
        array_push(commands, (struct run_command){*text, *text, workspace->folder});
    return commands->count > 0 || add_noted_command(workspace, commands, error);
}
