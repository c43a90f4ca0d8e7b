// What the JSON reports share. docs/schema describes their fields.
#pragma once

#include <stdio.h>

#include <jansson.h>

#include "store/recording.h"
#include "support/text.h"

enum {
    JSON_REPORT_VERSION = 1
};

// Null for NULL. Bytes that are not UTF-8 are taken to be Latin-1.
json_t *json_text(const char *text);

json_t *json_frame(const struct recording *recording, const struct frame *frame);

// The user's line that made a call. Null for NO_EVENT.
json_t *json_site(const struct recording *recording, uint32_t event);

json_t *json_texts(const string_array *texts);

// Appends the value as JSON, with Jansson's flags. No control character of a string stands there as it is.
void json_append(struct text *text, const json_t *value, size_t flags);

// Prints the value and releases it.
void json_print(FILE *out, json_t *value);
