#include "collector/spool/spool_writer.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "collector/spool/collector.h"
#include "inject/next_symbol.h"
#include "inject/thread_id.h"

// Chunks grow, so that a short-lived thread costs little disk and a busy one few system calls. Each
// starts at a multiple of its size, so that Linux can keep it in one piece.
enum {
    FIRST_CHUNK_BYTES = 64 << 10,
    LARGEST_CHUNK_BYTES = 512 << 10,
    FILE_NAME_BYTES = 64,
};

static char folder_path[PATH_MAX - FILE_NAME_BYTES];
static char executable[PATH_MAX];
static uint64_t process_key;
static int process_id; // the child of a vfork writes for its parent
static atomic_uint file_count;
static atomic_uint_fast64_t taken_bytes;
static _Atomic(struct spool_thread *) loss_record; // the first file's, which stays mapped

bool spool_set_folder(const char *folder)
{
    if (strlen(folder) >= sizeof folder_path)
        return false;
    snprintf(folder_path, sizeof folder_path, "%s", folder);
    if (readlink("/proc/self/exe", executable, sizeof executable - 1) < 0)
        executable[0] = '\0';
    process_id = getpid();
    process_key = collector.first_range_ns != 0 ? collector.first_range_ns : clock_now_ns();
    return true;
}

static size_t aligned(size_t bytes)
{
    return (bytes + SPOOL_ALIGNMENT - 1) & ~(size_t)(SPOOL_ALIGNMENT - 1);
}

// The file is opened anew for each chunk: programs close descriptors that they do not know.
static int open_file(const struct spool_writer *writer)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%d-%llx-%u" SPOOL_SUFFIX, folder_path, process_id,
             (unsigned long long)process_key, writer->serial);
    return open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
}

// Growing a file past the limit raises SIGXFSZ, which would end the program.
static bool within_file_size_limit(size_t bytes)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) != 0 || bytes <= limit.rlim_cur;
}

// The program's own files need room too, and so will the recording: as much stays free as this process took.
static bool leaves_room(int file, size_t bytes)
{
    struct statfs disk;
    return fstatfs(file, &disk) != 0 || disk.f_blocks == 0 ||
           (uint64_t)disk.f_bavail * (uint64_t)disk.f_frsize >= taken_bytes + 2 * bytes;
}

// Disk space is reserved first: a store to an unbacked page of a full disk raises SIGBUS. Returns an errno.
static int grow(int file, size_t offset, size_t bytes)
{
    if (!within_file_size_limit(offset + bytes))
        return EFBIG;
    if (!leaves_room(file, bytes))
        return ENOSPC;
    int cause = EINTR;
    while (cause == EINTR)
        cause = posix_fallocate(file, (off_t)offset, (off_t)bytes);
    taken_bytes += cause == 0 ? bytes : 0;
    return cause;
}

// Not inlined, so that only a failure needs this much stack.
__attribute__((noinline)) static void report_stop(int cause)
{
    char whole[PATH_MAX];
    char stopped[PATH_MAX];
    snprintf(whole, sizeof whole, "%s/" SPOOL_WHOLE_NAME, folder_path);
    snprintf(stopped, sizeof stopped, "%s/" SPOOL_STOPPED_PREFIX "%d", folder_path, cause);
    rename(whole, stopped);
}

// One write brings all the pages into memory, in a quarter of the time that a fault on each would take. If it
// fails, those faults do it.
static void fetch_pages(int file, size_t offset, size_t bytes)
{
    static char zeros[LARGEST_CHUNK_BYTES];
    ssize_t written = pwrite(file, zeros, bytes, (off_t)offset);
    (void)written;
}

static void *map_part(const struct spool_writer *writer, size_t offset, size_t bytes)
{
    int file = open_file(writer);
    int cause = file < 0 ? errno : grow(file, offset, bytes);
    void *mapping = MAP_FAILED;
    bool is_later_chunk = offset > 0; // most threads use little of their first
    if (cause == 0 && is_later_chunk)
        fetch_pages(file, offset, bytes);
    if (cause == 0)
        mapping = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, (off_t)offset);
    if (mapping == MAP_FAILED)
        report_stop(cause != 0 ? cause : errno);
    if (file >= 0)
        close(file);
    return mapping == MAP_FAILED ? NULL : mapping;
}

static void finish_chunk(struct spool_writer *writer)
{
    size_t rest = writer->chunk_bytes - writer->used_bytes;
    if (rest > 0)
        spool_commit(writer, writer->chunk + writer->used_bytes, SPOOL_PADDING, rest);
    NEXT(munmap)(writer->chunk, writer->chunk_bytes);
    writer->chunk = NULL;
}

static bool start_chunk(struct spool_writer *writer, size_t bytes)
{
    unsigned char *chunk = map_part(writer, writer->file_bytes, bytes);
    if (!chunk)
        return false;
    if (writer->chunk)
        finish_chunk(writer);
    writer->chunk = chunk;
    writer->chunk_bytes = bytes;
    writer->used_bytes = 0;
    writer->file_bytes += bytes;
    return true;
}

static bool start_file(struct spool_writer *writer)
{
    writer->serial = atomic_fetch_add(&file_count, 1);
    if (!start_chunk(writer, FIRST_CHUNK_BYTES))
        return false;
    struct spool_thread *record = (struct spool_thread *)writer->chunk;
    record->version = SPOOL_VERSION;
    record->process_key = process_key;
    record->pid = (uint32_t)process_id;
    record->tid = (uint32_t)thread_id_get();
    memcpy(record->executable, executable, strlen(executable) + 1);
    spool_commit(writer, record, SPOOL_THREAD, sizeof *record + strlen(executable) + 1);
    if (writer->serial == 0)
        loss_record = map_part(writer, 0, sizeof *record);
    return loss_record != NULL;
}

static bool make_room(struct spool_writer *writer, size_t bytes)
{
    if (!writer->chunk && !start_file(writer))
        return false;
    if (writer->used_bytes + bytes <= writer->chunk_bytes)
        return true;
    size_t so_far = writer->file_bytes;
    return start_chunk(writer, so_far < LARGEST_CHUNK_BYTES ? so_far : LARGEST_CHUNK_BYTES);
}

void *spool_reserve(struct spool_writer *writer, size_t bytes)
{
    if (!writer->failed && make_room(writer, aligned(bytes)))
        return writer->chunk + writer->used_bytes;
    writer->failed = true;
    spool_count_losses(1);
    return NULL;
}

void spool_commit(struct spool_writer *writer, void *record, enum spool_type type, size_t bytes)
{
    struct spool_header *header = record;
    header->size = (uint32_t)aligned(bytes);
    __atomic_store_n(&header->type, (uint32_t)type, __ATOMIC_RELEASE);
    writer->used_bytes += aligned(bytes);
}

void spool_append(struct spool_writer *writer, enum spool_type type, const void *fixed, size_t fixed_bytes,
                  const char *text)
{
    const size_t header_bytes = sizeof(struct spool_header);
    size_t length = text ? strnlen(text, SPOOL_MAX_TEXT) : 0;
    size_t bytes = fixed_bytes + (text ? length + 1 : 0);
    unsigned char *record = spool_reserve(writer, bytes);
    if (!record)
        return;
    memcpy(record + header_bytes, (const unsigned char *)fixed + header_bytes, fixed_bytes - header_bytes);
    if (text)
        memcpy(record + fixed_bytes, text, length);
    spool_commit(writer, record, type, bytes);
}

void spool_count_losses(size_t count)
{
    struct spool_thread *record = loss_record;
    const uint32_t most = UINT32_MAX / 2;
    if (record && count > 0 && __atomic_load_n(&record->lost_records, __ATOMIC_RELAXED) < most)
        __atomic_fetch_add(&record->lost_records, count < most ? (uint32_t)count : most, __ATOMIC_RELAXED);
}

void spool_close(struct spool_writer *writer)
{
    if (writer->chunk)
        NEXT(munmap)(writer->chunk, writer->chunk_bytes);

    *writer = (struct spool_writer){0};
}
