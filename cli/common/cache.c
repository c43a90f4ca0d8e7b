#include "cli/common/cache.h"

#include <stdlib.h>
#include <sys/stat.h>

const char *cache_folder(struct arena *arena)
{
    const char *chosen = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    const char *caches =
        chosen && chosen[0] == '/' ? chosen : arena_format(arena, "%s/.cache", home ? home : "");
    const char *ours = arena_format(arena, "%s/cuadvise", caches);
    mkdir(caches, 0700);
    mkdir(ours, 0700);
    return ours;
}
