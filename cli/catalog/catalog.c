#include "cli/catalog/catalog.h"

#include "cli/common/cli.h"
#include "cli/common/help.h"

enum {
    SUMMARY_COLUMN = 16
};

const struct command *const catalog_commands[] = {
    &record_command,
    &analyze_command,
    &suggest_command,
    &verify_command,
    &run_command,
    &diff_command,
    &explain_command,
    &replay_command,
    &profile_command,
    &first_call_command,
    &overlap_command,
    &occupancy_command,
    &tensor_cores_command,
    &import_command,
    &export_command,
    &doctor_command,
    NULL,
};

static const struct option_row options[] = {
    {"version", .help = "print the version"},
    {0},
};

const struct command catalog_front = {
    .summary = CUADVISE_DESCRIPTION,
    .usages = STRINGS("COMMAND [OPTION...]"),
    .description =
        "cuadvise finds needless waits, redundant copies and repeated allocations in a CUDA program.",
    .options = options,
    .notes = "`cuadvise COMMAND --help` has each command's options.",
    .examples = STRINGS("cuadvise record ./app", "cuadvise analyze", "cuadvise suggest --patch > fix.diff"),
};

void catalog_print(FILE *out)
{
    struct arena arena = {0};
    help_print_paragraph(out, catalog_front.description);
    fprintf(out, "\nUsage: cuadvise %s\n\n", catalog_front.usages[0]);
    for (const struct command *const *command = catalog_commands; *command; command++)
        help_print_entry(out, arena_format(&arena, "  %s", (*command)->name), SUMMARY_COLUMN,
                         (*command)->summary);
    fputs("\nTo start:\n", out);
    for (const char *const *example = catalog_front.examples; *example; example++)
        fprintf(out, "  %s\n", *example);
    fputc('\n', out);
    help_print_paragraph(out, catalog_front.notes);
    arena_free(&arena);
}
