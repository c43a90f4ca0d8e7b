// The program gives memory back, or changes its mapping: no guard may stay on it.
#include <dlfcn.h>
#include <malloc.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "collector/guard/host_events.h"
#include "collector/guard/host_pages.h"
#include "collector/guard/protection.h"
#include "collector/session/spans.h"
#include "inject/next_symbol.h"
#include "spool_format.h"

// The header of a block with its own mapping is on a guarded page, and malloc_usable_size reads it.
static size_t block_bytes(void *block)
{
    uintptr_t header_bytes = 2 * sizeof(size_t);
    uintptr_t header = (uintptr_t)block - header_bytes;
    if (header != page_floor(header) || guard_is_busy() ||
        guard_first_readable(header, header + header_bytes).start == header)
        return malloc_usable_size(block);
    guard_suspend(header, header_bytes, false);
    protection_let_pass(true);
    size_t bytes = malloc_usable_size(block);
    protection_let_pass(false);
    guard_resume(header, header_bytes);
    return bytes;
}

// A block with a mapping of its own is unmapped inside the C library, unseen.
static void before_release(void *block, unsigned touch_flags)
{
    bool may_have_own_mapping = (uintptr_t)block - page_floor((uintptr_t)block) == 2 * sizeof(size_t);
    if (!block || !collector.takes_evidence || !(may_have_own_mapping || guard_may_overlap(0, UINTPTR_MAX)))
        return;
    size_t bytes = block_bytes(block);
    if (bytes < collector.page_bytes)
        return;
    host_events_access((uintptr_t)block, bytes, touch_flags);
    if (may_have_own_mapping)
        host_pages_forget();
}

static _Atomic(void *) next_free;
static _Atomic(void *) next_realloc;

// Otherwise the first call may come from dlerror, whose state dlsym would then free.
__attribute__((constructor)) static void find_heap_functions(void)
{
    next_symbol(&next_free, "free");
    next_symbol(&next_realloc, "realloc");
}

EXPORTED void free(void *block)
{
    // dlsym may free its last error message while it looks up `free`. That one block leaks.
    static THREAD_LOCAL bool looking_up;
    if (!next_free && looking_up)
        return;
    looking_up = !next_free;
    void (*release)(void *) = (__typeof__(release))next_symbol(&next_free, "free");
    before_release(block, TOUCH_WRITE | TOUCH_RELEASED);
    release(block);
}

EXPORTED void *realloc(void *block, size_t bytes)
{
    before_release(block, TOUCH_READ | TOUCH_WRITE);
    return ((__typeof__(&realloc))next_symbol(&next_realloc, "realloc"))(block, bytes);
}

static void before_remapping(const void *address, size_t bytes, unsigned touch_flags)
{
    host_events_access((uintptr_t)address, bytes, touch_flags);
    host_pages_forget();
}

EXPORTED int munmap(void *address, size_t bytes)
{
    before_remapping(address, bytes, TOUCH_WRITE | TOUCH_RELEASED);
    return NEXT(munmap)(address, bytes);
}

EXPORTED void *mmap(void *address, size_t bytes, int rights, int flags, int file, off_t offset)
{
    if (flags & MAP_FIXED)
        before_remapping(address, bytes, TOUCH_WRITE | TOUCH_RELEASED);
    return NEXT(mmap)(address, bytes, rights, flags, file, offset);
}

EXPORTED void *mmap64(void *address, size_t bytes, int rights, int flags, int file, off64_t offset)
{
    return mmap(address, bytes, rights, flags, file, offset);
}

EXPORTED int mprotect(void *address, size_t bytes, int rights)
{
    before_remapping(address, bytes, TOUCH_READ | TOUCH_WRITE | TOUCH_UNCERTAIN);
    return NEXT(mprotect)(address, bytes, rights);
}

EXPORTED void *mremap(void *address, size_t old_bytes, size_t new_bytes, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    void *new_address = flags & MREMAP_FIXED ? va_arg(arguments, void *) : NULL;
    va_end(arguments);
    before_remapping(address, old_bytes, TOUCH_READ | TOUCH_WRITE | TOUCH_UNCERTAIN);
    return NEXT(mremap)(address, old_bytes, new_bytes, flags, new_address);
}

EXPORTED int dlclose(void *library)
{
    int result = spans_close_library(library);
    host_pages_forget();
    return result;
}
