// Splits a line of a program's output into numbers, words and marks, and tells which of them state a time.
#pragma once

#include <stdbool.h>

#include "support/array.h"

// Points into the line.
struct token {
    const char *start;
    size_t length;
    bool is_number;
    bool is_time; // a duration, a rate or a time of day, or the unit of one
    double value;
};

typedef ARRAY(struct token) token_list;

// Replaces the list's contents.
void tokens_split(token_list *tokens, const char *line);

// Without the zeros at either end.
size_t token_significant_digits(const struct token *number);

bool tokens_equal(const struct token *left, const struct token *right);
