#include "advisor/parse/shown_files.h"

#include <string.h>

enum {
    CHEVRONS = 3
};

// The length of three of a sign with blanks between them, or 0.
static size_t chevrons_at(const char *text, char sign)
{
    size_t length = 0;
    for (int i = 0; i < CHEVRONS; i++) {
        length += i > 0 ? strspn(text + length, " \t") : 0;
        if (text[length++] != sign)
            return 0;
    }
    return length;
}

// Where the `>>>` of a launch begins, or NULL.
static const char *closing_of(const char *opening)
{
    for (const char *next = opening; *next && *next != ';'; next++) {
        size_t length = chevrons_at(next, '>');
        if (length > 0 && next[length + strspn(next + length, " \t\r\n\\")] == '(')
            return next;
    }
    return NULL;
}

static bool follows_operator(const char *start, const char *place)
{
    const size_t length = strlen("operator");
    while (place > start && place[-1] == ' ')
        place--;
    return (size_t)(place - start) >= length && starts_with(place - length, "operator");
}

static void join(char *chevrons)
{
    char sign = chevrons[0];
    memset(chevrons, ' ', chevrons_at(chevrons, sign));
    memset(chevrons, sign, CHEVRONS);
}

// nvcc takes `kernel << <a, b >> >(…)`, as Visual Studio formats a launch. Returns whether it had one.
static bool join_chevrons(struct arena *arena, struct CXUnsavedFile *file)
{
    const char *text = file->Contents;
    char *copy = NULL;
    for (const char *next = text; (next = memchr(next, '<', file->Length - (size_t)(next - text))); next++) {
        size_t length = chevrons_at(next, '<');
        const char *closing = length > 0 && !follows_operator(text, next) ? closing_of(next) : NULL;
        if (!closing || (length == CHEVRONS && chevrons_at(closing, '>') == CHEVRONS))
            continue;
        copy = copy ? copy : memcpy(arena_allocate(arena, file->Length + 1, 1), text, file->Length);
        join(copy + (next - text));
        join(copy + (closing - text));
        next = closing;
    }
    file->Contents = copy ? copy : text;
    return copy != NULL;
}

static bool has_file(const replaced_files *files, const char *path)
{
    array_each (file, files) {
        if (same_string(file->Filename, path))
            return true;
    }
    return false;
}

// Clang's CUDA wrapper looks for "cuda.h" beside itself first.
replaced_files shown_files(struct arena *arena, const struct sources *sources, const replaced_files *replaced)
{
    static const char detour[] = "#include " TOOLKITS_HEADER_MACRO "\n";
    replaced_files files = {0};
    array_push(&files, (struct CXUnsavedFile){arena_format(arena, "%s/include/cuda.h", clang.resource_folder),
                                              detour, sizeof detour - 1});
    for (size_t i = 0; replaced && i < replaced->count; i++) {
        array_push(&files, replaced->items[i]);
        join_chevrons(arena, array_last(&files));
    }
    array_each (source, &sources->list) {
        struct CXUnsavedFile file = {(*source)->path, (*source)->contents.items, (*source)->contents.count};
        if ((*source)->recorded_file != 0 && !has_file(&files, file.Filename) && join_chevrons(arena, &file))
            array_push(&files, file);
    }
    return files;
}
