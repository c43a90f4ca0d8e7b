#include "verifier/tree.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/fs.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "support/path.h"
#include "verifier/process.h"

#define NO_ROOM_ADVICE "set TMPDIR to a folder with room for three copies of the tree"

enum {
    COPY_STEP_BYTES = 1 << 28,
    ENTRY_BYTES = 4096,
};

static FTS *open_tree(const char *root)
{
    return fts_open((char *[]){(char *)root, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
}

bool tree_walk(const char *root, enum visit_result (*visitor)(struct visit *visit, void *context),
               void *context, struct error *error)
{
    FTS *tree = open_tree(root);
    if (!tree)
        return fail(error, "cannot read %s: %s", root, strerror(errno));
    enum visit_result result = VISIT_GO_ON;
    for (FTSENT *entry; result != VISIT_FAILED && (entry = fts_read(tree));) {
        if (entry->fts_level == FTS_ROOTLEVEL || entry->fts_info == FTS_DP)
            continue;
        struct visit visit = {.entry = entry, .name = path_inside(root, entry->fts_path), .error = error};
        result = check_interruption(error) ? visitor(&visit, context) : VISIT_FAILED;
        arena_free(&visit.arena);
        if (result == VISIT_SKIP)
            fts_set(tree, entry, FTS_SKIP);
    }
    fts_close(tree);
    return result != VISIT_FAILED;
}

static bool copy_contents(int from, int to)
{
    if (ioctl(to, FICLONE, from) == 0)
        return true;
    ssize_t sent;
    while ((sent = sendfile(to, from, NULL, COPY_STEP_BYTES)) > 0)
        continue;
    return sent == 0;
}

static bool copy_file(const char *path, const struct stat *status, const char *copy)
{
    const struct timespec times[] = {status->st_atim, status->st_mtim};
    int from = open(path, O_RDONLY | O_CLOEXEC);
    if (from < 0)
        return false;
    int to = open(copy, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                  (status->st_mode & ACCESSPERMS) | S_IRUSR | S_IWUSR);
    bool copied = to >= 0 && copy_contents(from, to) && futimens(to, times) == 0;
    close(from);
    return to >= 0 && close(to) == 0 && copied;
}

const char *link_target(struct arena *arena, const char *path)
{
    char target[PATH_MAX];
    ssize_t length = readlink(path, target, sizeof target);
    return length < 0 ? NULL : arena_substring(arena, target, (size_t)length);
}

static bool copy_link(const char *path, const char *copy)
{
    struct arena arena = {0};
    const char *target = link_target(&arena, path);
    bool copied = target && symlink(target, copy) == 0;
    arena_free(&arena);
    return copied;
}

bool tree_copy_entry(const char *path, const struct stat *status, const char *copy, struct error *error)
{
    bool copied = true;
    if (S_ISDIR(status->st_mode))
        copied = mkdir(copy, S_IRWXU) == 0;
    else if (S_ISREG(status->st_mode))
        copied = copy_file(path, status, copy);
    else if (S_ISLNK(status->st_mode))
        copied = copy_link(path, copy);
    return copied || fail(error, "cannot copy %s to %s: %s; " NO_ROOM_ADVICE, path, copy, strerror(errno));
}

static enum visit_result copy_as_it_is(struct visit *visit, void *copy_root)
{
    const char *copy = path_join(&visit->arena, copy_root, visit->name);
    bool copied = tree_copy_entry(visit->entry->fts_path, visit->entry->fts_statp, copy, visit->error);
    return copied ? VISIT_GO_ON : VISIT_FAILED;
}

bool tree_copy(const char *root, const char *copy_root, struct error *error)
{
    if (mkdir(copy_root, S_IRWXU) != 0)
        return fail(error, "cannot make %s: %s; " NO_ROOM_ADVICE, copy_root, strerror(errno));
    return tree_walk(root, copy_as_it_is, (void *)copy_root, error);
}

// A build may have made folders that cannot be written.
void tree_remove(const char *root)
{
    FTS *tree = open_tree(root);
    if (!tree)
        return;
    for (FTSENT *entry; (entry = fts_read(tree));) {
        if (entry->fts_info == FTS_D)
            chmod(entry->fts_path, S_IRWXU);
        else
            remove(entry->fts_path);
    }
    fts_close(tree);
}

uint64_t tree_bytes(const char *root, uint64_t limit)
{
    FTS *tree = open_tree(root);
    uint64_t bytes = 0;
    if (!tree)
        return 0;
    for (FTSENT *entry; bytes <= limit && (entry = fts_read(tree));)
        bytes += ENTRY_BYTES + (entry->fts_info == FTS_F ? (uint64_t)entry->fts_statp->st_size : 0);
    fts_close(tree);
    return bytes;
}

bool file_replace(const char *path, const char *bytes, size_t count, mode_t mode, struct error *error)
{
    unlink(path);
    FILE *file = fopen(path, "wxe");
    bool written = file && fchmod(fileno(file), mode) == 0 && fwrite(bytes, 1, count, file) == count;
    if (file && fclose(file) == 0 && written)
        return true;
    return fail(error, "cannot write %s: %s", path, strerror(errno));
}
