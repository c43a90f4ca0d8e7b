#include "advisor/edit/launch_text.h"

#include <string.h>

#include "advisor/edit/call_edits.h"

#define SPACES " \t\r\n"

// Where the three signs end if they stand here, with or without spaces between them; otherwise NULL.
static const char *after_chevrons(const char *text, char sign)
{
    for (int i = 0; i < 3; i++) {
        text += i > 0 ? strspn(text, " ") : 0;
        if (*text++ != sign)
            return NULL;
    }
    return text;
}

static size_t count_written_parts(const struct node *launch)
{
    size_t count = 0;
    each_child (child, launch) {
        if (!child->next)
            count += child->end != 0;
        each_child (part, child)
            count += child->next && !child->next->next && part->end != 0;
    }
    return count;
}

struct configuration find_configuration(const struct node *launch)
{
    const char *source = launch->function->source->contents.items;
    const char *end = source + expression_end(launch);
    const char *start = source + expression_start(launch);
    while (start < end && !after_chevrons(start, '<'))
        start++;
    if (launch->flags & NODE_IN_MACRO || start >= end)
        return (struct configuration){0};
    start = after_chevrons(start, '<');
    start += strspn(start, SPACES);
    const char *next = start;
    size_t parts = 1;
    for (int depth = 0; next < end && (depth > 0 || !after_chevrons(next, '>')); next++) {
        if (strchr("\"'#{\\", *next) || starts_with(next, "//") || starts_with(next, "/*"))
            return (struct configuration){0};
        depth += (*next == '(') - (*next == ')');
        parts += depth == 0 && *next == ',';
    }
    while (next > start && strchr(SPACES, next[-1]))
        next--;
    return (struct configuration){(uint32_t)(start - source), (uint32_t)(next - source),
                                  parts == count_written_parts(launch) ? parts : 0};
}
