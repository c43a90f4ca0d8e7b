#include "scratch.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/path.h"

struct arena scratch_arena;
static char folder[] = P_tmpdir "/cuadvise-test.XXXXXX";

int scratch_enter(void **state)
{
    (void)state;
    return mkdtemp(folder) && setenv("XDG_CACHE_HOME", folder, 1) == 0 ? chdir(folder) : -1;
}

int scratch_leave(void **state)
{
    (void)state;
    int status = chdir("/") == 0 ? system(arena_format(&scratch_arena, "rm -rf '%s'", folder)) : -1;
    arena_free(&scratch_arena);
    return status;
}

void scratch_write(const char *path, const char *contents)
{
    FILE *file = fopen(path, "w");
    if (!file || fputs(contents, file) < 0 || fclose(file) != 0)
        abort();
}

const char *scratch_read(const char *path)
{
    struct text contents = {0};
    file_read(path, &contents);
    const char *copy = arena_string(&scratch_arena, text_string(&contents));
    text_free(&contents);
    return copy;
}

struct command_result scratch_run(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *command = arena_format_list(&scratch_arena, format, arguments);
    va_end(arguments);
    int status = system(arena_format(&scratch_arena, "exec >command.log 2>&1; %s; exit $?", command));
    return (struct command_result){WEXITSTATUS(status), scratch_read("command.log")};
}
