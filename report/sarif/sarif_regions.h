// Bytes of a source as SARIF and editors count them: in lines, and in columns of UTF-16 code units, after any
// byte order mark. A source that is not UTF-8 is taken to be Latin-1, which keeps every byte.
#pragma once

#include <jansson.h>

#include "advisor/tree/sources.h"

struct encoded_source {
    const struct source *source;
    bool is_utf8;
};

// It reads the whole source.
struct encoded_source sarif_find_encoding(const struct source *source);

// The region of bytes [start, end).
json_t *sarif_region(struct encoded_source file, uint32_t start, uint32_t end);

// The artifactContent for bytes in that source's encoding.
json_t *sarif_content(struct encoded_source file, const char *bytes, size_t length);

// Where a line's text starts, after its indentation, and where it ends, before its line end.
uint32_t line_text_start(const struct source *source, uint32_t line);
uint32_t line_text_end(const struct source *source, uint32_t line);
