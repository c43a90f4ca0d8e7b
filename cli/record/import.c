#include <stdio.h>

#include "cli/common/cli.h"
#include "cli/common/spool_folder.h"
#include "store/destination.h"

static int import(const char *folder, const char *output)
{
    struct recording recording;
    struct error error;
    recording_init(&recording);
    output = output ? output : spool_folder_output(&recording.arena, folder);
    output = output ? output : DEFAULT_RECORDING;
    bool is_saved = destination_find(&recording.arena, output, &error) &&
                    spool_folder_import(folder, &recording, &error) &&
                    (recording_has_calls(&recording) ||
                     fail(&error, "%s holds no calls that this release of cuadvise recorded", folder)) &&
                    spool_folder_save(&recording, output, &error);
    if (!is_saved)
        complain("%s", error.message);
    recording_free(&recording);
    return is_saved ? EXIT_DONE : EXIT_BAD_INPUT;
}

static const struct option_row options[] = {
    {"output", "FILE", VALUE_OUTPUT_FILE, "write the recording here", TAKEN_BY_JOB(option_set_string),
     .letter = 'o', .by_default = "where `record` would have", .why_only_a_file = WHY_RECORDING_IS_A_FILE},
    {0},
};

static int run(int count, char **arguments)
{
    const char *output = NULL;
    int status = command_line_read(&import_command, (void *)&output, count, arguments);
    if (status != GO_ON)
        return status;
    if (optind + 1 == count)
        return import(arguments[optind], output);
    complain("name one folder, as in `cuadvise import cuadvise.db.spool-Ab12Cd`");
    return EXIT_BAD_INPUT;
}

const struct command import_command = {
    .name = "import",
    .summary = "make a recording from what an unfinished `record` left",
    .usages = STRINGS("[OPTION...] FOLDER"),
    .description =
        "Makes a recording from the folder that `record` left when it was killed or could not save, or from "
        "that of a program which still runs. The folder stays. The program's files must be where they were.",
    .options = options,
    .operands = VALUE_FOLDER,
    .examples = STRINGS("cuadvise import cuadvise.db.spool-Ab12Cd",
                        "cuadvise import -o /scratch/server.db server.db.spool-*"),
    .run = run,
};
