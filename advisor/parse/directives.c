#include "advisor/parse/directives.h"

struct reading {
    struct parse *parse;
    directive_array directives;
};

static bool is_skipped(const CXSourceRangeList *skipped, uint32_t offset)
{
    for (unsigned i = 0; i < skipped->count; i++) {
        uint32_t start = 0;
        uint32_t end = 0;
        clang.getFileLocation(clang.getRangeStart(skipped->ranges[i]), NULL, NULL, NULL, &start);
        clang.getFileLocation(clang.getRangeEnd(skipped->ranges[i]), NULL, NULL, NULL, &end);
        if (start < offset && offset < end)
            return true;
    }
    return false;
}

static bool has_source(const source_array *sources, const struct source *source)
{
    array_each (entry, sources) {
        if (*entry == source)
            return true;
    }
    return false;
}

// A skipped range reaches into the line of the directive that ends it, but not past that line's end.
static void read_file(struct reading *reading, CXFile file, struct source *source)
{
    struct tokens *tokens = &reading->parse->tokens;
    const struct file_tokens *all = tokens_of_file(tokens, file);
    const struct token *list = all->list.items;
    CXSourceRangeList *skipped = clang.getSkippedRanges(tokens->parsed, file);
    for (size_t i = 0; i < all->list.count; i++) {
        if (!list[i].starts_line || all->text[list[i].start] != '#')
            continue;
        struct directive directive = {source, list[i].start, list[i].end, ""};
        for (; i + 1 < all->list.count && !list[i + 1].starts_line; i++) {
            if (directive.name[0] == '\0')
                directive.name = token_text(tokens, all, i + 1);
            else
                array_push(&directive.words, token_text(tokens, all, i + 1));
            directive.end = list[i + 1].end;
        }
        directive.is_skipped =
            is_skipped(skipped, source_line_start(source, source_line_at(source, directive.end) + 1));
        array_push(&reading->directives, directive);
    }
    clang.disposeSourceRangeList(skipped);
}

static void visit_file(CXFile file, CXSourceLocation *includers, unsigned depth, CXClientData context)
{
    (void)includers;
    (void)depth;
    struct reading *reading = context;
    struct parse *parse = reading->parse;
    size_t bytes = 0;
    clang.getFileContents(parse->tokens.parsed, file, &bytes);
    if (clang.Location_isInSystemHeader(
            clang.getLocationForOffset(parse->tokens.parsed, file, (unsigned)bytes)))
        return;
    struct source *source = parse_source_of(parse, file);
    if (!source || has_source(&parse->unit->included, source))
        return;
    array_push(&parse->unit->included, source);
    source->is_users = true;
    read_file(reading, file, source);
}

directive_array directives_read(struct parse *parse)
{
    struct reading reading = {parse};
    parse->unit->included.count = 0;
    clang.getInclusions(parse->tokens.parsed, visit_file, &reading);
    return reading.directives;
}

void directives_free(directive_array *directives)
{
    array_each (directive, directives)
        array_free(&directive->words);
    array_free(directives);
}
