#include <errno.h>
#include <string.h>

#include "cli/common/reading.h"
#include "cli/common/summary_file.h"
#include "launchers.h"
#include "support/progress.h"

struct summarize_job {
    struct reading reading;
};

static const struct option_row options[] = {
    INPUT_OPTION(summarize_job, reading),
    {0},
};

static bool write_file(const char *path, const char *text, size_t bytes, struct error *error)
{
    FILE *file = fopen(path, "we");
    bool is_written = file && fwrite(text, 1, bytes, file) == bytes;
    if (file && fclose(file) != 0)
        is_written = false;
    return is_written || fail(error, "cannot write %s: %s. `cuadvise analyze` also works without it", path,
                              strerror(errno));
}

static bool summarize(struct arena *arena, const char *path)
{
    char *text = NULL;
    size_t bytes = 0;
    struct error error;
    FILE *draft = open_memstream(&text, &bytes);
    bool is_done = summary_write(draft, path, &error);
    fclose(draft);
    is_done = is_done && write_file(arena_format(arena, "%s" SUMMARY_SUFFIX, path), text, bytes, &error);
    if (!is_done)
        complain("%s", error.message);
    free(text);
    return is_done;
}

static int summarize_share(const struct reading *reading)
{
    struct arena arena = {0};
    struct launched_rank rank = rank_from_launcher();
    string_array paths = reading_list_paths(&arena, reading);
    int status = EXIT_DONE;
    progress_begin();
    for (size_t i = rank.number; i < paths.count; i += GREATER(rank.job_size, 1)) {
        if (!summarize(&arena, paths.items[i]))
            status = EXIT_BAD_INPUT;
    }
    progress_end();
    array_free(&paths);
    arena_free(&arena);
    return status;
}

static int run(int count, char **arguments)
{
    struct summarize_job job = {0};
    int status = command_line_read(&summarize_command, &job, count, arguments);
    if (status != GO_ON)
        return status;
    if (!reading_add_operands(&job.reading, count, arguments))
        return EXIT_BAD_INPUT;
    return summarize_share(&job.reading);
}

const struct command summarize_command = {
    .name = "summarize",
    .summary = "analyze the ranks of a large MPI job ahead, on many machines",
    .usages = STRINGS("[OPTION...] [RECORDING...]"),
    .description =
        "Analyzes each rank's recording by itself, and writes a small summary beside it. Other commands then "
        "read only the summaries and a few ranks. Under mpirun or srun, each process takes its share "
        "of the files.",
    .options = options,
    .examples = STRINGS("mpirun -n 256 cuadvise summarize 'cuadvise.*.db'"),
    .run = run,
};
