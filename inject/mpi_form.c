#include "inject/mpi_form.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

#include "inject/next_symbol.h"

enum {
    NO_SUCH_FUNCTION = 16 // MPI_ERR_OTHER or MPI_ERR_INTERN
};

typedef int word_function(uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t,
                          uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t);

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

int mpi_forward(struct mpi_entry *entry, const uintptr_t words[MPI_CALL_WORDS])
{
    if (!entry->function)
        entry->function = mpi_function(entry->name);
    word_function *function = entry->function;
    if (!function)
        return NO_SUCH_FUNCTION;
    return function(words[0], words[1], words[2], words[3], words[4], words[5], words[6], words[7], words[8],
                    words[9], words[10], words[11], words[12]);
}
