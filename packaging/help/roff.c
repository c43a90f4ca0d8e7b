#include "packaging/help/roff.h"

#include <string.h>

#include "support/memory.h"

#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ_"
#define TYPED_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789-"

// Plain, these would be set as hyphens, curved quotes and accents, which cannot be pasted into a shell.
static const struct {
    char character;
    const char *written;
} escapes[] = {
    {'\\', "\\e"},  {'-', "\\-"},   {'\'', "\\(aq"}, {'"', "\\(dq"},
    {'~', "\\(ti"}, {'^', "\\(ha"}, {'`', "\\(ga"},
};

static void append_character(struct text *page, char character)
{
    for (size_t i = 0; i < COUNT_OF(escapes); i++) {
        if (escapes[i].character == character) {
            text_append(page, escapes[i].written);
            return;
        }
    }
    if (character == '.' && ends_with(text_string(page), "\n")) // it would start a request
        text_append(page, "\\&");
    text_append_bytes(page, &character, 1);
}

void roff_plain(struct text *page, const char *text)
{
    for (; *text; text++)
        append_character(page, *text);
}

void roff_prose(struct text *page, const char *text)
{
    for (bool is_code = false; *text; text++) {
        is_code ^= *text == '`';
        if (*text == '`')
            text_append(page, is_code ? "\\fB" : "\\fR");
        else
            append_character(page, *text);
    }
}

void roff_syntax(struct text *page, const char *text)
{
    while (*text) {
        bool is_value = strchr(CAPITALS, *text);
        const char *end = text + strspn(text, is_value ? CAPITALS : TYPED_CHARACTERS);
        if (end == text) {
            append_character(page, *text++);
            continue;
        }
        text_append(page, is_value ? "\\fI" : "\\fB");
        while (text < end)
            append_character(page, *text++);
        text_append(page, "\\fR");
    }
}
