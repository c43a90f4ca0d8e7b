#include "advisor/edit/text_edits.h"

#include <string.h>

#include "advisor/edit/lexing.h"

// The bytes that go when a statement does.
struct extent {
    uint32_t start;
    uint32_t end;
    bool is_whole_lines;
};

static const char *text_of(const struct node *node)
{
    return node->function->source->contents.items;
}

// With its semicolon.
static uint32_t statement_end(const struct node *statement)
{
    const char *text = text_of(statement);
    const struct node *last = statement;
    while (last->body && !(last->flags & (NODE_IS_MACRO | NODE_IN_MACRO)) && last->first_child != last->body)
        last = last->body->next ? last->body->next : last->body;
    bool is_complete =
        !(last->flags & NODE_IS_MACRO) && (text[last->end - 1] == ';' || last->kind == NODE_BLOCK);
    uint32_t end = GREATER(statement->end, last->end);
    uint32_t next = end + (uint32_t)strspn(text + end, " \t\r\n");
    return !is_complete && text[next] == ';' ? next + 1 : end;
}

static const char *indentation_at(struct arena *arena, const struct source *source, uint32_t offset)
{
    const char *line = source->contents.items + source_line_start(source, source_line_at(source, offset));
    return arena_substring(arena, line, strspn(line, " \t"));
}

static const char *line_end_at(const struct source *source, uint32_t offset)
{
    const char *feed = strchr(source->contents.items + offset, '\n');
    feed = feed ? feed : strchr(source->contents.items, '\n');
    return feed && feed > source->contents.items && feed[-1] == '\r' ? "\r\n" : "\n";
}

static bool starts_its_line(const struct node *node)
{
    uint32_t line_start = source_line_start(node->function->source, node_first_line(node));
    return line_start + strspn(text_of(node) + line_start, " \t") == node->start;
}

// Whether the text is one comment, or nothing, up to the end of its line.
static bool is_rest_comment(const char *text)
{
    text += strspn(text, " \t");
    size_t length = strcspn(text, "\r\n");
    if (starts_with(text, "//"))
        return text[length - 1] != '\\';
    const char *close = starts_with(text, "/*") ? strstr(text, "*/") : NULL;
    if (close && close < text + length)
        return is_rest_comment(close + 2);
    return length == 0;
}

static uint32_t first_line_of_comment_above(struct arena *arena, const struct node *statement)
{
    const struct source *source = statement->function->source;
    uint32_t line = node_first_line(statement);
    for (; line > 1; line--) {
        const char *above = source_line_content(arena, source, line - 1);
        if (above[0] == '\0' || !is_rest_comment(above) || (starts_with(above, "//") && strstr(above, "*/")))
            break;
    }
    return line;
}

// A comment above a statement is about it alone if no further statement follows at once.
static struct extent extent_of(struct arena *arena, const struct node *statement)
{
    const struct source *source = statement->function->source;
    struct extent extent = {statement->start, statement_end(statement), false};
    if (!starts_its_line(statement) || !is_rest_comment(text_of(statement) + extent.end))
        return extent;
    uint32_t next_line = source_line_at(source, extent.end - 1) + 1;
    const char *next = source_line_content(arena, source, next_line);
    bool stands_alone = next[0] == '}' || is_rest_comment(next);
    uint32_t first_line =
        stands_alone ? first_line_of_comment_above(arena, statement) : node_first_line(statement);
    return (struct extent){source_line_start(source, first_line), source_line_start(source, next_line), true};
}

static const char *without_indentation(struct arena *arena, const char *text, const char *indentation)
{
    const char *lines = "";
    while (*text) {
        text += starts_with(text, indentation) ? strlen(indentation) : 0;
        size_t length = strcspn(text, "\n");
        lines = arena_format(arena, "%s%.*s\n", lines,
                             (int)(length - (length > 0 && text[length - 1] == '\r')), text);
        text += length + (text[length] == '\n');
    }
    return lines;
}

static const char *with_indentation(struct arena *arena, const char *lines, const char *indentation,
                                    const char *line_end)
{
    const char *text = "";
    for (size_t length; *lines; lines += length + 1) {
        length = strcspn(lines, "\n");
        text = arena_format(arena, "%s%s%.*s%s", text, length > 0 && lines[0] != '#' ? indentation : "",
                            (int)length, lines, line_end);
    }
    return text;
}

const char *lines_with_comments_of(struct arena *arena, const struct node *statement, const char *lines)
{
    const struct source *source = statement->function->source;
    struct extent extent = extent_of(arena, statement);
    if (!extent.is_whole_lines)
        return lines;
    uint32_t line_start = source_line_start(source, node_first_line(statement));
    const char *above = without_indentation(arena, source_slice(arena, source, extent.start, line_start),
                                            indentation_at(arena, source, statement->start));
    const char *beside = text_of(statement) + statement_end(statement);
    return arena_format(arena, "%s%.*s%.*s\n", above, (int)strlen(lines) - 1, lines,
                        (int)strcspn(beside, "\r\n"), beside);
}

const char *statement_lines(struct arena *arena, const struct node *statement)
{
    return lines_with_comments_of(arena, statement, statement_lines_without_comments(arena, statement));
}

const char *statement_lines_without_comments(struct arena *arena, const struct node *statement)
{
    const struct source *source = statement->function->source;
    return without_indentation(arena, source_slice(arena, source, statement->start, statement_end(statement)),
                               indentation_at(arena, source, statement->start));
}

const char *statement_lines_with(struct arena *arena, const struct node *statement, const struct node *call,
                                 const char *replacement)
{
    const struct source *source = statement->function->source;
    uint32_t start = call->flags & NODE_IS_MACRO ? call->text_start : call->start;
    uint32_t end = call->flags & NODE_IS_MACRO ? call->text_end : call->end;
    if (call->flags & NODE_IN_MACRO || call->function != statement->function)
        return NULL;
    const char *text = arena_format(arena, "%s%s%s", source_slice(arena, source, statement->start, start),
                                    replacement, source_slice(arena, source, end, statement_end(statement)));
    return without_indentation(arena, text, indentation_at(arena, source, statement->start));
}

const char *indentation_step(struct arena *arena, const struct node *statement)
{
    const struct source *source = statement->function->source;
    const char *inner = indentation_at(arena, source, statement->start);
    for (const struct node *outer = statement->parent; outer; outer = outer->parent) {
        const char *indentation = indentation_at(arena, source, outer->start);
        if (strlen(indentation) < strlen(inner) && starts_with(inner, indentation))
            return inner + strlen(indentation);
    }
    return inner[0] == '\t' ? "\t" : "    ";
}

static const char *indent_lines(struct arena *arena, const struct node *statement, const char *lines)
{
    return with_indentation(arena, lines, indentation_step(arena, statement), "\n");
}

const char *lines_under(struct arena *arena, const struct node *statement, const char *condition,
                        const char *lines, const char *otherwise)
{
    const char *rest =
        otherwise ? arena_format(arena, "} else {\n%s", indent_lines(arena, statement, otherwise)) : "";
    return arena_format(arena, "if (%s) {\n%s%s}\n", condition, indent_lines(arena, statement, lines), rest);
}

static const char *laid_out(struct arena *arena, const struct node *statement, const char *lines)
{
    const struct source *source = statement->function->source;
    return with_indentation(arena, lines, indentation_at(arena, source, statement->start),
                            line_end_at(source, statement->start));
}

// For the middle of a line: without the first indentation, and without the last line end unless a comment
// needs it.
static const char *laid_out_inline(struct arena *arena, const struct node *statement, const char *lines)
{
    const char *text = laid_out(arena, statement, lines);
    if (lines[0] == '#') // a directive needs lines of its own
        return arena_format(arena, "%s%s", line_end_at(statement->function->source, statement->start), text);
    text += strspn(text, " \t");
    size_t length = strlen(text);
    while (length > 0 && strchr("\r\n", text[length - 1]))
        length--;
    const char *trimmed = arena_substring(arena, text, length);
    return strstr(strrchr(trimmed, '\n') ? strrchr(trimmed, '\n') : trimmed, "//") ? text : trimmed;
}

static void add(text_edit_list *edits, const struct node *statement, uint32_t start, uint32_t end,
                const char *replacement)
{
    array_push(edits, (struct text_edit){statement->function->source, start, end, replacement});
}

static bool needs_to_be_one_statement(const struct node *statement)
{
    return statement->parent->kind != NODE_BLOCK;
}

void edit_replace(struct arena *arena, text_edit_list *edits, const struct node *statement, const char *lines)
{
    struct extent extent = extent_of(arena, statement);
    bool is_compound = strchr(lines, '{') != NULL;
    if (needs_to_be_one_statement(statement) && is_compound)
        lines = arena_format(arena, "{\n%s}\n", indent_lines(arena, statement, lines));
    add(edits, statement, extent.start, extent.end,
        (extent.is_whole_lines ? laid_out : laid_out_inline)(arena, statement, lines));
}

// A blank line goes along if another, or the start of the block, would be left beside it.
void edit_remove(struct arena *arena, text_edit_list *edits, const struct node *statement)
{
    const struct source *source = statement->function->source;
    struct extent extent = extent_of(arena, statement);
    if (needs_to_be_one_statement(statement)) {
        add(edits, statement, statement->start, statement_end(statement), "{}");
        return;
    }
    if (!extent.is_whole_lines) {
        add(edits, statement, extent.start,
            extent.end + (uint32_t)strspn(text_of(statement) + extent.end, " \t"), "");
        return;
    }
    uint32_t next_line = source_line_at(source, extent.end - 1) + 1;
    const char *above = source_line_content(arena, source, source_line_at(source, extent.start) - 1);
    if (source_line_content(arena, source, next_line)[0] == '\0' &&
        (above[0] == '\0' || ends_with(above, "{")))
        extent.end = source_line_start(source, next_line + 1);
    add(edits, statement, extent.start, extent.end, "");
}

void edit_remove_or_replace(struct arena *arena, text_edit_list *edits, const struct node *statement,
                            const char *lines)
{
    if (lines)
        edit_replace(arena, edits, statement, lines);
    else
        edit_remove(arena, edits, statement);
}

// With no code after it.
static bool is_pragma(const char *line)
{
    if (line[0] == '#')
        return starts_with(line + strspn(line, "# \t"), "pragma");
    const char *end = starts_with(line, "_Pragma") ? strchr(line, '"') : NULL;
    end = end ? after_token(end) : "";
    end += strspn(end, " \t");
    return end[0] == ')' && is_rest_comment(end + 1);
}

// A pragma governs the statement below it, so nothing may come between the two.
static uint32_t line_above_pragmas(struct arena *arena, const struct source *source, uint32_t line)
{
    for (uint32_t above = line - 1; above >= 1; above--) {
        const char *text = source_line_content(arena, source, above);
        bool is_continued = above > 1 && ends_with(source_line_content(arena, source, above - 1), "\\");
        if (is_pragma(text))
            line = above;
        else if (!is_continued && !is_rest_comment(text))
            break;
    }
    return line;
}

void edit_insert_before(struct arena *arena, text_edit_list *edits, const struct node *statement,
                        const char *lines)
{
    uint32_t above = source_line_start(statement->function->source,
                                       line_above_pragmas(arena, statement->function->source,
                                                          first_line_of_comment_above(arena, statement)));
    if (starts_its_line(statement))
        add(edits, statement, above, above, laid_out(arena, statement, lines));
    else
        add(edits, statement, statement->start, statement->start,
            arena_format(arena, "%s ", laid_out_inline(arena, statement, lines)));
}

void edit_insert_after(struct arena *arena, text_edit_list *edits, const struct node *statement,
                       const char *lines)
{
    const struct source *source = statement->function->source;
    uint32_t end = statement_end(statement);
    uint32_t below = source_line_start(source, source_line_at(source, end - 1) + 1);
    if (is_rest_comment(text_of(statement) + end))
        add(edits, statement, below, below, laid_out(arena, statement, lines));
    else
        add(edits, statement, end, end, arena_format(arena, " %s", laid_out_inline(arena, statement, lines)));
    array_last(edits)->belongs_above = true;
}

// Where the brace of a statement that has its lines to itself would go: at the end of the line above. 0 if
// that does not simply end in the head of an `if` or a loop.
static uint32_t place_for_brace(struct arena *arena, const struct node *statement,
                                const struct extent *extent)
{
    const struct source *source = statement->function->source;
    const char *above = source_line_content(arena, source, source_line_at(source, extent->start) - 1);
    if (!extent->is_whole_lines || !(ends_with(above, ")") || ends_with(above, "else")) ||
        strpbrk(above, "#") || strstr(above, "//"))
        return 0;
    uint32_t end = extent->start;
    while (strchr(" \t\r\n", text_of(statement)[end - 1]))
        end--;
    return end;
}

// The statement's own bytes stay. Its last one is taken into the edit, which so comes before any insertion
// after it.
static void surround_with_block(struct arena *arena, text_edit_list *edits, const struct node *statement,
                                const char *before, const char *after)
{
    struct extent extent = extent_of(arena, statement);
    uint32_t brace = place_for_brace(arena, statement, &extent);
    const struct source *source = statement->function->source;
    if (brace == 0) {
        uint32_t end = statement_end(statement);
        add(edits, statement, statement->start, statement->start,
            arena_format(arena, "{ %s%s", laid_out_inline(arena, statement, before), before[0] ? " " : ""));
        add(edits, statement, end - 1, end,
            arena_format(arena, "%c%s%s }", text_of(statement)[end - 1], after[0] ? " " : "",
                         laid_out_inline(arena, statement, after)));
        return;
    }
    add(edits, statement, brace, brace, " {");
    add(edits, statement, extent.start, extent.start, laid_out(arena, statement, before));
    add(edits, statement, extent.end - 1, extent.end,
        arena_format(arena, "\n%s%s}%s", laid_out(arena, statement, after),
                     indentation_at(arena, source, statement->parent->start),
                     line_end_at(source, statement->start)));
}

void edit_surround(struct arena *arena, text_edit_list *edits, const struct node *statement,
                   const char *before, const char *after)
{
    if (needs_to_be_one_statement(statement)) {
        surround_with_block(arena, edits, statement, before, after);
        return;
    }
    if (before[0] != '\0')
        edit_insert_before(arena, edits, statement, before);
    if (after[0] != '\0')
        edit_insert_after(arena, edits, statement, after);
}

void edit_insert_lines(struct arena *arena, text_edit_list *edits, struct source *source, uint32_t offset,
                       const char *lines)
{
    const char *text = with_indentation(arena, lines, "", line_end_at(source, offset));
    array_push(edits, (struct text_edit){source, offset, offset, text});
}

bool text_edits_overlap(const text_edit_list *first, const text_edit_list *second)
{
    array_each (one, first) {
        array_each (other, second) {
            if (one->source == other->source && one->start < other->end && other->start < one->end)
                return true;
        }
    }
    return false;
}

bool text_edits_equal(const text_edit_list *first, const text_edit_list *second)
{
    for (size_t i = 0; i < first->count && first->count == second->count; i++) {
        const struct text_edit *one = &first->items[i];
        const struct text_edit *other = &second->items[i];
        if (one->source != other->source || one->start != other->start || one->end != other->end ||
            !same_string(one->replacement, other->replacement))
            return false;
    }
    return first->count == second->count;
}

const char *unused_name(struct arena *arena, const struct source *source, const text_edit_list *edits,
                        const char *wanted)
{
    for (int attempt = 1;; attempt++) {
        const char *name = attempt == 1 ? wanted : arena_format(arena, "%s%d", wanted, attempt);
        bool is_used = false;
        array_each (other, &source->all->list)
            is_used = is_used || find_word(text_string(&(*other)->contents), name);
        array_each (edit, edits)
            is_used = is_used || strstr(edit->replacement, name);
        if (!is_used)
            return name;
    }
}
