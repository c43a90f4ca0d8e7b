#include "report/sarif/sarif_regions.h"

#include <string.h>

struct position {
    json_int_t line;
    json_int_t column;
};

struct encoded_source sarif_find_encoding(const struct source *source)
{
    json_t *whole = json_stringn(source->contents.items, source->contents.count);
    struct encoded_source file = {source, whole != NULL};
    json_decref(whole);
    return file;
}

static uint32_t first_column_offset(const struct source *source, uint32_t line)
{
    const char *contents = source->contents.items;
    return line == 1 ? (uint32_t)(without_byte_order_mark(contents) - contents)
                     : source_line_start(source, line);
}

// What a byte of UTF-8 adds. A character of four bytes is a surrogate pair.
static int utf16_code_units(unsigned char byte)
{
    bool continues_character = (byte & 0xc0) == 0x80;
    if (continues_character)
        return 0;
    return byte >= 0xf0 ? 2 : 1;
}

static struct position position_of(struct encoded_source file, uint32_t offset)
{
    const struct text *contents = &file.source->contents;
    uint32_t line = GREATER(source_line_at(file.source, offset), 1);
    if (offset == contents->count && offset > 0 && contents->items[offset - 1] == '\n')
        return (struct position){line + 1, 1};
    struct position position = {line, 1};
    for (uint32_t i = first_column_offset(file.source, line); i < offset; i++)
        position.column += file.is_utf8 ? utf16_code_units((unsigned char)contents->items[i]) : 1;
    return position;
}

json_t *sarif_region(struct encoded_source file, uint32_t start, uint32_t end)
{
    struct position first = position_of(file, start);
    struct position after = position_of(file, end);
    return json_pack("{sI sI sI sI}", "startLine", first.line, "startColumn", first.column, "endLine",
                     after.line, "endColumn", after.column);
}

static json_t *json_from_latin1(const char *bytes, size_t length)
{
    struct text converted = {0};
    for (size_t i = 0; i < length; i++) {
        unsigned char byte = (unsigned char)bytes[i];
        const char pair[] = {(char)(0xc0 | byte >> 6), (char)(0x80 | (byte & 0x3f))};
        if (byte < 0x80)
            text_append_bytes(&converted, &bytes[i], 1);
        else
            text_append_bytes(&converted, pair, sizeof pair);
    }
    json_t *value = json_stringn(text_string(&converted), converted.count);
    text_free(&converted);
    return value;
}

json_t *sarif_content(struct encoded_source file, const char *bytes, size_t length)
{
    json_t *text = file.is_utf8 ? json_stringn(bytes, length) : NULL;
    return json_pack("{so}", "text", text ? text : json_from_latin1(bytes, length));
}

uint32_t line_text_start(const struct source *source, uint32_t line)
{
    uint32_t start = first_column_offset(source, line);
    return start + (uint32_t)strspn(source->contents.items + start, " \t");
}

uint32_t line_text_end(const struct source *source, uint32_t line)
{
    const char *contents = source->contents.items;
    uint32_t start = source_line_start(source, line);
    uint32_t end = source_line_start(source, line + 1);
    if (end == start || contents[end - 1] != '\n')
        return end;
    return end - start >= 2 && contents[end - 2] == '\r' ? end - 2 : end - 1;
}
