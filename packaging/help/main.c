// Writes the manual pages and the completion scripts, for the build.
// Usage: write_manual REFERENCE TEMPLATE_FOLDER OUTPUT_FOLDER
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/catalog/catalog.h"
#include "packaging/help/completion.h"
#include "packaging/help/manual_page.h"
#include "support/path.h"

static const struct shell {
    const char *template;
    const char *script;
} shells[] = {
    {"cuadvise.bash", "bash-completion/completions/cuadvise"},
    {"cuadvise.zsh", "zsh/site-functions/_cuadvise"},
    {"cuadvise.fish", "fish/vendor_completions.d/cuadvise.fish"},
};

struct job {
    struct arena arena;
    struct error error;
    const char *reference;
    const char *template_folder;
    const char *output_folder;
};

// NULL if it fails.
static const char *read_file(struct job *job, const char *path)
{
    struct text contents = {0};
    bool is_read =
        file_read(path, &contents) || fail(&job->error, "cannot read %s: %s", path, strerror(errno));
    const char *result = is_read ? arena_string(&job->arena, text_string(&contents)) : NULL;
    text_free(&contents);
    return result;
}

// A failure shows when the file is opened.
static void make_folder(struct arena *arena, const char *folder)
{
    if (mkdir(folder, ACCESSPERMS) == 0 || errno != ENOENT)
        return;
    make_folder(arena, path_folder(arena, folder));
    mkdir(folder, ACCESSPERMS);
}

static bool write_file(struct job *job, const char *name, const struct text *contents)
{
    const char *path = path_join(&job->arena, job->output_folder, name);
    make_folder(&job->arena, path_folder(&job->arena, path));
    FILE *file = fopen(path, "we");
    bool is_written = file && fputs(text_string(contents), file) != EOF;
    if (file && fclose(file) != 0)
        is_written = false;
    return is_written || fail(&job->error, "cannot write %s: %s", path, strerror(errno));
}

static bool write_script(struct job *job, const struct shell *shell)
{
    struct text script = {0};
    const char *template = read_file(job, path_join(&job->arena, job->template_folder, shell->template));
    bool is_written = template && completion_fill_in(&script, template, &job->error) &&
                      write_file(job, shell->script, &script);
    text_free(&script);
    return is_written;
}

static bool write_command_page(struct job *job, const struct command *command)
{
    struct text page = {0};
    manual_page_of_command(&page, command);
    bool is_written =
        write_file(job, arena_format(&job->arena, "man/man1/cuadvise-%s.1", command->name), &page);
    text_free(&page);
    return is_written;
}

static bool write_front_page(struct job *job)
{
    struct text page = {0};
    const char *reference = read_file(job, job->reference);
    bool is_written = reference && manual_page_of_front(&page, reference, &job->error) &&
                      write_file(job, "man/man1/cuadvise.1", &page);
    text_free(&page);
    return is_written;
}

// The build takes the front page as the sign that all were made.
static bool write_all(struct job *job)
{
    for (size_t i = 0; i < COUNT_OF(shells); i++) {
        if (!write_script(job, &shells[i]))
            return false;
    }
    for (const struct command *const *command = catalog_commands; *command; command++) {
        if (!write_command_page(job, *command))
            return false;
    }
    return write_front_page(job);
}

int main(int count, char **arguments)
{
    if (count != 4) {
        fputs("Usage: write_manual REFERENCE TEMPLATE_FOLDER OUTPUT_FOLDER\n", stderr);
        return EXIT_FAILURE;
    }
    struct job job = {
        .reference = arguments[1], .template_folder = arguments[2], .output_folder = arguments[3]};
    bool is_written = write_all(&job);
    if (!is_written)
        fprintf(stderr, "write_manual: %s\n", job.error.message);
    arena_free(&job.arena);
    return is_written ? EXIT_SUCCESS : EXIT_FAILURE;
}
