#include "support/replacement.h"

#include <errno.h>
#include <linux/limits.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "support/path.h"

// Both versions are on the disk before the first rename, so that going back needs no space.
struct staged_file {
    const struct replacement *replacement;
    struct stat status;
    char *new_copy; // NULL once it is no longer ours to remove
    char *old_copy;
};

static bool check_replaceable(struct staged_file *file, struct error *error)
{
    const char *path = file->replacement->path;
    if (lstat(path, &file->status) != 0 || !S_ISREG(file->status.st_mode))
        return fail(error, "%s was removed or replaced while cuadvise ran: try again", path);
    // For root, access() allows everything.
    if (!(file->status.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) || access(path, W_OK) != 0)
        return fail(error, "%s is read-only: make it writable, and try again", path);
    if (file->status.st_nlink > 1)
        return fail(error, "%s has another hard link, which would keep the old text: replace it with a copy",
                    path);
    return true;
}

// An access control list is one of these. Without it, the mode's group bits would mean something else.
static void copy_extended_attributes(const char *path, int descriptor)
{
    char *names = allocate(XATTR_LIST_MAX, 1);
    char *value = allocate(XATTR_SIZE_MAX, 1);
    ssize_t names_bytes = listxattr(path, names, XATTR_LIST_MAX);
    for (const char *name = names; name - names < names_bytes; name += strlen(name) + 1) {
        ssize_t value_bytes = getxattr(path, name, value, XATTR_SIZE_MAX);
        if (value_bytes >= 0)
            fsetxattr(descriptor, name, value, (size_t)value_bytes, 0);
    }
    free(names);
    free(value);
}

// Only root can give a file away, but any member of its group can keep that.
static bool copy_owner(const struct stat *status, int descriptor)
{
    return fchown(descriptor, status->st_uid, status->st_gid) == 0 ||
           fchown(descriptor, (uid_t)-1, status->st_gid) == 0;
}

static bool fill_copy(const struct staged_file *file, int descriptor, const struct text *contents)
{
    for (size_t done = 0; done < contents->count;) {
        ssize_t written = write(descriptor, contents->items + done, contents->count - done);
        if (written < 0)
            return false;
        done += (size_t)written;
    }
    copy_owner(&file->status, descriptor);
    copy_extended_attributes(file->replacement->path, descriptor);
    // Some file systems have no modes to keep.
    fchmod(descriptor, file->status.st_mode & ACCESSPERMS);
    if (contents == file->replacement->before)
        futimens(descriptor, (const struct timespec[]){file->status.st_atim, file->status.st_mtim});
    return fsync(descriptor) == 0;
}

static bool write_copy(struct arena *arena, const struct staged_file *file, const struct text *contents,
                       char **copy, struct error *error)
{
    const char *path = file->replacement->path;
    char *name = arena_format(arena, "%s/.cuadvise-XXXXXX", path_folder(arena, path));
    int descriptor = mkstemp(name);
    bool is_written = descriptor >= 0 && fill_copy(file, descriptor, contents);
    int cause = errno;
    if (descriptor >= 0) {
        *copy = name;
        close(descriptor);
    }
    return is_written ||
           fail(error, "cannot write beside %s (%s): check the folder's permissions and free space", path,
                strerror(cause));
}

static bool stage(struct arena *arena, struct staged_file *file, struct error *error)
{
    if (!file->replacement->before) {
        mode_t mask = umask(0);
        umask(mask);
        file->status =
            (struct stat){.st_mode = DEFFILEMODE & ~mask, .st_uid = (uid_t)-1, .st_gid = (gid_t)-1};
        return write_copy(arena, file, &file->replacement->after, &file->new_copy, error);
    }
    return check_replaceable(file, error) &&
           write_copy(arena, file, &file->replacement->after, &file->new_copy, error) &&
           write_copy(arena, file, file->replacement->before, &file->old_copy, error);
}

static bool check_unchanged(const struct replacement *replacement, struct error *error)
{
    struct stat status;
    if (!replacement->before)
        return lstat(replacement->path, &status) != 0 ||
               fail(error, "%s exists already: move it away, and try again", replacement->path);
    struct text now = {0};
    bool is_same = file_read(replacement->path, &now) && now.count == replacement->before->count &&
                   memcmp(text_string(&now), text_string(replacement->before), now.count) == 0;
    text_free(&now);
    return is_same || fail(error, "%s was changed while cuadvise ran: try again", replacement->path);
}

static void roll_back(struct arena *arena, struct staged_file *files, size_t count, struct error *error)
{
    for (size_t i = 0; i < count; i++) {
        const char *path = files[i].replacement->path;
        if (!files[i].old_copy)
            unlink(path);
        else if (rename(files[i].old_copy, path) != 0)
            error_set(error, "%s; %s stays edited: to undo that, move %s back to it",
                      arena_string(arena, error->message), path, files[i].old_copy);
        files[i].old_copy = NULL;
    }
}

static bool commit(struct arena *arena, struct staged_file *files, size_t count, struct error *error)
{
    for (size_t i = 0; i < count; i++) {
        const char *path = files[i].replacement->path;
        if (rename(files[i].new_copy, path) != 0) {
            error_set(error, "cannot replace %s (%s): check who owns it, and whether it is a mount point",
                      path, strerror(errno));
            roll_back(arena, files, i, error);
            return false;
        }
        files[i].new_copy = NULL;
    }
    return true;
}

static void remove_copies(const struct staged_file *file)
{
    if (file->new_copy)
        unlink(file->new_copy);
    if (file->old_copy)
        unlink(file->old_copy);
}

bool replace_files(const replacement_list *replacements, struct error *error)
{
    sigset_t all_signals;
    sigset_t blocked_before;
    sigfillset(&all_signals);
    sigprocmask(SIG_BLOCK, &all_signals, &blocked_before);

    struct arena arena = {0};
    struct staged_file *files = arena_allocate(&arena, replacements->count, sizeof *files);
    bool is_well = true;
    for (size_t i = 0; is_well && i < replacements->count; i++) {
        files[i].replacement = &replacements->items[i];
        is_well = stage(&arena, &files[i], error);
    }
    for (size_t i = 0; is_well && i < replacements->count; i++)
        is_well = check_unchanged(&replacements->items[i], error);
    is_well = is_well && commit(&arena, files, replacements->count, error);
    for (size_t i = 0; i < replacements->count; i++)
        remove_copies(&files[i]);
    arena_free(&arena);

    sigprocmask(SIG_SETMASK, &blocked_before, NULL);
    return is_well;
}
