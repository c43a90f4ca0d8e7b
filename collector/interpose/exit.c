// These end a process without its exit handlers, and CUPTI's last records would be lost.
#include <stdlib.h>
#include <unistd.h>

#include "collector/session/housekeeper.h"
#include "collector/spool/collector.h"
#include "inject/next_symbol.h"

static __typeof__(&_exit) next_exit;

// A signal handler, or the child of a fork, cannot safely look it up.
__attribute__((constructor)) static void find_exit(void)
{
    next_exit = NEXT(_exit);
}

EXPORTED void _exit(int status)
{
    housekeeper_flush_now();
    (next_exit ? next_exit : NEXT(_exit))(status);
    __builtin_unreachable();
}

EXPORTED void _Exit(int status)
{
    _exit(status);
}
