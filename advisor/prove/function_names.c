#include "advisor/prove/function_names.h"

#include <string.h>

// With the lines that continue it.
static size_t line_length(const char *line)
{
    size_t length = strcspn(line, "\n");
    bool goes_on = line[length] == '\n' &&
                   (starts_with(line + length - 1, "\\\n") || starts_with(line + length - 2, "\\\r\n"));
    return goes_on ? length + 1 + line_length(line + length + 1) : length;
}

static bool has_any_word(const char *text, const string_array *words)
{
    array_each (word, words) {
        if (find_word(text, *word))
            return true;
    }
    return false;
}

// Adds the macros whose bodies have one of the words.
static void add_macros(struct arena *arena, const char *text, string_array *words)
{
    for (const char *next = find_word(text, "define"); next; next = find_word(next, "define")) {
        next += strlen("define");
        next += strspn(next, " \t");
        const char *name = arena_substring(arena, next, strspn(next, WORD_CHARACTERS));
        if (name[0] != '\0' && !has_any_word(name, words) &&
            has_any_word(arena_substring(arena, next, line_length(next)), words))
            array_push(words, name);
    }
}

bool may_name_function(struct arena *arena, const struct node *code)
{
    const char *built_in[] = {"__func__", "__FUNCTION__", "__PRETTY_FUNCTION__", "__builtin_FUNCTION",
                              "assert"};
    string_array words = {0};
    for (size_t i = 0; i < COUNT_OF(built_in); i++)
        array_push(&words, built_in[i]);
    for (size_t known = 0; known < words.count;) {
        known = words.count;
        array_each (source, &code->function->source->all->list)
            add_macros(arena, text_string(&(*source)->contents), &words);
    }
    bool is_named = has_any_word(node_text(arena, code), &words);
    array_free(&words);
    return is_named;
}
