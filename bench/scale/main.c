// The two halves of `cuadvise record`, without a GPU: one writes a spool, and the other imports it.
#include <err.h>
#include <ftw.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "solver.h"
#include "store/database.h"
#include "store/import.h"
#include "support/path.h"
#include "support/progress.h"

static const char usage[] = "Usage: cuadvise-scale shapes\n"
                            "       cuadvise-scale generate SHAPE CALLS FOLDER\n"
                            "       cuadvise-scale import FOLDER RECORDING\n"
                            "       cuadvise-scale job RANKS CALLS FOLDER [RANK_THAT_READS_EARLY]\n";

static int list_shapes(void)
{
    for (const struct shape *shape = shapes; shape->name; shape++)
        puts(shape->name);
    return 0;
}

static int generate(const char *name, const char *calls, const char *folder)
{
    const struct shape *shape = shapes;
    while (shape->name && !same_string(shape->name, name))
        shape++;
    if (!shape->name)
        errx(2, "there is no shape '%s': `cuadvise-scale shapes` lists them", name);
    char *resolved = realpath(folder, NULL);
    if (!resolved)
        err(2, "cannot use the folder %s", folder);
    printf("%" PRIu64 "\n", solver_run(shape, strtoull(calls, NULL, 10), resolved));
    free(resolved);
    return 0;
}

static int import(const char *folder, const char *path)
{
    struct recording recording;
    struct error error;
    if (isatty(STDERR_FILENO))
        progress_enable(stderr);
    recording_init(&recording);
    recording.runs.items[0].command = "solver.py";
    bool is_saved = spool_import(folder, &recording, &error) && recording_save(&recording, path, &error);
    recording_free(&recording);
    if (!is_saved)
        warnx("%s", error.message);
    return is_saved ? 0 : 1;
}

static int remove_file(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status;
    (void)type;
    (void)place;
    return remove(path);
}

// Leaves a recording for each rank in the folder.
static int generate_job(uint32_t size, uint64_t calls, const char *name, long reading_rank)
{
    struct arena arena = {0};
    const char *folder = path_resolve(&arena, name);
    if (!folder)
        err(2, "cannot use the folder %s", name);
    const char *spool = arena_format(&arena, "%s/spool", folder);
    int status = 0;
    for (uint32_t rank = 0; status == 0 && rank < size; rank++) {
        if (mkdir(spool, S_IRWXU) != 0)
            err(2, "cannot make the folder %s", spool);
        solver_run_rank((struct launched_rank){rank, size}, rank == reading_rank, calls, spool,
                        arena_format(&arena, "%s/solver.py", folder));
        status = import(spool, arena_format(&arena, "%s/cuadvise.%" PRIu32 ".db", folder, rank));
        nftw(spool, remove_file, 1, FTW_DEPTH | FTW_PHYS);
    }
    arena_free(&arena);
    return status;
}

int main(int count, char **arguments)
{
    if (count == 2 && same_string(arguments[1], "shapes"))
        return list_shapes();
    if (count == 5 && same_string(arguments[1], "generate"))
        return generate(arguments[2], arguments[3], arguments[4]);
    if (count == 4 && same_string(arguments[1], "import"))
        return import(arguments[2], arguments[3]);
    if ((count == 5 || count == 6) && same_string(arguments[1], "job"))
        return generate_job((uint32_t)strtoul(arguments[2], NULL, 10), strtoull(arguments[3], NULL, 10),
                            arguments[4], count == 6 ? strtol(arguments[5], NULL, 10) : -1);
    fputs(usage, stderr);
    return 2;
}
