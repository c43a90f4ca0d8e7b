#include "cli/common/cli.h"

#include <stdio.h>

#include "report/common/terminal.h"
#include "support/path.h"
#include "support/words.h"

void complain(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct text message = {0};
    text_format_list(&message, format, arguments);
    va_end(arguments);
    fflush(stdout); // so that the two come in order where they go to one place
    print_line(stderr, "cuadvise: %s", text_string(&message));
    text_free(&message);
}

const char *installed_path(struct arena *arena, const char *relative)
{
    const char *executable = path_resolve(arena, "/proc/self/exe");
    return path_join(arena, path_folder(arena, path_folder(arena, executable ? executable : "")), relative);
}

const char *recording_option(struct arena *arena, const char *path)
{
    return same_string(path, DEFAULT_RECORDING) ? "" : arena_format(arena, " -i %s", quote_word(arena, path));
}
