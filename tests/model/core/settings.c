#include "settings.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MEMORY_BYTES = 256 << 20
};

static struct settings chosen = {SCHEDULE_TIMED, .memory_bytes = MEMORY_BYTES, .has_pools = true};

static enum schedule schedule_named(const char *name)
{
    static const char *const names[] = {"timed", "at_once", "late", "reversed", "mixed"};
    for (enum schedule schedule = SCHEDULE_TIMED; schedule <= SCHEDULE_MIXED; schedule++) {
        if (strcmp(name, names[schedule]) == 0)
            return schedule;
    }
    give_up("CUDA_MODEL_SCHEDULE names no schedule");
}

__attribute__((constructor)) static void read_environment(void)
{
    const char *schedule = getenv("CUDA_MODEL_SCHEDULE");
    const char *seed = getenv("CUDA_MODEL_SEED");
    if (schedule)
        chosen.schedule = schedule_named(schedule);
    if (seed)
        chosen.seed = strtoull(seed, NULL, 10);
    chosen.has_pools = getenv("CUDA_MODEL_LACKS_POOLS") == NULL;
    chosen.has_silent_kernels = getenv("CUDA_MODEL_SILENT_KERNELS") != NULL;
    chosen.has_slow_launches = getenv("CUDA_MODEL_SLOW_LAUNCHES") != NULL;
}

const struct settings *settings(void)
{
    return &chosen;
}

void give_up(const char *reason)
{
    fprintf(stderr, "model: gave_up %s\n", reason);
    abort();
}
