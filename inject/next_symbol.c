#include "inject/next_symbol.h"

#include <dlfcn.h>
#include <errno.h>

void *next_symbol_find(const char *name)
{
    int saved_errno = errno;
    void *symbol = dlsym(RTLD_NEXT, name);
    errno = saved_errno;
    return symbol;
}
