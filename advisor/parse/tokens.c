#include "advisor/parse/tokens.h"

#include "support/text.h"

static bool has_line_end(const char *text, uint32_t start, uint32_t end)
{
    for (uint32_t offset = start; offset < end; offset++) {
        uint32_t before = offset - (offset > start && text[offset - 1] == '\r');
        if (text[offset] == '\n' && !(before > start && text[before - 1] == '\\'))
            return true;
    }
    return false;
}

// libclang lets a token begin with the backslash and the line end in front of it.
static uint32_t after_splices(const char *text, uint32_t offset)
{
    while (starts_with(text + offset, "\\\n") || starts_with(text + offset, "\\\r\n"))
        offset += text[offset + 1] == '\r' ? 3 : 2;
    return offset;
}

static void read_tokens(CXTranslationUnit parsed, CXFile file, struct file_tokens *read)
{
    size_t bytes = 0;
    CXToken *found = NULL;
    unsigned count = 0;
    read->text = clang.getFileContents(parsed, file, &bytes);
    if (!read->text)
        return;
    clang.tokenize(parsed,
                   clang.getRange(clang.getLocationForOffset(parsed, file, 0),
                                  clang.getLocationForOffset(parsed, file, (unsigned)bytes)),
                   &found, &count);
    struct token token = {.starts_line = true};
    for (unsigned i = 0; i < count; i++) {
        CXSourceRange extent = clang.getTokenExtent(parsed, found[i]);
        CXTokenKind kind = clang.getTokenKind(found[i]);
        clang.getFileLocation(clang.getRangeStart(extent), NULL, NULL, NULL, &token.start);
        token.starts_line |= has_line_end(read->text, token.end, token.start);
        clang.getFileLocation(clang.getRangeEnd(extent), NULL, NULL, NULL, &token.end);
        if (kind == CXToken_Comment)
            continue;
        token.start = after_splices(read->text, token.start);
        token.is_word = kind == CXToken_Identifier || kind == CXToken_Keyword;
        array_push(&read->list, token);
        token.starts_line = false;
    }
    clang.disposeTokens(parsed, found, count);
}

const struct file_tokens *tokens_of_file(struct tokens *tokens, CXFile file)
{
    uint32_t number = map_get(&tokens->numbers, hash_pair((uintptr_t)file, 0));
    if (number != 0)
        return tokens->files.items[number - 1];
    struct file_tokens *read = arena_allocate(&tokens->arena, 1, sizeof *read);
    if (file)
        read_tokens(tokens->parsed, file, read);
    array_push(&tokens->files, read);
    map_put(&tokens->numbers, hash_pair((uintptr_t)file, 0), (uint32_t)tokens->files.count);
    return read;
}

const char *token_text(struct tokens *tokens, const struct file_tokens *file, size_t position)
{
    if (position >= file->list.count)
        return "";
    const struct token *token = &file->list.items[position];
    return arena_substring(&tokens->arena, file->text + token->start, token->end - token->start);
}

// The first token that ends after the offset.
static size_t position_at(const struct file_tokens *file, uint32_t offset)
{
    size_t low = 0;
    size_t high = file->list.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (file->list.items[middle].end <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// Only clang_tokenize goes to the spelling in every version.
CXFile token_spelled_place(const struct tokens *tokens, CXSourceLocation location, uint32_t *offset)
{
    CXToken *found = NULL;
    unsigned count = 0;
    CXFile file = NULL;
    clang.tokenize(tokens->parsed, clang.getRange(location, location), &found, &count);
    if (count > 0)
        clang.getFileLocation(clang.getRangeStart(clang.getTokenExtent(tokens->parsed, found[0])), &file,
                              NULL, NULL, offset);
    clang.disposeTokens(tokens->parsed, found, count);
    return file;
}

uint32_t token_spelled_offset(struct tokens *tokens, CXSourceLocation location)
{
    uint32_t offset = 0;
    token_spelled_place(tokens, location, &offset);
    return offset;
}

static CXSourceLocation start_of(CXCursor cursor)
{
    return clang.getRangeStart(clang.getCursorExtent(cursor));
}

const char *token_near(struct tokens *tokens, CXCursor cursor, int distance)
{
    uint32_t offset = 0;
    const struct file_tokens *file =
        tokens_of_file(tokens, token_spelled_place(tokens, start_of(cursor), &offset));
    return token_text(tokens, file, position_at(file, offset) + (size_t)distance);
}

bool statement_may_have_init(struct tokens *tokens, CXCursor statement)
{
    uint32_t offset = 0;
    const struct file_tokens *file =
        tokens_of_file(tokens, token_spelled_place(tokens, start_of(statement), &offset));
    size_t position = position_at(file, offset) + 1;
    position += same_string(token_text(tokens, file, position), "constexpr");
    if (!same_string(token_text(tokens, file, position), "("))
        return true;
    for (int depth = 0; position < file->list.count; position++) {
        char first = file->text[file->list.items[position].start];
        depth += (first == '(' || first == '{') - (first == ')' || first == '}');
        if (depth == 0 || (depth == 1 && first == ';'))
            return depth != 0;
    }
    return true;
}

const char *token_before(struct tokens *tokens, CXCursor cursor, CXCursor earlier, const char *patterns)
{
    const char *spelled = token_near(tokens, cursor, -1);
    if (matches_any(spelled, patterns) || clang.Cursor_isNull(earlier))
        return matches_any(spelled, patterns) ? spelled : "";
    CXFile file = NULL;
    CXFile earlier_file = NULL;
    uint32_t offset = 0;
    uint32_t earlier_end = 0;
    clang.getFileLocation(start_of(cursor), &file, NULL, NULL, &offset);
    clang.getFileLocation(clang.getRangeEnd(clang.getCursorExtent(earlier)), &earlier_file, NULL, NULL,
                          &earlier_end);
    const struct file_tokens *written = tokens_of_file(tokens, file);
    size_t position = position_at(written, offset) - 1;
    const char *text = token_text(tokens, written, position);
    if (!matches_any(text, patterns))
        return "";
    uint32_t earlier_start = 0;
    clang.getFileLocation(start_of(earlier), NULL, NULL, NULL, &earlier_start);
    uint32_t start = written->list.items[position].start;
    return earlier_file == file && earlier_start < start && earlier_end <= start ? text : "";
}

void tokens_free(struct tokens *tokens)
{
    array_each (file, &tokens->files)
        array_free(&(*file)->list);
    array_free(&tokens->files);
    map_free(&tokens->numbers);
    arena_free(&tokens->arena);
}
