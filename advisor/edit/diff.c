#include "advisor/edit/diff.h"

#include <string.h>

#include "advisor/edit/apply.h"
#include "support/characters.h"
#include "support/path.h"

enum {
    CONTEXT_LINES = 3
};

// Old lines [first, end) give way to a text of whole lines.
struct line_change {
    uint32_t first;
    uint32_t end;
    struct text text;
};

typedef ARRAY(struct line_change) line_change_list;

const char *diff_root(struct arena *arena, const text_edit_list *edits, const char *current)
{
    array_each (edit, edits) {
        while (!path_inside(current, edit->source->path))
            current = path_folder(arena, current);
    }
    return current;
}

static bool is_at_line_start(const struct source *source, uint32_t offset)
{
    return offset == 0 || source->contents.items[offset - 1] == '\n';
}

// The line that an offset lies in, which for the file's end is the one after the last.
static uint32_t line_of(const struct source *source, uint32_t offset)
{
    return source_line_at(source, offset) +
           (offset == source->contents.count && is_at_line_start(source, offset));
}

static bool ends_a_line(const struct text *text)
{
    return text->count == 0 || text->items[text->count - 1] == '\n';
}

// Takes the edits from `*next` on that share lines, and advances past them.
static struct line_change take_change(const edit_order *order, size_t *next)
{
    const struct source *source = order->items[*next]->source;
    struct line_change change = {.first = line_of(source, order->items[*next]->start)};
    uint32_t copied = source_line_start(source, change.first);
    uint32_t lines_end;
    do {
        const struct text_edit *edit = order->items[(*next)++];
        text_append_bytes(&change.text, source->contents.items + copied, edit->start - copied);
        text_append(&change.text, edit->replacement);
        copied = edit->end;
        bool is_complete = is_at_line_start(source, copied) && ends_a_line(&change.text);
        change.end = line_of(source, copied) + !is_complete;
        lines_end = source_line_start(source, change.end);
    } while (*next < order->count && order->items[*next]->source == source &&
             order->items[*next]->start <= lines_end - (copied < lines_end));
    text_append_bytes(&change.text, source->contents.items + copied, lines_end - copied);
    return change;
}

// Neighbours read best as one.
static void add_change(line_change_list *changes, struct line_change change)
{
    if (changes->count == 0 || array_last(changes)->end != change.first) {
        array_push(changes, change);
        return;
    }
    array_last(changes)->end = change.end;
    text_append_bytes(&array_last(changes)->text, text_string(&change.text), change.text.count);
    text_free(&change.text);
}

static uint32_t write_lines(struct text *hunk, char mark, const char *lines, size_t length)
{
    uint32_t count = 0;
    for (const char *end = lines + length; lines < end; count++) {
        const char *feed = memchr(lines, '\n', (size_t)(end - lines));
        text_append_bytes(hunk, &mark, 1);
        text_append_bytes(hunk, lines, (size_t)((feed ? feed + 1 : end) - lines));
        if (!feed)
            text_append(hunk, "\n\\ No newline at end of file\n");
        lines = feed ? feed + 1 : end;
    }
    return count;
}

static uint32_t write_old_lines(struct text *hunk, char mark, const struct source *source, uint32_t first,
                                uint32_t end)
{
    uint32_t start = source_line_start(source, first);
    return write_lines(hunk, mark, source->contents.items + start, source_line_start(source, end) - start);
}

// `shift` is how many lines the file has gained before this hunk, and is kept up to date.
static void write_hunk(struct text *diff, const struct source *source, const struct line_change *changes,
                       size_t count, int64_t *shift)
{
    struct text hunk = {0};
    uint32_t first = changes[0].first > CONTEXT_LINES ? changes[0].first - CONTEXT_LINES : 1;
    uint32_t line = first;
    uint32_t kept = 0;
    uint32_t removed = 0;
    uint32_t added = 0;
    for (size_t i = 0; i < count; i++) {
        kept += write_old_lines(&hunk, ' ', source, line, changes[i].first);
        removed += write_old_lines(&hunk, '-', source, changes[i].first, changes[i].end);
        added += write_lines(&hunk, '+', text_string(&changes[i].text), changes[i].text.count);
        line = changes[i].end;
    }
    kept += write_old_lines(&hunk, ' ', source, line, line + CONTEXT_LINES);
    text_format(diff, "@@ -%u,%u +%lld,%u @@\n", first, kept + removed, (long long)first + *shift,
                kept + added);
    text_append_bytes(diff, text_string(&hunk), hunk.count);
    *shift += (int64_t)added - removed;
    text_free(&hunk);
}

static bool needs_escape(struct character character)
{
    return character.code == '"' || character.code == '\\' || character_is_control(character);
}

static void append_escaped(struct text *name, const char *path)
{
    while (*path) {
        struct character character = character_at(path);
        for (size_t i = 0; i < character.length; i++)
            text_format(name, needs_escape(character) ? "\\%03o" : "%c", (unsigned char)*path++);
    }
}

// A tab ends a name that has spaces. One with a quote or a control character is written as in C.
static void write_file_name(struct text *diff, const char *prefix, const char *side, const char *path)
{
    struct text name = {0};
    append_escaped(&name, path);
    if (same_string(text_string(&name), path))
        text_format(diff, "%s %s/%s%s\n", prefix, side, path, strchr(path, ' ') ? "\t" : "");
    else
        text_format(diff, "%s \"%s/%s\"\n", prefix, side, text_string(&name));
    text_free(&name);
}

static void write_file(struct text *diff, const struct source *source, const line_change_list *changes,
                       const char *root)
{
    int64_t shift = 0;
    write_file_name(diff, "---", "a", path_inside(root, source->path));
    write_file_name(diff, "+++", "b", path_inside(root, source->path));
    for (size_t first = 0, end = 1; first < changes->count; first = end++) {
        while (end < changes->count &&
               changes->items[end].first <= changes->items[end - 1].end + 2 * CONTEXT_LINES)
            end++;
        write_hunk(diff, source, &changes->items[first], end - first, &shift);
    }
}

static void write_new_file(struct text *diff, const struct text_edit *edit, const char *root)
{
    struct text hunk = {0};
    uint32_t count = write_lines(&hunk, '+', edit->replacement, strlen(edit->replacement));
    text_append(diff, "--- /dev/null\n");
    write_file_name(diff, "+++", "b", path_inside(root, edit->source->path));
    text_format(diff, "@@ -0,0 +1,%u @@\n%s", count, text_string(&hunk));
    text_free(&hunk);
}

// The user's own files come first.
void diff_write(struct text *diff, const text_edit_list *edits, const char *root)
{
    edit_order order = edits_in_order(edits);
    for (size_t next = 0; next < order.count;) {
        const struct source *source = order.items[next]->source;
        line_change_list changes = {0};
        if (source->is_new) {
            next++;
            continue;
        }
        while (next < order.count && order.items[next]->source == source)
            add_change(&changes, take_change(&order, &next));
        write_file(diff, source, &changes, root);
        array_each (change, &changes)
            text_free(&change->text);
        array_free(&changes);
    }
    array_each (edit, edits) {
        if (edit->source->is_new)
            write_new_file(diff, edit, root);
    }
    array_free(&order);
}
