#include "collector/mpi/mpi_library.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

#include "inject/next_symbol.h"

enum {
    LONGEST_VERSION_BYTES = 8192
};

static struct {
    size_t handle_bytes;
    int (*rank)(uintptr_t, int *);
    int (*size)(uintptr_t, int *);
    int (*is_inter)(uintptr_t, int *);
    int (*extent)(uintptr_t, intptr_t *, intptr_t *);
    int (*true_extent)(uintptr_t, intptr_t *, intptr_t *);
} mpi;

static void *function_in(const struct link_map *module, const char *name)
{
    void *handle = strstr(module->l_name, "/libmpi") ? dlopen(module->l_name, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    return handle ? dlsym(handle, name) : NULL;
}

void *mpi_function(const char *name)
{
    void *function = next_symbol_find(name);
    for (const struct link_map *module = _r_debug.r_map; module && !function; module = module->l_next)
        function = function_in(module, name);
    dlerror();
    return function;
}

// Intel MPI, MVAPICH and Cray's share MPICH's binary interface.
static size_t find_handle_bytes(void)
{
    static char version[LONGEST_VERSION_BYTES + 1];
    int length;
    int (*get_version)(char *, int *) = mpi_function("PMPI_Get_library_version");
    if (!get_version || get_version(version, &length) != 0 || mpi_function("PMPI_Abi_get_version"))
        return 0;
    if (strstr(version, "Open MPI"))
        return sizeof(void *);
    return strstr(version, "MPICH") || strstr(version, "MVAPICH") || strstr(version, "Intel(R) MPI")
               ? sizeof(int)
               : 0;
}

bool mpi_library_attach(void)
{
    mpi.handle_bytes = find_handle_bytes();
    mpi.rank = mpi_function("PMPI_Comm_rank");
    mpi.size = mpi_function("PMPI_Comm_size");
    mpi.is_inter = mpi_function("PMPI_Comm_test_inter");
    mpi.extent = mpi_function("PMPI_Type_get_extent");
    mpi.true_extent = mpi_function("PMPI_Type_get_true_extent");
    return mpi.handle_bytes > 0 && mpi.rank && mpi.size && mpi.is_inter && mpi.extent && mpi.true_extent;
}

uint64_t mpi_handle_at(uintptr_t handles, size_t index)
{
    return mpi.handle_bytes == sizeof(int) ? ((const unsigned *)handles)[index]
                                           : ((const uintptr_t *)handles)[index];
}

bool mpi_group_of(uintptr_t communicator, struct mpi_group *group)
{
    int is_inter = true;
    return mpi.is_inter(communicator, &is_inter) == 0 && !is_inter &&
           mpi.rank(communicator, &group->rank) == 0 && mpi.size(communicator, &group->size) == 0;
}

bool mpi_extent_of(uintptr_t type, intptr_t first, intptr_t last, struct mpi_extent *extent)
{
    intptr_t unused;
    intptr_t stride;
    intptr_t start;
    intptr_t bytes;
    if (mpi.extent(type, &unused, &stride) != 0 || mpi.true_extent(type, &start, &bytes) != 0)
        return false;
    extent->start = start + (stride < 0 ? last : first) * stride;
    extent->end = start + (stride < 0 ? first : last) * stride + bytes;
    return true;
}
