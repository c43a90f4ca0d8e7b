#include "support/write_failure.h"

#include <errno.h>

const char *write_failure_advice(int cause)
{
    switch (cause) {
    case EFBIG:
        return "raise the limit on file sizes (`ulimit -f`)";
    case ENOSPC:
    case EDQUOT:
        return "free some space, or choose another disk with -o";
    case EMFILE:
        return "raise the limit on open files (`ulimit -n`)";
    case ENOMEM:
        return "raise the limit on memory (`ulimit -v`) or on mappings (vm.max_map_count)";
    default:
        return "choose another place with -o";
    }
}
