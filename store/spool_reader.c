#include "store/spool_reader.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "launchers.h"
#include "support/text.h"

enum {
    // For a file this small, a mapping's page faults cost more than a copy. It is the size of a brief
    // thread's.
    LARGEST_COPIED_BYTES = 64 << 10,
    READ_AHEAD_BYTES = 2048,
};

static const struct {
    size_t fixed_bytes;
    bool ends_in_text;
} shapes[SPOOL_TYPE_COUNT] = {
    [SPOOL_PADDING] = {sizeof(struct spool_header), false},
    [SPOOL_THREAD] = {sizeof(struct spool_thread), true},
    [SPOOL_EVENT] = {sizeof(struct spool_event), false},
    [SPOOL_STACK] = {sizeof(struct spool_stack), false},
    [SPOOL_SCRIPT_FRAME] = {sizeof(struct spool_script_frame), true},
    [SPOOL_MODULE] = {sizeof(struct spool_module), true},
    [SPOOL_NAME] = {sizeof(struct spool_name), true},
    [SPOOL_WORK] = {sizeof(struct spool_work), false},
    [SPOOL_CONTENT] = {sizeof(struct spool_content), false},
    [SPOOL_RANK] = {sizeof(struct spool_rank), false},
    [SPOOL_DEVICE] = {sizeof(struct spool_device), true},
    [SPOOL_NOTE] = {sizeof(struct spool_note), true},
    [SPOOL_SPAN] = {sizeof(struct spool_span), true},
    [SPOOL_KERNEL_CODE] = {sizeof(struct spool_kernel_code), false},
};

static bool fields_make_sense(const struct spool_header *record)
{
    const struct spool_event *event = (const struct spool_event *)record;
    const struct spool_stack *stack = (const struct spool_stack *)record;
    const struct spool_work *work = (const struct spool_work *)record;
    const struct spool_span *span = (const struct spool_span *)record;
    const struct spool_rank *rank = (const struct spool_rank *)record;
    switch (record->type) {
    case SPOOL_RANK:
        return rank->number < rank->job_size && rank->job_size <= MOST_RANKS;
    case SPOOL_EVENT:
        return event->operation < OP_COUNT && event->start_ns <= event->end_ns;
    case SPOOL_STACK:
        return stack->native_count <= spool_frame_count(stack);
    case SPOOL_WORK:
        return work->kind < WORK_KIND_COUNT && work->start_ns <= work->end_ns;
    case SPOOL_SPAN:
        return span->kind < SPAN_KIND_COUNT && span->start_ns <= span->end_ns;
    case SPOOL_KERNEL_CODE:
        return ((const struct spool_kernel_code *)record)->state < CODE_STATE_COUNT;
    default:
        return true;
    }
}

static bool makes_sense(const struct spool_header *record, size_t room)
{
    if (record->type >= SPOOL_TYPE_COUNT || record->size > room || record->size % SPOOL_ALIGNMENT != 0)
        return false;
    size_t fixed_bytes = shapes[record->type].fixed_bytes;
    if (record->size < fixed_bytes)
        return false;
    if (shapes[record->type].ends_in_text &&
        !memchr((const char *)record + fixed_bytes, '\0', record->size - fixed_bytes))
        return false;
    return fields_make_sense(record);
}

static const struct spool_header *record_at(const struct spool_file *file, size_t offset, bool *damaged)
{
    const struct spool_header *record = (const struct spool_header *)(file->data + offset);
    if (file->bytes - offset < sizeof *record || record->type == SPOOL_END)
        return NULL;
    // Only a record tells where the next one is, so the processor cannot read ahead by itself.
    __builtin_prefetch(file->data + LESSER(offset + READ_AHEAD_BYTES, file->bytes));
    __builtin_prefetch(file->data + LESSER(offset + READ_AHEAD_BYTES + 64, file->bytes));
    if (makes_sense(record, file->bytes - offset))
        return record;
    *damaged = true;
    return NULL;
}

// -1 after a failure, with errno set.
static int open_file(const struct spool *spool, const char *name)
{
    struct text path = {0};
    text_format(&path, "%s/%s", spool->folder, name);
    int descriptor = open(path.items, O_RDONLY | O_CLOEXEC);
    text_free(&path);
    return descriptor;
}

static void fail_to_read(struct spool *spool, const char *name, const char *cause)
{
    error_set(spool->error, "cannot read %s/%s: %s", spool->folder, name, cause);
    spool->has_failed = true;
}

static bool is_mapped(const struct spool_file *file)
{
    return file->bytes > LARGEST_COPIED_BYTES;
}

// NULL after a failure. Zeros, which end a file, stand for what is missing.
static void *copy_start(int descriptor, size_t bytes)
{
    void *data = allocate(bytes, 1);
    if (pread(descriptor, data, bytes, 0) >= 0)
        return data;
    free(data);
    return NULL;
}

static void load(struct spool *spool, struct spool_file *file)
{
    int descriptor = open_file(spool, file->name);
    void *data = NULL;
    if (descriptor >= 0)
        data = is_mapped(file) ? mmap(NULL, file->bytes, PROT_READ, MAP_PRIVATE, descriptor, 0)
                               : copy_start(descriptor, file->bytes);
    file->data = data == MAP_FAILED ? NULL : data;
    if (!file->data)
        fail_to_read(spool, file->name, strerror(errno));
    if (descriptor >= 0)
        close(descriptor);
}

static void unload(struct spool_file *file)
{
    if (file->data && is_mapped(file))
        munmap((void *)file->data, file->bytes);
    else
        free((void *)file->data);
    file->data = NULL;
}

const struct spool_header *spool_read(struct spool *spool, struct spool_place place, bool *damaged)
{
    struct spool_file *file = &spool->files.items[place.file];
    if (spool->last_used && spool->last_used != file && spool->last_used->fetches_left == 0)
        unload(spool->last_used);
    spool->last_used = file;
    if (!file->data && !spool->has_failed)
        load(spool, file);
    return spool->has_failed ? NULL : record_at(file, place.offset, damaged);
}

void spool_announce(struct spool *spool, struct spool_place place)
{
    spool->files.items[place.file].fetches_left++;
}

const void *spool_fetch(struct spool *spool, struct spool_place place, enum spool_type type)
{
    bool damaged = false;
    const struct spool_header *record = spool_read(spool, place, &damaged);
    spool->last_used->fetches_left--;
    if (!spool->has_failed && (!record || record->type != type))
        fail_to_read(spool, spool->last_used->name, "it was changed meanwhile; import the folder again");
    return spool->has_failed ? NULL : record;
}

// A file without its first record is one that the collector had no room to start.
static void add_file(struct spool *spool, const char *name, size_t bytes, const struct spool_file *start)
{
    bool damaged = false;
    const struct spool_header *first = record_at(start, 0, &damaged);
    if (!first || first->type != SPOOL_THREAD ||
        ((const struct spool_thread *)first)->version != SPOOL_VERSION)
        return;
    array_push(&spool->files, (struct spool_file){arena_string(&spool->arena, name),
                                                  arena_copy(&spool->arena, first, first->size), bytes});
}

static void list_file(struct spool *spool, const char *name)
{
    int descriptor = open_file(spool, name);
    if (descriptor < 0) {
        fail_to_read(spool, name, strerror(errno));
        return;
    }
    struct stat status;
    size_t bytes = fstat(descriptor, &status) == 0 ? (size_t)status.st_size : 0;
    struct spool_header first = {0};
    bool has_header = pread(descriptor, &first, sizeof first, 0) == sizeof first;
    struct spool_file start = {.bytes = has_header ? LESSER(first.size, bytes) : 0};
    start.data = copy_start(descriptor, start.bytes);
    if (start.data)
        add_file(spool, name, bytes, &start);
    else
        fail_to_read(spool, name, strerror(errno));
    free((void *)start.data);
    close(descriptor);
}

static int compare_files(const void *left_pointer, const void *right_pointer)
{
    const struct spool_thread *left = ((const struct spool_file *)left_pointer)->thread;
    const struct spool_thread *right = ((const struct spool_file *)right_pointer)->thread;
    if (left->process_key != right->process_key)
        return COMPARE(left->process_key, right->process_key);
    return left->pid != right->pid ? COMPARE(left->pid, right->pid) : COMPARE(left->tid, right->tid);
}

void spool_open(struct spool *spool, const char *folder, struct error *error)
{
    DIR *listing = opendir(folder);
    *spool = (struct spool){folder, error, .has_failed = !listing};
    if (!listing) {
        error_set(error, "cannot read the spool %s: %s", folder, strerror(errno));
        return;
    }
    for (const struct dirent *entry; !spool->has_failed && (entry = readdir(listing));) {
        if (ends_with(entry->d_name, SPOOL_SUFFIX))
            list_file(spool, entry->d_name);
    }
    closedir(listing);
    array_sort(&spool->files, compare_files);
}

void spool_drop_pages(const struct spool *spool)
{
    array_each (file, &spool->files) {
        if (file->data && is_mapped(file))
            madvise((void *)file->data, file->bytes, MADV_DONTNEED);
    }
}

void spool_release(struct spool *spool)
{
    array_each (file, &spool->files)
        unload(file);
    array_free(&spool->files);
    arena_free(&spool->arena);
}

void spool_remove(const char *folder)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        if (ends_with(entry->d_name, SPOOL_SUFFIX))
            unlinkat(dirfd(listing), entry->d_name, 0);
    }
    closedir(listing);
    rmdir(folder);
}
