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
#define INSTALLED_SOFTWARE "/usr/* /opt/* /bin/* /sbin/* /lib/* /lib64/* /etc/* /nix/* /dev/* /proc/* /sys/*"

enum {
    MOST_LINKED_BYTES = 256 << 20
};

// The tree itself, or a folder outside it that one of its links leads to.
struct part {
    struct snapshot *snapshot;
    const char *folder;
    const char *name;    // within the tree
    uint64_t room_bytes; // for what its links lead to; only the tree itself has any, so no cycle is followed
};

struct item {
    struct part *part;
    const char *path;
    const struct stat *status;
    const char *name; // within the tree
    struct arena *arena;
    struct error *error;
};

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

static enum visit_result leave_out(const struct item *item, const char *reason)
{
    struct snapshot *snapshot = item->part->snapshot;
    array_push(&snapshot->left_out, arena_format(snapshot->arena, "%s, %s", item->name, reason));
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

static const char *copy_path(const struct item *item)
{
    return path_join(item->arena, item->part->snapshot->copy, item->name);
}

static enum visit_result make_link(const struct item *item, const char *target)
{
    if (symlink(target, copy_path(item)) == 0)
        return VISIT_GO_ON;
    error_set(item->error, "cannot copy the link %s: %s", item->path, strerror(errno));
    return VISIT_FAILED;
}

// The link leads to the copy of `target`, given where it lies itself in the same tree.
static enum visit_result make_relative_link(const struct item *item, const char *place, const char *target)
{
    struct arena *arena = item->arena;
    const char *way = path_relative(arena, path_folder(arena, place), arena_format(arena, "%s/.", target));
    return make_link(item, path_join(arena, ".", way));
}

static enum visit_result copy_plainly(const struct item *item)
{
    return tree_copy_entry(item->path, item->status, copy_path(item), item->error) ? VISIT_GO_ON
                                                                                   : VISIT_FAILED;
}

// Compiled files are made to look old, so that they are compiled again even if a Makefile does not list the
// header that a patch changes. Those that the build has no rule for stay usable.
static enum visit_result copy_file(const struct item *item)
{
    const char *name = path_name(item->path);
    if (matches_any(name, MADE_BY_CMAKE) && is_cmake_build(item->arena, path_folder(item->arena, item->path)))
        return same_string(name, CMAKE_CACHE)
                   ? leave_out(item, "and what CMake made from it, which would build your own tree")
                   : VISIT_SKIP;
    if (matches_any(name, BUILD_SCRIPTS) && names_root(item->part->snapshot, item->path))
        return leave_out(item, "which names your own tree by its absolute path");
    enum visit_result result = copy_plainly(item);
    if (result == VISIT_GO_ON && file_is_compiled(item->path))
        utimensat(AT_FDCWD, copy_path(item), (struct timespec[]){long_ago, long_ago}, 0);
    return result;
}

static enum visit_result copy_entry(struct visit *visit, void *context);

static enum visit_result copy_link_target(const struct item *link, const char *target,
                                          const struct stat *status)
{
    struct item item = *link;
    item.path = target;
    item.status = status;
    if (S_ISREG(status->st_mode))
        return copy_file(&item);
    struct part part = {.snapshot = link->part->snapshot, .folder = target, .name = link->name};
    bool copied = copy_plainly(&item) == VISIT_GO_ON && tree_walk(target, copy_entry, &part, link->error);
    return copied ? VISIT_GO_ON : VISIT_FAILED;
}

// A link out of the tree may lead to a folder for objects or results. What is small enough is copied, so that
// those stay as they are. Installed software may find its parts from where it lies, and is not copied.
static enum visit_result copy_outward_link(const struct item *link, const char *target)
{
    struct part *part = link->part;
    struct stat status;
    if (stat(target, &status) != 0)
        return leave_out(link, "a link that leads nowhere");
    if (is_cmake_build(link->arena, target))
        return leave_out(link, "a link to a build folder of your own tree");
    bool holds_data = S_ISREG(status.st_mode) || S_ISDIR(status.st_mode);
    if (!holds_data || matches_any(target, INSTALLED_SOFTWARE) || access(target, R_OK | W_OK) != 0)
        return make_link(link, target);
    uint64_t bytes = tree_bytes(target, part->room_bytes);
    if (bytes > part->room_bytes) {
        array_push(&part->snapshot->shared, arena_string(part->snapshot->arena, link->name));
        return make_link(link, target);
    }
    part->room_bytes -= bytes;
    return copy_link_target(link, target, &status);
}

static enum visit_result copy_link(const struct item *link)
{
    const char *root = link->part->snapshot->root;
    const char *target = final_target(link->arena, link->path);
    if (path_inside(target, root))
        return leave_out(link, "a link to a folder that holds your tree");
    if (path_is_within(root, target))
        return make_relative_link(link, path_join(link->arena, root, link->name), target);
    if (path_is_within(link->part->folder, target))
        return make_relative_link(link, link->path, target);
    return copy_outward_link(link, target);
}

static enum visit_result copy_entry(struct visit *visit, void *context)
{
    struct part *part = context;
    const struct snapshot *snapshot = part->snapshot;
    const FTSENT *entry = visit->entry;
    struct item item = {
        .part = part,
        .path = entry->fts_path,
        .status = entry->fts_statp,
        .name = path_join(&visit->arena, part->name, visit->name),
        .arena = &visit->arena,
        .error = visit->error,
    };
    if (matches_any(entry->fts_name, NEVER_NEEDED " CMakeFiles") ||
        same_string(item.path, snapshot->scratch) ||
        (snapshot->recording && same_string(item.path, snapshot->recording)))
        return VISIT_SKIP;
    if (entry->fts_info == FTS_SL)
        return copy_link(&item);
    if (access(item.path, R_OK) != 0)
        return leave_out(&item, "which cannot be read");
    return entry->fts_info == FTS_F ? copy_file(&item) : copy_plainly(&item);
}

bool snapshot_take(struct snapshot *snapshot, struct error *error)
{
    struct part whole = {snapshot, snapshot->root, .name = ".", .room_bytes = MOST_LINKED_BYTES};
    return tree_walk(snapshot->root, copy_entry, &whole, error);
}
