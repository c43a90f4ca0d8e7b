// Preloaded, it makes dlopen act as on a machine without the libraries whose names hold $HIDDEN_LIBRARY,
// except those in $SHOWN_FOLDER.
#include <dlfcn.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

void *dlopen(const char *name, int flags)
{
    __typeof__(&dlopen) real = (__typeof__(real))dlsym(RTLD_NEXT, "dlopen");
    const char *hidden = getenv("HIDDEN_LIBRARY");
    const char *shown = getenv("SHOWN_FOLDER");
    bool is_hidden = name && hidden && strstr(name, hidden) && !(shown && strstr(name, shown));
    return real(is_hidden ? "/absent/library.so" : name, flags);
}
