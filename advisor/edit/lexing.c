#include "advisor/edit/lexing.h"

#include <ctype.h>
#include <string.h>

enum {
    LONGEST_RAW_DELIMITER = 16
};

// Compilers allow spaces after the backslash. 0 if there is no splice.
static size_t splice_length(const char *text)
{
    size_t length = text[0] == '\\' ? 1 + strspn(text + 1, " \t\r") : 0;
    return length > 0 && text[length] == '\n' ? length + 1 : 0;
}

static const char *after_line_comment(const char *text)
{
    while (*text != '\0' && *text != '\n' && !starts_with(text, "\r\n"))
        text += GREATER(splice_length(text), 1);
    return text;
}

// A quote that is not closed stands for itself, as in the text of an #error.
static const char *after_literal(const char *text)
{
    const char *end = text + 1;
    while (*end != '\0' && *end != '\n' && *end != *text)
        end += end[0] == '\\' && end[1] != '\0' ? GREATER(splice_length(end), 2) : 1;
    return *end == *text ? end + 1 : text + 1;
}

static const char *after_raw_literal(const char *quote)
{
    size_t length = strcspn(quote + 1, "(");
    if (length > LONGEST_RAW_DELIMITER)
        return quote;
    for (const char *end = strchr(quote, ')'); end; end = strchr(end + 1, ')')) {
        if (strncmp(end + 1, quote + 1, length) == 0 && end[length + 1] == '"')
            return end + length + 2;
    }
    return quote;
}

static bool is_word_character(char character)
{
    return isalnum((unsigned char)character) || character == '_';
}

static const char *after_word(const char *text)
{
    const char *end = text;
    bool is_number = isdigit((unsigned char)*text);
    while (is_word_character(*end) || (is_number && *end == '\'' && is_word_character(end[1])))
        end++;
    bool starts_raw_literal =
        *end == '"' && end[-1] == 'R' && strspn(text, "uUL8") + 1 == (size_t)(end - text);
    return starts_raw_literal ? after_raw_literal(end) : end;
}

const char *after_token(const char *text)
{
    if (text[0] == '/' && text[1] == '/')
        return after_line_comment(text);
    if (text[0] == '/' && text[1] == '*' && strstr(text + 2, "*/"))
        return strstr(text + 2, "*/") + 2;
    if (*text == '"' || *text == '\'')
        return after_literal(text);
    return is_word_character(*text) ? after_word(text) : text + GREATER(splice_length(text), 1);
}

static bool is_inside(const char *text, const char *token, const char *end, uint32_t offset)
{
    bool takes_what_follows = *token == '\\' || starts_with(token, "//");
    return token < text + offset && text + offset < end + takes_what_follows;
}

static const struct text_edit *find_in_source(const text_edit_list *edits, const struct source *source)
{
    const char *text = source->contents.items;
    for (const char *token = text, *end; token < text + source->contents.count; token = end) {
        end = after_token(token);
        if (end == token + 1 || (is_word_character(*token) && end[-1] != '"'))
            continue;
        array_each (edit, edits) {
            bool ends_inside = is_inside(text, token, end, edit->end) && text[edit->end] != '\0';
            if (edit->source == source && (is_inside(text, token, end, edit->start) || ends_inside))
                return edit;
        }
    }
    return NULL;
}

const struct text_edit *find_edit_outside_code(const text_edit_list *edits)
{
    array_each (edit, edits) {
        const struct text_edit *first = edits->items;
        while (first->source != edit->source)
            first++;
        const struct text_edit *found = first == edit ? find_in_source(edits, edit->source) : NULL;
        if (found)
            return found;
    }
    return NULL;
}

bool has_literal_over_lines(const char *text)
{
    for (const char *end; *text != '\0'; text = end) {
        end = after_token(text);
        if (*text != '/' && end[-1] == '"' && memchr(text, '\n', (size_t)(end - text)))
            return true;
    }
    return false;
}
