// SARIF's messages, whose plain text has a syntax: "{0}" is a placeholder, and "[words](1)" a link.
#pragma once

#include <jansson.h>

#include "support/text.h"

// The same with a capital, a full stop, and a space after any earlier sentence.
void sarif_append_sentence(struct text *message, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

// The message object. It frees the text.
json_t *sarif_take_message(struct text *message);

// One of just these words.
json_t *sarif_message(const char *words);

// As they are, but for what SARIF would take for a placeholder or a link.
void sarif_append_words(struct text *message, const char *words);
