// A growable string. A zeroed one is empty. It may hold any bytes, and always ends in a NUL that is not
// counted.
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

struct text {
    char *items;
    size_t count;
    size_t capacity;
};

void text_append_bytes(struct text *text, const char *bytes, size_t length);
void text_append(struct text *text, const char *string);
void text_format(struct text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));
void text_format_list(struct text *text, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));
const char *text_string(const struct text *text);
void text_free(struct text *text);

bool same_string(const char *left, const char *right);
bool starts_with(const char *string, const char *prefix);
bool ends_with(const char *string, const char *suffix);
const char *without_byte_order_mark(const char *string);

// Whether a string matches one of a list of shell patterns, which are separated by spaces.
bool matches_any(const char *string, const char *patterns);
