#include "report/common/json_values.h"

#include "analyzer/model/places.h"
#include "support/text.h"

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

void json_print(FILE *out, json_t *value)
{
    json_dumpf(value, out, JSON_INDENT(1));
    fputc('\n', out);
    json_decref(value);
}
