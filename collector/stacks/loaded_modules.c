#include "collector/stacks/loaded_modules.h"

#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

#include "collector/stacks/running_identity.h"

enum {
    MAX_DRIVER_MODULES = 16
};

struct extent {
    atomic_uintptr_t start;
    atomic_uintptr_t end;
};

static struct extent own_module;
static struct extent driver_modules[MAX_DRIVER_MODULES];
static atomic_uint driver_module_count;
static _Atomic(const char *) hazard;
static _Atomic(const char *) network_hazard;

// The loader's lock, which dl_iterate_phdr holds, covers this.
static unsigned long long changes_written;

struct listing {
    struct thread_state *thread;
    uint64_t time_ns;
    bool started;
};

static bool holds(const struct extent *extent, uintptr_t address)
{
    return address >= extent->start && address < extent->end;
}

bool loaded_modules_is_collector(uintptr_t address)
{
    return holds(&own_module, address);
}

bool loaded_modules_is_driver(const void *address)
{
    unsigned count = atomic_load(&driver_module_count);
    for (unsigned i = 0; i < count; i++) {
        if (holds(&driver_modules[i], (uintptr_t)address))
            return true;
    }
    return false;
}

const char *loaded_modules_hazard(bool is_mpi_followed)
{
    return hazard || is_mpi_followed ? hazard : network_hazard;
}

static void remember_if_hazard(const char *path)
{
    static const struct {
        const char *name;
        const char *reason;
        _Atomic(const char *) *first;
    } hazards[] = {
        {"/libmpi", "the program uses MPI in a way that cannot be followed", &network_hazard},
        {"/libibverbs.", "the program uses RDMA", &network_hazard},
        {"/liburing", "the program uses io_uring", &hazard},
        {"/libaio.", "the program uses asynchronous I/O", &hazard},
    };
    for (size_t i = 0; i < COUNT_OF(hazards); i++) {
        if (!*hazards[i].first && strstr(path, hazards[i].name))
            *hazards[i].first = hazards[i].reason;
    }
}

static void remember_if_driver(const char *path, const struct spool_module *module)
{
    bool is_driver =
        strstr(path, "/libcuda.so") || strstr(path, "/libcupti.so") || strstr(path, "/libnvidia-");
    unsigned count = atomic_load(&driver_module_count);
    if (!is_driver || count == MAX_DRIVER_MODULES || loaded_modules_is_driver((void *)module->start))
        return;
    driver_modules[count].start = module->start;
    driver_modules[count].end = module->end;
    atomic_store(&driver_module_count, count + 1);
}

static void remember_if_own(const struct spool_module *module)
{
    if ((uintptr_t)&own_module < module->start || (uintptr_t)&own_module >= module->end)
        return;
    own_module.start = module->start;
    own_module.end = module->end;
}

static void measure(const struct dl_phdr_info *info, struct spool_module *module)
{
    module->bias = info->dlpi_addr;
    module->start = UINT64_MAX;
    for (int i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        uint64_t start = info->dlpi_addr + segment->p_vaddr;
        if (segment->p_type != PT_LOAD)
            continue;
        if (start < module->start)
            module->start = start;
        if (start + segment->p_memsz > module->end)
            module->end = start + segment->p_memsz;
    }
}

static int write_module(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    struct listing *listing = context;
    unsigned long long changes = info->dlpi_adds + info->dlpi_subs;
    if (!listing->started && changes == changes_written)
        return 1;
    listing->started = true;
    changes_written = changes;

    struct spool_module module = {.time_ns = listing->time_ns};
    measure(info, &module);
    module.identity = running_identity_of(info, module.start);
    const char *path = info->dlpi_name; // empty for the executable
    char absolute[PATH_MAX];
    if (path[0] != '\0' && path[0] != '/' && realpath(path, absolute))
        path = absolute;
    remember_if_driver(path, &module);
    remember_if_own(&module);
    remember_if_hazard(path);
    spool_append(&listing->thread->spool, SPOOL_MODULE, &module, sizeof module, path);
    return 0;
}

void loaded_modules_update(struct thread_state *thread)
{
    struct listing listing = {.thread = thread, .time_ns = clock_now_ns()};
    dl_iterate_phdr(write_module, &listing);
}

static int read_unloads(struct dl_phdr_info *info, size_t size, void *unloads)
{
    (void)size;
    *(unsigned long long *)unloads = info->dlpi_subs;
    return 1;
}

unsigned long long loaded_modules_count_unloads(void)
{
    unsigned long long unloads = 0;
    dl_iterate_phdr(read_unloads, &unloads);
    return unloads;
}

struct search {
    const atomic_uintptr_t *addresses;
    size_t count;
    size_t found;
};

static int count_in_module(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    struct search *search = context;
    struct spool_module module = {0};
    measure(info, &module);
    for (size_t i = 0; i < search->count; i++)
        search->found += search->addresses[i] >= module.start && search->addresses[i] < module.end;
    return 0;
}

size_t loaded_modules_count_inside(const atomic_uintptr_t *addresses, size_t count)
{
    struct search search = {addresses, count, 0};
    dl_iterate_phdr(count_in_module, &search);
    return search.found;
}
