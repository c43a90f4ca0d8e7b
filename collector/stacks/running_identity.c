#include "collector/stacks/running_identity.h"

#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    REMEMBERED_FILES = 64
};

// Those of modules without a build ID, since the last one was unloaded.
static struct {
    uintptr_t start;
    struct module_identity identity;
} known_files[REMEMBERED_FILES];
static size_t known_count;
static unsigned long long known_unloads;

static size_t aligned(size_t bytes, size_t alignment)
{
    return (bytes + alignment - 1) / alignment * alignment;
}

static bool find_in_notes(const char *notes, const ElfW(Phdr) * segment, struct module_identity *identity)
{
    size_t alignment = segment->p_align == 8 ? 8 : 4;
    for (size_t offset = 0; offset + sizeof(ElfW(Nhdr)) <= segment->p_memsz;) {
        const ElfW(Nhdr) *note = (const ElfW(Nhdr) *)(notes + offset);
        size_t contents = aligned(offset + sizeof *note + note->n_namesz, alignment);
        if (contents + note->n_descsz > segment->p_memsz)
            return false;
        if (note->n_type == NT_GNU_BUILD_ID && note->n_descsz > 0 && note->n_namesz == sizeof ELF_NOTE_GNU &&
            memcmp(note + 1, ELF_NOTE_GNU, sizeof ELF_NOTE_GNU) == 0) {
            *identity = module_identity_of_build(notes + contents, note->n_descsz);
            return true;
        }
        offset = aligned(contents + note->n_descsz, alignment);
    }
    return false;
}

// A tool that rewrites a module may leave its notes outside of what is loaded.
static bool is_loaded(const struct dl_phdr_info *info, const ElfW(Phdr) * part)
{
    for (const ElfW(Phdr) *segment = info->dlpi_phdr; segment < info->dlpi_phdr + info->dlpi_phnum;
         segment++) {
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_R && segment->p_vaddr <= part->p_vaddr &&
            part->p_vaddr + part->p_memsz <= segment->p_vaddr + segment->p_filesz)
            return true;
    }
    return false;
}

static bool find_build_id(const struct dl_phdr_info *info, struct module_identity *identity)
{
    for (const ElfW(Phdr) *segment = info->dlpi_phdr; segment < info->dlpi_phdr + info->dlpi_phnum;
         segment++) {
        if (segment->p_type == PT_NOTE && is_loaded(info, segment) &&
            find_in_notes((const char *)(info->dlpi_addr + segment->p_vaddr), segment, identity))
            return true;
    }
    return false;
}

static bool line_holds(const char *line, uintptr_t address)
{
    char *dash;
    uintptr_t start = strtoull(line, &dash, 16);
    return *dash == '-' && start <= address && address < strtoull(dash + 1, NULL, 16);
}

// The line of /proc/self/maps, or NULL. This may run in a fault handler, so it does without stdio.
static const char *find_mapping(long maps, uintptr_t address)
{
    static char chunk[4096];
    static char line[PATH_MAX + 256];
    size_t length = 0;
    for (long count; (count = syscall(SYS_read, maps, chunk, sizeof chunk)) > 0;) {
        for (long i = 0; i < count; i++) {
            if (chunk[i] != '\n') {
                line[length] = chunk[i];
                length += length + 1 < sizeof line;
                continue;
            }
            line[length] = '\0';
            length = 0;
            if (line_holds(line, address))
                return line;
        }
    }
    return NULL;
}

// The kernel's path for a mapping follows the file when that is moved, and leads nowhere once it is deleted.
static struct module_identity identity_of_mapped_file(uintptr_t address)
{
    long maps = syscall(SYS_openat, AT_FDCWD, "/proc/self/maps", O_RDONLY | O_CLOEXEC);
    if (maps < 0)
        return (struct module_identity){0};
    const char *line = find_mapping(maps, address);
    syscall(SYS_close, maps);
    const char *path = line ? strchr(line, '/') : NULL;
    struct stat status;
    return path && stat(path, &status) == 0 ? module_identity_of_file(&status) : (struct module_identity){0};
}

struct module_identity running_identity_of(const struct dl_phdr_info *info, uintptr_t start)
{
    struct module_identity identity;
    if (find_build_id(info, &identity))
        return identity;
    if (known_unloads != info->dlpi_subs)
        known_count = 0;
    known_unloads = info->dlpi_subs;
    for (size_t i = 0; i < known_count; i++) {
        if (known_files[i].start == start)
            return known_files[i].identity;
    }
    identity = identity_of_mapped_file(start);
    if (known_count < REMEMBERED_FILES) {
        known_files[known_count].start = start;
        known_files[known_count++].identity = identity;
    }
    return identity;
}
