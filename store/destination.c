#include "store/destination.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "store/btree_format.h"
#include "store/opening.h"
#include "store/reloaded.h"
#include "store/tables.h"
#include "support/path.h"

#define REFUSAL(cause) "%s " cause ", so it is not replaced: choose another name with -o, or move it away"

static bool read_header(const char *path, unsigned char *header, struct error *error)
{
    int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    bool is_read = (file >= 0 && read(file, header, FILE_HEADER_BYTES) >= 0) ||
                   fail(error, REFUSAL("cannot be read (%s)"), path, strerror(errno));
    if (file >= 0)
        close(file);
    return is_read;
}

static bool is_database(const unsigned char *header)
{
    return memcmp(header, FILE_MAGIC, sizeof FILE_MAGIC) == 0;
}

static bool has_tables_of_recording(const char *path)
{
    struct recording_file file;
    struct error ignored;
    open_recording_file(path, &file, &ignored);
    sqlite3_close(file.database);
    return file.format_version != 0;
}

// One that is damaged, or of another release, is a recording all the same.
static bool check_is_recording(const char *path, struct error *error)
{
    unsigned char header[FILE_HEADER_BYTES] = {0};
    if (!read_header(path, header, error))
        return false;
    if (!is_database(header))
        return fail(error, REFUSAL("is not a cuadvise recording"), path);
    return read_big_endian(header + APPLICATION_ID_OFFSET, 4) == RECORDING_APPLICATION_ID ||
           (header_is_unmarked(header) && has_tables_of_recording(path)) ||
           fail(error, REFUSAL("is another program's database"), path);
}

bool destination_check(const char *path, struct error *error)
{
    struct stat status;
    if (path[0] == '\0')
        return fail(error, "the recording's name is empty: give -o the name of a file");
    if (lstat(path, &status) != 0)
        return errno == ENOENT ||
               fail(error, "cannot write %s: %s; choose another place with -o", path, strerror(errno));
    if (S_ISLNK(status.st_mode))
        return fail(error, REFUSAL("is a symbolic link that leads to no recording"), path);
    if (!S_ISREG(status.st_mode))
        return fail(error, "cannot write the recording to '%s': give -o the name of an ordinary file", path);
    return status.st_size == 0 || check_is_recording(path, error);
}

const char *destination_find(struct arena *arena, const char *name, struct error *error)
{
    struct stat status;
    const char *target =
        lstat(name, &status) == 0 && S_ISLNK(status.st_mode) ? path_resolve(arena, name) : NULL;
    const char *path = target ? target : name;
    return destination_check(path, error) ? path : NULL;
}

bool destination_check_output(const char *path, const char *kind, bool (*is_earlier_one)(const char *start),
                              struct error *error)
{
    struct stat status;
    unsigned char header[FILE_HEADER_BYTES + 1] = {0};
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0)
        return true;
    if (!read_header(path, header, error))
        return false;
    if (is_database(header)) // with `record`, -o names the recording
        return fail(error,
                    "%s is a recording or another database, which the %s would replace: -i names the "
                    "recording, and -o the %s",
                    path, kind, kind);
    return is_earlier_one((const char *)header) || fail(error, REFUSAL("is not a %s"), path, kind);
}
