#include "fixer/base/system_symbols.h"

#include <dlfcn.h>
#include <fnmatch.h>
#include <gnu/lib-names.h>
#include <link.h>
#include <stdatomic.h>
#include <string.h>
#include <time.h>

void *system_dlsym_address(void)
{
    static _Atomic(void *) address;
    if (!address)
        address = dlvsym(RTLD_NEXT, "dlsym", FIRST_GLIBC);
    return address;
}

// RTLD_NEXT goes by the caller's address, so this must not end in a jump.
void *system_symbol(void *handle, const char *name)
{
    void *volatile symbol = ((__typeof__(&dlsym))system_dlsym_address())(handle, name);
    return symbol;
}

static int is_network_library(struct dl_phdr_info *module, size_t bytes, void *unused)
{
    (void)bytes;
    (void)unused;
    return fnmatch("lib@(ibverbs|fabric|uct)[.-]*", basename(module->dlpi_name), FNM_EXTMATCH) == 0;
}

bool has_network_library(void)
{
    return dl_iterate_phdr(is_network_library, NULL);
}

int64_t system_clock_ns(void)
{
    static _Atomic(__typeof__(&clock_gettime)) read_clock;
    struct timespec now;
    if (!read_clock)
        read_clock = system_symbol(dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD), "clock_gettime");
    read_clock(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static int match_module(struct dl_phdr_info *module, size_t bytes, void *context)
{
    (void)bytes;
    struct module_place *place = context;
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        uintptr_t start = module->dlpi_addr + segment->p_vaddr;
        if (segment->p_type != PT_LOAD || place->offset - start >= segment->p_memsz)
            continue;
        *place = (struct module_place){basename(module->dlpi_name), place->offset - module->dlpi_addr, start,
                                       start + segment->p_memsz};
        return true;
    }
    return false;
}

bool module_place_find(uintptr_t address, struct module_place *place)
{
    place->offset = address;
    return dl_iterate_phdr(match_module, place);
}
