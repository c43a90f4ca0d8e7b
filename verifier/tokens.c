#include "verifier/tokens.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "support/text.h"

#define DIGITS "0123456789"
#define LONG_UNITS "ns us µs μs ms sec secs [mnu]sec [mnu]secs *seconds second minutes fps [kmgt]flop*"
#define UNITS "s min */s */sec [mnu]s/* " LONG_UNITS
// A label stands right before its number. A remote one may have other words in between.
#define LABELS "time *_time runtime walltime *_[mnu]s *_sec *_secs " LONG_UNITS
#define REMOTE_LABELS "elapsed* took duration latency throughput bandwidth speedup"

static bool is_word_character(char character)
{
    return isalnum((unsigned char)character) || character == '_' || (unsigned char)character >= 0x80;
}

// A slash before a letter stays in the word, for "GB/s".
static size_t word_length(const char *start)
{
    size_t length = 0;
    while (is_word_character(start[length]) ||
           (length > 0 && start[length] == '/' && isalpha((unsigned char)start[length + 1])))
        length++;
    return length;
}

static bool word_matches(const char *start, size_t length, const char *patterns)
{
    char lowered[48] = "";
    if (length >= sizeof lowered)
        return false;
    for (size_t i = 0; i < length; i++)
        lowered[i] = (char)tolower((unsigned char)start[i]);
    return matches_any(lowered, patterns);
}

static bool read_time_of_day(struct token *token)
{
    size_t length = strspn(token->start, DIGITS ":.");
    if (!word_matches(token->start, length, "[0-9]:[0-5][0-9]:[0-6][0-9]* [0-9][0-9]:[0-5][0-9]:[0-6][0-9]*"))
        return false;
    token->length = length;
    token->is_time = true;
    return true;
}

// Digits that run into letters are a word, such as a hash, unless the letters are a unit.
static bool read_number(struct token *token)
{
    const char *digits = token->start + (token->start[0] == '-' || token->start[0] == '+');
    if (!isdigit((unsigned char)digits[0]) || (digits[0] == '0' && tolower((unsigned char)digits[1]) == 'x'))
        return false;
    char *end;
    double value = strtod(token->start, &end);
    size_t suffix_length = word_length(end);
    if (!isfinite(value) || (suffix_length > 0 && !word_matches(end, suffix_length, "x " UNITS)))
        return false;
    token->length = (size_t)(end - token->start);
    token->is_number = true;
    token->value = value;
    return true;
}

// The index may lie before the first token, or after the last.
static bool matches_at(const token_list *tokens, size_t index, const char *patterns)
{
    return index < tokens->count &&
           word_matches(tokens->items[index].start, tokens->items[index].length, patterns);
}

static bool is_number_at(const token_list *tokens, size_t index)
{
    return index < tokens->count && tokens->items[index].is_number;
}

// In "sum 7 seconds 0.5", the unit is the next number's label.
static bool has_unit(const token_list *tokens, size_t number)
{
    size_t next = number + 2 + matches_at(tokens, number + 2, "[:=]");
    return matches_at(tokens, number + 1, UNITS) &&
           (!is_number_at(tokens, next) || matches_at(tokens, next + 1, UNITS));
}

static bool has_label(const token_list *tokens, size_t number)
{
    size_t before = number - 1;
    while (matches_at(tokens, before, "[]:=)\"]"))
        before--;
    bool is_unit_of_another = matches_at(tokens, before, UNITS) && is_number_at(tokens, before - 1);
    if (matches_at(tokens, before, LABELS) && !is_unit_of_another)
        return true;
    for (; before < number && !is_number_at(tokens, before) && !matches_at(tokens, before, "[,;]");
         before--) {
        if (matches_at(tokens, before, REMOTE_LABELS))
            return true;
    }
    return false;
}

static void mark_times(token_list *tokens)
{
    for (size_t i = 0; i < tokens->count; i++) {
        if (!tokens->items[i].is_number)
            continue;
        tokens->items[i].is_time = has_unit(tokens, i) || has_label(tokens, i);
        if (has_unit(tokens, i))
            tokens->items[i + 1].is_time = true;
    }
}

void tokens_split(token_list *tokens, const char *line)
{
    tokens->count = 0;
    while (*(line += strspn(line, " \t\r"))) {
        struct token token = {.start = line};
        if (!read_time_of_day(&token) && !read_number(&token))
            token.length = GREATER(word_length(line), 1);
        array_push(tokens, token);
        line += token.length;
    }
    mark_times(tokens);
}

size_t token_significant_digits(const struct token *number)
{
    size_t seen = 0;
    size_t significant = 0;
    for (size_t i = 0; i < number->length && tolower((unsigned char)number->start[i]) != 'e'; i++) {
        char character = number->start[i];
        if (character >= '1' && character <= '9')
            significant = ++seen;
        else if (character == '0' && seen > 0)
            seen++;
    }
    return significant;
}

bool tokens_equal(const struct token *left, const struct token *right)
{
    return left->length == right->length && memcmp(left->start, right->start, left->length) == 0;
}
