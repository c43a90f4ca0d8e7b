#include "analyzer/findings/frameworks/advice_table.h"

#include <string.h>

#include "support/text.h"

#define ROW_START "\n=== "
#define INDENT "    "

// advice.txt
extern const char framework_advice[];

// Returns what follows "NAME:" at the start of a line, with the indented lines after it, or NULL.
static const char *find_field(struct arena *arena, const char *row, const char *name)
{
    const char *label = arena_format(arena, "\n%s:", name);
    const char *start = strstr(row, label);
    if (!start)
        return NULL;
    start += strlen(label);
    const char *end = strchrnul(start, '\n');
    while (starts_with(end, "\n" INDENT))
        end = strchrnul(end + 1, '\n');
    return arena_substring(arena, start, (size_t)(end - start));
}

// Its lines without their first indent, each followed by the separator.
static char *join_lines(struct arena *arena, const char *field, const char *separator)
{
    struct text joined = {0};
    const char *line = field + strspn(field, " ");
    while (*line) {
        line += starts_with(line, "\n" INDENT) ? strlen("\n" INDENT) : 0;
        size_t length = strcspn(line, "\n");
        text_append_bytes(&joined, line, length);
        text_append(&joined, separator);
        line += length;
    }
    char *result = arena_string(arena, text_string(&joined));
    text_free(&joined);
    return result;
}

static const char *read_words(struct arena *arena, const char *row, const char *name)
{
    const char *field = find_field(arena, row, name);
    if (!field || field[0] == '\0')
        return NULL;
    const char *words = join_lines(arena, field, " ");
    return arena_substring(arena, words, strlen(words) - 1);
}

static const char *read_code(struct arena *arena, const char *row, const char *name)
{
    const char *field = find_field(arena, row, name);
    return field ? join_lines(arena, field, "\n") : NULL;
}

static struct advice_row read_row(struct arena *arena, const char *row)
{
    const char *situation = row + strcspn(row, " ") + 1;
    return (struct advice_row){
        .framework = arena_substring(arena, row, strcspn(row, " ")),
        .situation = arena_substring(arena, situation, strcspn(situation, "\n")),
        .kinds = read_words(arena, row, "Kinds"),
        .copies = read_words(arena, row, "Copy"),
        .frames = read_words(arena, row, "Frame"),
        .kernels = read_words(arena, row, "Kernel"),
        .advice = read_words(arena, row, "Advice"),
        .before = read_code(arena, row, "Before"),
        .after = read_code(arena, row, "After"),
    };
}

struct advice_table advice_table_read(struct arena *arena)
{
    ARRAY(struct advice_row) rows = {0};
    const char *next = strstr(framework_advice, ROW_START);
    while (next) {
        const char *start = next + strlen(ROW_START);
        next = strstr(start, ROW_START);
        const char *row = next ? arena_substring(arena, start, (size_t)(next - start)) : start;
        array_push(&rows, read_row(arena, row));
    }
    struct advice_table table = {arena_copy(arena, rows.items, rows.count * sizeof *rows.items), rows.count};
    array_free(&rows);
    return table;
}
