#include "store/opening.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

#include "store/btree_format.h"
#include "store/limits.h"
#include "store/reloaded.h"
#include "store/tables.h"

#define FOREIGN                                                                                             \
    "%s is not a cuadvise recording, but another program's database: name the file that `cuadvise record` " \
    "wrote"

static bool check_file(const char *path, uint64_t *file_bytes, struct error *error)
{
    struct stat status;
    if (stat(path, &status) != 0) {
        if (errno != ENOENT)
            return fail(error, "cannot read %s: %s", path, strerror(errno));
        return fail(
            error,
            "there is no recording at %s: make one with `cuadvise record PROGRAM`, or name one with -i",
            path);
    }
    if (!S_ISREG(status.st_mode))
        return fail(error, "%s is not a file: name the file that `cuadvise record` wrote", path);
    *file_bytes = (uint64_t)status.st_size;
    return status.st_size > 0 || fail(error, "%s is empty: record the program again", path);
}

static bool check_identity(const unsigned char *header, const char *path, uint64_t file_bytes,
                           struct error *error)
{
    if (memcmp(header, FILE_MAGIC, LESSER(file_bytes, sizeof FILE_MAGIC)) != 0)
        return fail(error, "%s is not a cuadvise recording: name the file that `cuadvise record` wrote",
                    path);
    if (file_bytes < FILE_HEADER_BYTES)
        return fail(error, DAMAGED("it is truncated within its header"), path);
    return read_big_endian(header + APPLICATION_ID_OFFSET, 4) == RECORDING_APPLICATION_ID ||
           header_is_unmarked(header) || fail(error, FOREIGN, path);
}

static bool check_version(uint32_t version, const char *path, struct error *error)
{
    if (version >= FIRST_FORMAT_VERSION && version <= RECORDING_FORMAT_VERSION)
        return true;
    return fail(error, "%s has format version %u, and this cuadvise reads versions %d to %d: %s", path,
                version, FIRST_FORMAT_VERSION, RECORDING_FORMAT_VERSION,
                version > RECORDING_FORMAT_VERSION ? "upgrade cuadvise" : "record the program again");
}

static bool check_length(const unsigned char *header, const char *path, uint64_t file_bytes,
                         struct error *error)
{
    uint64_t page_bytes = read_big_endian(header + PAGE_BYTES_OFFSET, 2);
    uint64_t whole_bytes =
        (page_bytes == 1 ? 1 << 16 : page_bytes) * read_big_endian(header + PAGE_COUNT_OFFSET, 4);
    return file_bytes >= whole_bytes || fail(error,
                                             "%s is truncated, with %" PRIu64 " of its %" PRIu64
                                             " bytes: copy it again, or record the program again",
                                             path, file_bytes, whole_bytes);
}

static bool check_header(const char *path, unsigned char *header, struct recording_file *file,
                         struct error *error)
{
    FILE *stream = fopen(path, "rbe");
    bool is_read = (stream && fread(header, 1, FILE_HEADER_BYTES, stream) > 0) ||
                   fail(error, "cannot read %s: %s", path, strerror(errno));
    if (stream)
        fclose(stream);
    file->format_version = read_big_endian(header + USER_VERSION_OFFSET, 4);
    return is_read && check_identity(header, path, file->bytes, error) &&
           (header_is_unmarked(header) || check_version(file->format_version, path, error)) &&
           check_length(header, path, file->bytes, error);
}

// Unless the file is taken as immutable, SQLite follows a journal beside it, and may make files of its own.
static bool connect_to(const char *path, sqlite3 **database, struct error *error)
{
    struct text uri = {0};
    text_append(&uri, path[0] == '/' ? "file:" : "file:./");
    for (const char *next = path; *next; next++)
        text_format(&uri, "%%%02x", (unsigned char)*next);
    text_append(&uri, "?immutable=1");
    int status = sqlite3_open_v2(uri.items, database,
                                 SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_URI, NULL);
    text_free(&uri);
    return status == SQLITE_OK || fail(error, "cannot read %s: %s", path, sqlite3_errmsg(*database));
}

// Its tables must be tables: a view could compute for ever.
static void distrust(sqlite3 *database)
{
    sqlite3_db_config(database, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_db_config(database, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    sqlite3_db_config(database, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    sqlite3_drop_modules(database, NULL);
    sqlite3_limit(database, SQLITE_LIMIT_LENGTH, 2 * LONGEST_COMMAND_BYTES);
    sqlite3_exec(database, "PRAGMA cell_size_check = ON", NULL, NULL, NULL);
}

static bool check_tables(const char *path, struct recording_file *file, struct error *error)
{
    file->format_version = format_version_of_tables(file->database);
    if (file->format_version == 0)
        return fail(error, FOREIGN, path);
    return file->format_version <= RECORDING_FORMAT_VERSION ||
           fail(error, "%s has the tables of a newer format than this cuadvise reads: upgrade cuadvise",
                path);
}

bool open_recording_file(const char *path, struct recording_file *file, struct error *error)
{
    unsigned char header[FILE_HEADER_BYTES] = {0};
    *file = (struct recording_file){0};
    if (!check_file(path, &file->bytes, error) || !check_header(path, header, file, error) ||
        !connect_to(path, &file->database, error))
        return false;
    distrust(file->database);
    return !header_is_unmarked(header) || check_tables(path, file, error);
}
