#include <stdio.h>

#include "cli/common/cli.h"
#include "cli/common/spool_folder.h"
#include "store/destination.h"

static const char help[] =
    "Usage: cuadvise import [OPTION...] FOLDER\n\n"
    "Makes a recording from the folder that `record` left when it was killed or could not save, or from "
    "that\n"
    "of a program which still runs. The folder stays. The program's files must be where they were.\n\n"
    "  -o, --output FILE   write the recording here (default: where `record` would have)\n\n"
    "Examples:\n"
    "  cuadvise import cuadvise.db.spool-Ab12Cd\n"
    "  cuadvise import -o /scratch/server.db server.db.spool-*\n";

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

static bool take_output(void *output, int option)
{
    (void)option;
    *(const char **)output = optarg;
    return true;
}

int command_import(int count, char **arguments)
{
    static const struct option options[] = {
        {"output", required_argument, NULL, 'o'},
        {0},
    };
    const char *output = NULL;
    int status =
        options_read(&(struct command_syntax){help, options, take_output}, &output, count, arguments);
    if (status != GO_ON)
        return status;
    if (optind + 1 == count)
        return import(arguments[optind], output);
    complain("name one folder, as in `cuadvise import cuadvise.db.spool-Ab12Cd`");
    return EXIT_BAD_INPUT;
}
