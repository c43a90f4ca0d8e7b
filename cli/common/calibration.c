#include "cli/common/calibration.h"

#include <fcntl.h>
#include <inttypes.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/common/cache.h"
#include "cli/common/cli.h"
#include "support/map.h"
#include "support/path.h"

static uint64_t machine_key(const struct recording *recording)
{
    struct text identity = {0};
    text_format(&identity, "%s %s %s ", CUADVISE_VERSION, recording->runs.items[0].host,
                recording->devices.items[0].name);
    file_read("/proc/driver/nvidia/version", &identity);
    uint64_t key = hash_string(identity.items);
    text_free(&identity);
    return key;
}

static bool run_calibration(const char *program, int output)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    char *arguments[] = {(char *)program, NULL};
    pid_t pid;
    int status = -1;
    if (posix_spawn(&pid, program, &actions, NULL, arguments, environ) == 0)
        waitpid(pid, &status, 0);
    posix_spawn_file_actions_destroy(&actions);
    return status == 0;
}

// Without a cache that can be written, the costs are measured for each recording.
static void measure(struct arena *arena, const char *cache, struct text *costs)
{
    char *draft = arena_format(arena, "%s.XXXXXX", cache);
    int file = mkostemp(draft, O_CLOEXEC);
    bool can_cache = file >= 0;
    if (!can_cache) {
        draft = arena_string(arena, P_tmpdir "/cuadvise-costs.XXXXXX");
        file = mkostemp(draft, O_CLOEXEC);
    }
    if (file < 0)
        return;
    bool measured = run_calibration(installed_path(arena, LIBRARY_PATH "/cuadvise-calibrate"), file) &&
                    file_read(draft, costs);
    close(file);
    if (!measured || !can_cache || rename(draft, cache) != 0)
        unlink(draft);
}

static void add_costs(struct recording *recording, const char *lines)
{
    const uint64_t longest_ps = 1ULL << 50;
    for (const char *space; (space = strchr(lines, ' '));) {
        char *end;
        struct cost cost = {arena_substring(&recording->arena, lines, (size_t)(space - lines)),
                            strtoull(space, &end, 10)};
        if (*end != '\n' || cost.picoseconds > longest_ps)
            return;
        array_push(&recording->costs, cost);
        lines = end + 1;
    }
}

void calibration_add(struct recording *recording)
{
    if (recording->devices.count == 0)
        return;
    struct arena arena = {0};
    struct text costs = {0};
    const char *cache =
        arena_format(&arena, "%s/costs-%016" PRIx64, cache_folder(&arena), machine_key(recording));
    // Ranks that end together would disturb each other's measurements.
    int folder = open(cache_folder(&arena), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0)
        flock(folder, LOCK_EX);
    if (!file_read(cache, &costs))
        measure(&arena, cache, &costs);
    if (folder >= 0)
        close(folder);
    add_costs(recording, text_string(&costs));
    text_free(&costs);
    arena_free(&arena);
}
