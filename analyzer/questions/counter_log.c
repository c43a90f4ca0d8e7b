#include "analyzer/questions/counter_log.h"

#include <ctype.h>
#include <string.h>

#include "support/text.h"

#define ERROR_MARK "==ERROR== "

// The table's columns differ between versions.
static const char *field_named(const string_array *heading, const string_array *row, const char *name)
{
    for (size_t i = 0; i < heading->count && i < row->count; i++) {
        if (same_string(heading->items[i], name))
            return row->items[i];
    }
    return NULL;
}

// Every field is in quotes. Those that are read here hold none themselves.
static void split_row(struct arena *arena, const char *line, string_array *fields)
{
    fields->count = 0;
    for (const char *start = line + 1; start;) {
        const char *separator = strstr(start, "\",\"");
        const char *end = separator ? separator : strrchr(start, '"');
        if (end)
            array_push(fields, arena_substring(arena, start, (size_t)(end - start)));
        start = separator ? separator + strlen("\",\"") : NULL;
    }
}

// A launch's rows follow each other. Their numbers have the separators of the user's locale, or are "n/a".
static void add_row(struct counter_log *log, const string_array *heading, const string_array *row)
{
    const char *id = field_named(heading, row, "ID");
    const char *symbol = field_named(heading, row, "Kernel Name");
    const char *value = field_named(heading, row, "Metric Value");
    if (!id || !symbol || !value)
        return;
    if (log->launches.count == 0 || !same_string(array_last(&log->launches)->id, id))
        array_push(&log->launches, (struct counted_launch){.id = id, .symbol = symbol});
    struct counted_launch *launch = array_last(&log->launches);
    if (!isdigit((unsigned char)value[0]))
        launch->has_gap = true;
    else if (strpbrk(value, "123456789"))
        launch->has_count = true;
}

void counter_log_read(struct counter_log *log, const char *text)
{
    *log = (struct counter_log){0};
    string_array heading = {0};
    string_array row = {0};
    for (const char *next = text; *next; next += strspn(next, "\r\n")) {
        const char *line = arena_substring(&log->arena, next, strcspn(next, "\r\n"));
        next += strlen(line);
        if (starts_with(line, ERROR_MARK) && !log->first_error) {
            log->first_error = line + strlen(ERROR_MARK);
        } else if (starts_with(line, "\"ID\",")) {
            split_row(&log->arena, line, &heading);
        } else if (starts_with(line, "\"")) {
            split_row(&log->arena, line, &row);
            add_row(log, &heading, &row);
        }
    }
    array_free(&heading);
    array_free(&row);
}

void counter_log_free(struct counter_log *log)
{
    array_free(&log->launches);
    arena_free(&log->arena);
}
