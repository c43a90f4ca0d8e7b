#include "verifier/snapshot.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "support/path.h"
#include "verifier/products.h"
#include "verifier/tree.h"

#define NEVER_NEEDED ".git .hg .svn cuadvise.db *.spool-??????"
#define CMAKE_CACHE "CMakeCache.txt"
#define MADE_BY_CMAKE CMAKE_CACHE " Makefile *.ninja .ninja_* cmake_install.cmake CTestTestfile.cmake"
#define BUILD_SCRIPTS "[Mm]akefile GNUmakefile *.mk *.make *.d *.ninja *.cmake *.sh config.status libtool"

// Older than any source, but not 0, which make takes for a missing file.
static const struct timespec long_ago = {.tv_sec = 86400};

static bool starts_path(const char *text, const char *place)
{
    bool follows_option = place - text >= 2 && place[-2] == '-' && isalpha((unsigned char)place[-1]);
    return place == text || follows_option || strchr(" \t\n\"'=:,;(<>", place[-1]);
}

const char *find_folder_mention(const char *text, const char *folder)
{
    for (const char *place = text; (place = strstr(place, folder)); place++) {
        unsigned char next = (unsigned char)place[strlen(folder)];
        if (starts_path(text, place) && (next == '\0' || strchr("/ \t\r\n\"':,;)", next)))
            return place;
    }
    return NULL;
}

static enum visit_result leave_out(struct snapshot *snapshot, const struct visit *visit, const char *reason)
{
    array_push(&snapshot->left_out, arena_format(snapshot->arena, "%s, %s", visit->name, reason));
    return VISIT_SKIP;
}

static bool is_cmake_build(struct arena *arena, const char *folder)
{
    return path_is_file(path_join(arena, folder, CMAKE_CACHE));
}

static bool names_root(const struct snapshot *snapshot, const char *path)
{
    struct text contents = {0};
    bool found = file_read(path, &contents) && find_folder_mention(text_string(&contents), snapshot->root);
    text_free(&contents);
    return found;
}

// A link that leads nowhere may still be written through.
static const char *final_target(struct arena *arena, const char *link)
{
    const char *resolved = path_resolve(arena, link);
    if (resolved)
        return resolved;
    const char *written = link_target(arena, link);
    const char *target = path_join(arena, path_folder(arena, link), written ? written : "");
    const char *folder = path_resolve(arena, path_folder(arena, target));
    return folder ? path_join(arena, folder, path_name(target)) : target;
}

static enum visit_result copy_link(struct snapshot *snapshot, struct visit *visit)
{
    struct arena *arena = &visit->arena;
    const char *link = visit->entry->fts_path;
    const char *target = final_target(arena, link);
    if (path_inside(target, snapshot->root))
        return leave_out(snapshot, visit, "a link to a folder that holds your tree");
    if (same_string(target, snapshot->root) || path_inside(snapshot->root, target))
        target = path_relative(arena, path_folder(arena, link), arena_format(arena, "%s/.", target));
    else if (is_cmake_build(arena, target))
        return leave_out(snapshot, visit, "a link to a build folder of your own tree");
    if (ends_with(target, "/."))
        target = path_folder(arena, target);
    if (symlink(target, path_join(arena, snapshot->copy, visit->name)) == 0)
        return VISIT_GO_ON;
    error_set(visit->error, "cannot copy the link %s: %s", link, strerror(errno));
    return VISIT_FAILED;
}

// Compiled files are made to look old, so that they are compiled again even if a Makefile does not list the
// header that a patch changes. Those that the build has no rule for stay usable.
static enum visit_result copy_file(struct snapshot *snapshot, struct visit *visit)
{
    const char *path = visit->entry->fts_path;
    const char *name = path_name(path);
    if (matches_any(name, MADE_BY_CMAKE) && is_cmake_build(&visit->arena, path_folder(&visit->arena, path)))
        return same_string(name, CMAKE_CACHE)
                   ? leave_out(snapshot, visit,
                               "and what CMake made from it, which would build your own tree")
                   : VISIT_SKIP;
    if (matches_any(name, BUILD_SCRIPTS) && names_root(snapshot, path))
        return leave_out(snapshot, visit, "which names your own tree by its absolute path");
    enum visit_result result = tree_copy_entry(visit, snapshot->copy);
    if (result == VISIT_GO_ON && file_is_compiled(path))
        utimensat(AT_FDCWD, path_join(&visit->arena, snapshot->copy, visit->name),
                  (struct timespec[]){long_ago, long_ago}, 0);
    return result;
}

static enum visit_result copy_entry(struct visit *visit, void *context)
{
    struct snapshot *snapshot = context;
    const FTSENT *entry = visit->entry;
    if (matches_any(entry->fts_name, NEVER_NEEDED " CMakeFiles") ||
        same_string(entry->fts_path, snapshot->scratch) ||
        (snapshot->recording && same_string(entry->fts_path, snapshot->recording)))
        return VISIT_SKIP;
    if (entry->fts_info == FTS_SL)
        return copy_link(snapshot, visit);
    if (access(entry->fts_path, R_OK) != 0)
        return leave_out(snapshot, visit, "which cannot be read");
    return entry->fts_info == FTS_F ? copy_file(snapshot, visit) : tree_copy_entry(visit, snapshot->copy);
}

bool snapshot_take(struct snapshot *snapshot, struct error *error)
{
    return tree_walk(snapshot->root, copy_entry, snapshot, error);
}
