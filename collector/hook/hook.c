#include "collector/hook/hook.h"

#include <gnu/libc-version.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "collector/hook/detours.h"

#define UNKNOWN_CODE "the C library has code that cuadvise cannot follow, or a debugger's breakpoint"
#define NOT_ALLOWED "this system does not let cuadvise hook the C library's system calls"

enum {
    PLACES_TO_TRY = 2048,
    MOST_LIBRARIES = 4,
};

static const char *problem = "the program does not use the GNU C library";
static hook_handler installed_handler;
static const void *frame_tables[MOST_LIBRARIES];
static size_t library_count;

// From glibc 2.32 on. The C library of the run counts, which may be newer than that of the build.
extern char libc_is_single_threaded __asm__("__libc_single_threaded") __attribute__((weak));

static bool has_one_thread(void)
{
    if (&libc_is_single_threaded)
        return libc_is_single_threaded;
    struct stat tasks;
    return stat("/proc/self/task", &tasks) == 0 && tasks.st_nlink == 3;
}

static bool is_at_least(const char *version)
{
    return strverscmp(gnu_get_libc_version(), version) >= 0;
}

static bool set_rights(unsigned char *start, unsigned char *end, int rights)
{
    uintptr_t first_page = (uintptr_t)start & -getauxval(AT_PAGESZ);
    return DIRECT_CALL(mprotect, first_page, (uintptr_t)end - first_page, rights) == 0;
}

// A place that is taken gives another, which may be near enough too.
static unsigned char *map_near(const unsigned char *code, size_t bytes)
{
    for (intptr_t i = 0; i < 2 * PLACES_TO_TRY; i++) {
        intptr_t wish = (intptr_t)code + (i % 2 == 0 ? -1 : 1) * (i / 2) * (JUMP_REACH_BYTES / PLACES_TO_TRY);
        long place = DIRECT_CALL(mmap, wish, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
        if (place < 0)
            return NULL;
        if (place > (intptr_t)code - JUMP_REACH_BYTES && place < (intptr_t)code + JUMP_REACH_BYTES)
            return (unsigned char *)place;
        DIRECT_CALL(munmap, place, bytes);
    }
    return NULL;
}

static bool apply(const struct detours *detours, const struct library_code *code, unsigned char *stubs)
{
    __builtin___clear_cache((char *)stubs, (char *)detours->next_stub);
    if (!set_rights(stubs, detours->next_stub, PROT_READ | PROT_EXEC) ||
        !set_rights(code->start, code->end, PROT_READ | PROT_WRITE | PROT_EXEC))
        return false;
    for (size_t i = 0; i < detours->patch_count; i++) {
        unsigned char *end = machine_write_patch(&detours->patches[i]);
        __builtin___clear_cache((char *)detours->patches[i].address, (char *)end);
    }
    set_rights(code->start, code->end, PROT_READ | PROT_EXEC);
    return true;
}

static const char *rewrite(struct library_code *code)
{
    static struct detours detours;
    size_t stubs_bytes = (code->site_count + 1) * MOST_STUB_BYTES;
    unsigned char *stubs = map_near(code->start, stubs_bytes + (code->site_count + 1) * MOST_FRAMES_BYTES);
    if (!stubs)
        return "there is no free address near the C library";
    detours.next_stub = stubs;
    detours.frames = stub_frames_begin(stubs + stubs_bytes);
    detours.patch_count = 0;
    if (library_count == MOST_LIBRARIES || detours_plan(&detours, code))
        return UNKNOWN_CODE;
    frame_tables[library_count++] = detours.frames.start;
    return apply(&detours, code, stubs) ? NULL : NOT_ALLOWED;
}

const char *hook_library(const struct dl_phdr_info *library, bool needs_gate)
{
    struct library_code *code = library_code_read(library);
    if (!code)
        return UNKNOWN_CODE;
    const char *failure = needs_gate && !code->gate ? UNKNOWN_CODE : rewrite(code);
    library_code_free(code);
    return failure;
}

// Before glibc 2.34, two more libraries made system calls of their own.
static bool is_c_library(const char *path)
{
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    bool is_former_part = strcmp(name, "libpthread.so.0") == 0 || strcmp(name, "librt.so.1") == 0;
    return strcmp(name, "libc.so.6") == 0 || (is_former_part && !is_at_least("2.34"));
}

static int visit_library(struct dl_phdr_info *library, size_t size, void *unused)
{
    (void)size;
    (void)unused;
    if (!is_c_library(library->dlpi_name))
        return 0;
    problem = hook_library(library, is_at_least("2.41"));
    return problem != NULL;
}

void hook_install(hook_handler handler)
{
    installed_handler = handler;
    if (!has_one_thread())
        problem = "a library started a thread before cuadvise could hook the C library's system calls";
    else if (!machine_is_supported())
        problem = "this processor has no XSAVE instruction";
    else
        dl_iterate_phdr(visit_library, NULL);
}

void hook_enable(void)
{
    machine_handler = installed_handler;
}

void hook_list_stub_frames(frames_reader read_table)
{
    for (size_t i = 0; i < library_count; i++)
        read_table(frame_tables[i]);
}

const char *hook_problem(void)
{
    return problem;
}
