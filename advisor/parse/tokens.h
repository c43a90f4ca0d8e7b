// The tokens of a unit's files. libclang 16 does not name a binary operator, nor say which parts of a `for`
// or an `if` are there. The token in front of a cursor tells, also in a macro's body.
#pragma once

#include "advisor/parse/clang_library.h"
#include "support/map.h"

struct token {
    uint32_t start;
    uint32_t end;
    bool is_word;
    bool starts_line; // and no backslash joins that to the one above
};

// Without the comments.
struct file_tokens {
    const char *text;
    ARRAY(struct token) list;
};

// A zeroed one with its `parsed` is ready.
struct tokens {
    CXTranslationUnit parsed;
    struct arena arena;
    struct map numbers;
    ARRAY(struct file_tokens *) files;
};

const struct file_tokens *tokens_of_file(struct tokens *tokens, CXFile file);

// These give "" for a token that is not there. The text lasts as long as `tokens`.
const char *token_text(struct tokens *tokens, const struct file_tokens *file, size_t position);

// Counts from a cursor's first token, where that is spelled: in a macro's body, if it comes from one.
const char *token_near(struct tokens *tokens, CXCursor cursor, int distance);

// The token in front of a cursor, if it matches one of these shell patterns. If the cursor begins with a
// macro, that is the token in front of the invocation, provided that there is an `earlier` cursor, and it
// ends before that.
const char *token_before(struct tokens *tokens, CXCursor cursor, CXCursor earlier, const char *patterns);

// Whether the parentheses after a statement's keyword hold a semicolon, or cannot be found.
bool statement_may_have_init(struct tokens *tokens, CXCursor statement);

// In a macro's body, if it comes from one.
CXFile token_spelled_place(const struct tokens *tokens, CXSourceLocation location, uint32_t *offset);

// Tells apart two cursors from one invocation of a macro.
uint32_t token_spelled_offset(struct tokens *tokens, CXSourceLocation location);

void tokens_free(struct tokens *tokens);
