#include "packaging/help/markdown_table.h"

#include <string.h>

#include "support/text.h"

// Where the "](target)" of a link that starts here stands, or NULL.
static const char *find_link_target(const char *text)
{
    const char *end = text[0] == '[' ? strchr(text, ']') : NULL;
    return end && end[1] == '(' && strchr(end, ')') ? end : NULL;
}

// `*rest` is at a bar, and moves to the next.
static const char *read_cell(struct arena *arena, const char **rest)
{
    struct text cell = {0};
    const char *target = NULL;
    const char *next = *rest + strspn(*rest, "| ");
    for (; *next && *next != '|'; next++) {
        if (next == target)
            next = strchr(next, ')');
        else if (find_link_target(next))
            target = find_link_target(next);
        else if (starts_with(next, "\\|"))
            text_append_bytes(&cell, ++next, 1);
        else
            text_append_bytes(&cell, next, 1);
    }
    *rest = next;
    const char *result =
        arena_substring(arena, text_string(&cell), cell.count - ends_with(text_string(&cell), " "));
    text_free(&cell);
    return result;
}

table_row_list markdown_table_read(struct arena *arena, const char *markdown, const char *heading)
{
    table_row_list rows = {0};
    const char *start = strstr(markdown, arena_format(arena, "\n| %s |", heading));
    char *lines = start ? arena_string(arena, start + 1) : NULL;
    strsep(&lines, "\n"); // the headings
    strsep(&lines, "\n"); // the rule below them
    while (lines && lines[0] == '|') {
        const char *rest = strsep(&lines, "\n");
        const char *term = read_cell(arena, &rest);
        array_push(&rows, ((struct table_row){term, read_cell(arena, &rest)}));
    }
    return rows;
}
