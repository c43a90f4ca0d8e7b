#include "report/sarif/sarif_message.h"

#include <ctype.h>

#include "report/common/json_values.h"

// Outside a link, SARIF has no escape for a bracket. A space keeps `table[i](0)` from being one.
void sarif_append_words(struct text *message, const char *words)
{
    for (const char *next = words; *next; next++) {
        text_append_bytes(message, next, 1);
        if (*next == '{' || *next == '}')
            text_append_bytes(message, next, 1);
        if (starts_with(next, "]("))
            text_append(message, " ");
    }
}

void sarif_append_sentence(struct text *message, const char *format, ...)
{
    struct text words = {0};
    va_list arguments;
    va_start(arguments, format);
    text_format_list(&words, format, arguments);
    va_end(arguments);
    text_append(&words, ".");
    words.items[0] = (char)toupper((unsigned char)words.items[0]);
    text_append(message, message->count > 0 ? " " : "");
    sarif_append_words(message, words.items);
    text_free(&words);
}

json_t *sarif_take_message(struct text *message)
{
    json_t *object = json_pack("{so}", "text", json_text(text_string(message)));
    text_free(message);
    return object;
}

json_t *sarif_message(const char *words)
{
    struct text message = {0};
    sarif_append_words(&message, words);
    return sarif_take_message(&message);
}
