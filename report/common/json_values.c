#include "report/common/json_values.h"

#include "analyzer/model/places.h"
#include "support/characters.h"

json_t *json_text(const char *text)
{
    if (!text)
        return json_null();
    json_t *value = json_string(text);
    if (value)
        return value;
    struct text converted = {0};
    for (const unsigned char *next = (const unsigned char *)text; *next; next++) {
        if (*next < 0x80)
            text_format(&converted, "%c", *next);
        else
            text_format(&converted, "%c%c", 0xc0 | *next >> 6, 0x80 | (*next & 0x3f));
    }
    value = json_string(text_string(&converted));
    text_free(&converted);
    return value;
}

static json_t *text_unless_empty(const char *text)
{
    return json_text(text[0] != '\0' ? text : NULL);
}

json_t *json_frame(const struct recording *recording, const struct frame *frame)
{
    if (!frame)
        return json_null();
    json_t *object = json_object();
    json_object_set_new(object, "function", text_unless_empty(recording->names.items[frame->function]));
    json_object_set_new(object, "file", text_unless_empty(recording->files.items[frame->file].path));
    json_object_set_new(object, "line", frame->line > 0 ? json_integer(frame->line) : json_null());
    json_object_set_new(object, "module", text_unless_empty(recording->names.items[frame->module]));
    json_object_set_new(object, "offset", json_integer((json_int_t)frame->offset));
    json_object_set_new(object, "inlined", json_boolean(frame->flags & FRAME_INLINED));
    return object;
}

json_t *json_site(const struct recording *recording, uint32_t event)
{
    return json_frame(recording,
                      event == NO_EVENT ? NULL : stack_site(recording, recording->events.items[event].stack));
}

json_t *json_texts(const string_array *texts)
{
    json_t *array = json_array();
    array_each (text, texts)
        json_array_append_new(array, json_text(*text));
    return array;
}

// Jansson escapes only those below a space. The others can stand nowhere but within strings.
static int append_escaping_controls(const char *bytes, size_t length, void *text)
{
    size_t copied = 0;
    for (size_t i = 0; i < length;) {
        struct character character = character_at(bytes + i);
        if (character.code > ' ' && character_is_control(character)) {
            text_append_bytes(text, bytes + copied, i - copied);
            text_format(text, "\\u%04X", character.code);
            copied = i + character.length;
        }
        i += character.length;
    }
    text_append_bytes(text, bytes + copied, length - copied);
    return 0;
}

void json_append(struct text *text, const json_t *value, size_t flags)
{
    json_dump_callback(value, append_escaping_controls, text, flags);
}

void json_print(FILE *out, json_t *value)
{
    struct text text = {0};
    json_append(&text, value, JSON_INDENT(1));
    fputs(text_string(&text), out);
    text_free(&text);
    fputc('\n', out);
    json_decref(value);
}
