// Stands for a program's own copy of a library that cuadvise bundles. cuadvise must never call it.
#include <stdlib.h>

const int is_impostor = 1;

#define FORBIDDEN(name) \
    void name(void);    \
    void name(void)     \
    {                   \
        abort();        \
    }

FORBIDDEN(unw_backtrace)
FORBIDDEN(_Ux86_64_getcontext)
FORBIDDEN(_ULx86_64_init_local)
FORBIDDEN(_ULx86_64_step)
FORBIDDEN(sqlite3_open_v2)
FORBIDDEN(sqlite3_prepare_v2)
