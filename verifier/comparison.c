#include "verifier/comparison.h"

#include <math.h>
#include <string.h>

#include "support/map.h"
#include "verifier/tokens.h"

// Sums in another order differ in their last places. A number that moves by more than this share of itself is
// something else, and its range over a few runs says little about the next.
#define LARGEST_ROUNDING_NOISE 1e-2

enum {
    RANGES_OF_MARGIN = 20,
    UNREPEATABLE_DIGITS = 4, // of a measured time
    EXCERPT_BYTES = 100,
    EXCERPT_LEAD_BYTES = 40,
};

struct line {
    const char *text;
    size_t number;
};

typedef ARRAY(struct line) line_list;

// `lines` and `tokens` have an item for each reference, and then one for the output.
struct comparer {
    struct arena *arena;
    struct arena line_texts;
    const struct comparison_rules *rules;
    size_t deciding_count;
    size_t output;
    line_list *lines;
    token_list *tokens;
    unsigned line_leniencies; // a bit for each that the current line needed
    struct comparison result;
};

static size_t common_length(const char *left, const char *right)
{
    size_t length = 0;
    while (left[length] != '\0' && left[length] == right[length])
        length++;
    return length;
}

static const char *excerpt(struct arena *arena, const char *line, size_t focus)
{
    size_t start = focus >= EXCERPT_BYTES ? focus - EXCERPT_LEAD_BYTES : 0;
    return arena_format(arena, "`%s%.*s%s`", start > 0 ? "..." : "", EXCERPT_BYTES, line + start,
                        strlen(line + start) > EXCERPT_BYTES ? "..." : "");
}

static void note_leniency(struct comparer *comparer, enum leniency leniency, const struct line *line)
{
    struct lenient_lines *lenient = &comparer->result.lenient[leniency];
    if (lenient->count++ == 0)
        lenient->example = arena_format(comparer->arena, "line %zu, %s", line->number,
                                        excerpt(comparer->arena, line->text, 0));
}

static bool allow(struct comparer *comparer, enum leniency leniency)
{
    comparer->line_leniencies |= 1U << leniency;
    return true;
}

static bool is_ignored(const struct comparison_rules *rules, const char *line)
{
    array_each (pattern, &rules->ignored) {
        if (regexec(pattern, line, 0, NULL, 0) == 0)
            return true;
    }
    return false;
}

static line_list split_lines(struct comparer *comparer, const struct text *output)
{
    line_list lines = {0};
    char *rest = arena_string(&comparer->line_texts, text_string(output));
    for (size_t number = 1; rest && *rest; number++) {
        const char *text = strsep(&rest, "\n");
        if (!is_ignored(comparer->rules, text))
            array_push(&lines, (struct line){text, number});
    }
    return lines;
}

static bool is_within(double value, double lowest, double highest, double margin)
{
    return value >= lowest - margin && value <= highest + margin;
}

static bool varying_token_agrees(struct comparer *comparer, size_t position)
{
    const struct token *token = &comparer->tokens[comparer->output].items[position];
    double lowest = INFINITY;
    double highest = -INFINITY;
    for (size_t i = 0; i < comparer->output; i++) {
        if (comparer->tokens[i].count != comparer->tokens[0].count)
            continue;
        const struct token *reference = &comparer->tokens[i].items[position];
        if (!reference->is_number)
            return allow(comparer, LENIENCY_VARIES);
        lowest = fmin(lowest, reference->value);
        highest = fmax(highest, reference->value);
    }
    double size = fmax(fabs(lowest), fabs(highest));
    double range = highest - lowest;
    if (!token->is_number)
        return false;
    if (range <= comparer->rules->tolerance * size)
        return is_within(token->value, lowest, highest, comparer->rules->tolerance * size);
    if (range > LARGEST_ROUNDING_NOISE * size)
        return allow(comparer, LENIENCY_VARIES);
    allow(comparer, LENIENCY_NEAR);
    return is_within(token->value, lowest, highest, RANGES_OF_MARGIN * range);
}

// A clock does not give the same precise figure in every run, delayed or not. A simulation's time does.
static bool is_computed(const struct comparer *comparer, size_t position)
{
    const struct token *expected = &comparer->tokens[0].items[position];
    for (size_t i = 1; i < comparer->output; i++) {
        if (comparer->tokens[i].count != comparer->tokens[0].count ||
            !tokens_equal(expected, &comparer->tokens[i].items[position]))
            return false;
    }
    return expected->is_number && token_significant_digits(expected) >= UNREPEATABLE_DIGITS;
}

static bool token_agrees(struct comparer *comparer, size_t position)
{
    const struct token *expected = &comparer->tokens[0].items[position];
    const struct token *token = &comparer->tokens[comparer->output].items[position];
    bool varies = false;
    for (size_t i = 1; i < comparer->deciding_count; i++)
        varies = varies || !tokens_equal(expected, &comparer->tokens[i].items[position]);
    if (!varies && tokens_equal(expected, token))
        return true;
    if (expected->is_time && token->is_time && !is_computed(comparer, position))
        return allow(comparer, LENIENCY_TIME);
    if (varies)
        return varying_token_agrees(comparer, position);
    return expected->is_number && token->is_number && comparer->rules->tolerance > 0 &&
           fabs(token->value - expected->value) <= comparer->rules->tolerance * fabs(expected->value);
}

static bool line_varies(const struct comparer *comparer, size_t index)
{
    for (size_t i = 1; i < comparer->deciding_count; i++) {
        if (!same_string(comparer->lines[0].items[index].text, comparer->lines[i].items[index].text))
            return true;
    }
    return false;
}

static const char *closeness_hint(struct comparer *comparer, size_t position)
{
    const struct token *expected = &comparer->tokens[0].items[position];
    const struct token *token = &comparer->tokens[comparer->output].items[position];
    double distance = fabs(token->value - expected->value);
    if (!expected->is_number || !token->is_number || distance == 0 ||
        distance > LARGEST_ROUNDING_NOISE * fabs(expected->value))
        return "";
    return arena_format(comparer->arena, " (off by %.1e of it: if that is rounding, give --tolerance)",
                        distance / fabs(expected->value));
}

static void report_line(struct comparer *comparer, size_t index, const char *hint)
{
    const char *expected = comparer->lines[0].items[index].text;
    const struct line *line = &comparer->lines[comparer->output].items[index];
    size_t focus = common_length(expected, line->text);
    comparer->result.mismatch = arena_format(comparer->arena, "line %zu is %s, and the original's is %s%s",
                                             line->number, excerpt(comparer->arena, line->text, focus),
                                             excerpt(comparer->arena, expected, focus), hint);
}

// Spaces are not compared here: they pad the numbers.
static void compare_tokens(struct comparer *comparer, size_t index)
{
    for (size_t i = 0; i <= comparer->output; i++) {
        bool is_aligned = comparer->lines[i].count == comparer->lines[0].count;
        tokens_split(&comparer->tokens[i], is_aligned ? comparer->lines[i].items[index].text : "");
        if (i < comparer->deciding_count && comparer->tokens[i].count != comparer->tokens[0].count) {
            allow(comparer, LENIENCY_VARIES);
            return;
        }
    }
    if (comparer->tokens[comparer->output].count != comparer->tokens[0].count)
        report_line(comparer, index, "");
    for (size_t position = 0; !comparer->result.mismatch && position < comparer->tokens[0].count;
         position++) {
        if (!token_agrees(comparer, position))
            report_line(comparer, index, closeness_hint(comparer, position));
    }
}

// The tokens must have been compared, and have agreed.
static bool differs_only_in_spaces(const struct comparer *comparer)
{
    for (size_t position = 0; position < comparer->tokens[0].count; position++) {
        if (!tokens_equal(&comparer->tokens[0].items[position],
                          &comparer->tokens[comparer->output].items[position]))
            return false;
    }
    return true;
}

static void compare_line(struct comparer *comparer, size_t index)
{
    const struct line *line = &comparer->lines[comparer->output].items[index];
    bool varies = line_varies(comparer, index);
    if (!varies && same_string(comparer->lines[0].items[index].text, line->text))
        return;
    comparer->line_leniencies = 0;
    compare_tokens(comparer, index);
    if (!varies && !comparer->result.mismatch && differs_only_in_spaces(comparer))
        report_line(comparer, index, "");
    for (enum leniency leniency = 0; leniency < LENIENCY_COUNT; leniency++) {
        if (comparer->line_leniencies & 1U << leniency)
            note_leniency(comparer, leniency, line);
    }
}

static void compare_aligned_lines(struct comparer *comparer)
{
    const line_list *expected = &comparer->lines[0];
    const line_list *lines = &comparer->lines[comparer->output];
    size_t shared_count = LESSER(expected->count, lines->count);
    for (size_t index = 0; !comparer->result.mismatch && index < shared_count; index++)
        compare_line(comparer, index);
    if (comparer->result.mismatch || expected->count == lines->count)
        return;
    bool is_longer = lines->count > expected->count;
    const struct line *odd = &(is_longer ? lines : expected)->items[shared_count];
    comparer->result.mismatch = arena_format(comparer->arena,
                                             is_longer ? "line %zu, %s, is not in the original's"
                                                       : "the original's line %zu, %s, is missing",
                                             odd->number, excerpt(comparer->arena, odd->text, 0));
}

// Where the number of lines varies, those that every run of the original has must be there.
static void compare_common_lines(struct comparer *comparer)
{
    struct map runs_with_line = {0};
    struct map is_in_output = {0};
    for (uint32_t i = 0; i < comparer->deciding_count; i++) {
        array_each (line, &comparer->lines[i]) {
            if (map_get(&runs_with_line, hash_string(line->text)) == i)
                map_put(&runs_with_line, hash_string(line->text), i + 1);
        }
    }
    array_each (line, &comparer->lines[comparer->output])
        map_put(&is_in_output, hash_string(line->text), 1);
    size_t longest = 0;
    for (size_t i = 1; i < comparer->deciding_count; i++)
        longest = comparer->lines[i].count > comparer->lines[longest].count ? i : longest;
    array_each (line, &comparer->lines[longest]) {
        if (map_get(&runs_with_line, hash_string(line->text)) < comparer->deciding_count)
            note_leniency(comparer, LENIENCY_VARIES, line);
        else if (!comparer->result.mismatch && !map_get(&is_in_output, hash_string(line->text)))
            comparer->result.mismatch =
                arena_format(comparer->arena, "the original's line %zu, %s, is missing", line->number,
                             excerpt(comparer->arena, line->text, 0));
    }
    map_free(&runs_with_line);
    map_free(&is_in_output);
}

static int by_text(const void *left, const void *right)
{
    return strcmp(((const struct line *)left)->text, ((const struct line *)right)->text);
}

static int by_number(const void *left, const void *right)
{
    return COMPARE(((const struct line *)left)->number, ((const struct line *)right)->number);
}

static void sort_lines(struct comparer *comparer, int (*order)(const void *, const void *))
{
    for (size_t i = 0; i <= comparer->output; i++)
        array_sort(&comparer->lines[i], order);
}

static size_t count_varying_lines(const struct comparer *comparer)
{
    size_t count = 0;
    for (size_t index = 0; index < comparer->lines[0].count; index++)
        count += line_varies(comparer, index);
    return count;
}

// Threads, and a kernel's printf, print in any order. Sorting has to explain most of the variation, since it
// may bring two lines with times together by chance.
static void sort_if_order_varies(struct comparer *comparer)
{
    size_t varying_count = count_varying_lines(comparer);
    if (varying_count < 2)
        return;
    sort_lines(comparer, by_text);
    if (count_varying_lines(comparer) <= varying_count / 2)
        comparer->result.lenient[LENIENCY_ORDER] = (struct lenient_lines){varying_count};
    else
        sort_lines(comparer, by_number);
}

static void compare_text(struct comparer *comparer, const struct references *references,
                         const struct text *output)
{
    comparer->lines = allocate(references->count + 1, sizeof *comparer->lines);
    comparer->tokens = allocate(references->count + 1, sizeof *comparer->tokens);
    bool is_aligned = true;
    for (size_t i = 0; i <= references->count; i++) {
        comparer->lines[i] = split_lines(comparer, i < references->count ? references->outputs[i] : output);
        if (i < references->deciding_count && comparer->lines[i].count != comparer->lines[0].count)
            is_aligned = false;
    }
    if (is_aligned) {
        sort_if_order_varies(comparer);
        compare_aligned_lines(comparer);
    } else {
        compare_common_lines(comparer);
    }
    for (size_t i = 0; i <= references->count; i++) {
        array_free(&comparer->lines[i]);
        array_free(&comparer->tokens[i]);
    }
    free(comparer->lines);
    free(comparer->tokens);
    arena_free(&comparer->line_texts);
}

static bool is_binary(const struct text *output)
{
    return strlen(text_string(output)) < output->count;
}

static size_t count_equal_bytes(const struct text *left, const struct text *right)
{
    size_t count = 0;
    while (count < LESSER(left->count, right->count) && left->items[count] == right->items[count])
        count++;
    return count;
}

static bool same_bytes(const struct text *left, const struct text *right)
{
    return left->count == right->count && memcmp(text_string(left), text_string(right), left->count) == 0;
}

struct comparison compare_output(struct arena *arena, const struct comparison_rules *rules,
                                 const struct references *references, const struct text *output)
{
    const struct text *expected = references->outputs[0];
    struct comparer comparer = {.arena = arena,
                                .rules = rules,
                                .deciding_count = references->deciding_count,
                                .output = references->count};
    bool varies = false;
    bool size_varies = false;
    for (size_t i = 1; i < references->deciding_count; i++) {
        varies = varies || !same_bytes(expected, references->outputs[i]);
        size_varies = size_varies || expected->count != references->outputs[i]->count;
    }
    if (!varies && same_bytes(expected, output))
        return comparer.result;
    if (!is_binary(expected) && !is_binary(output))
        compare_text(&comparer, references, output);
    else if (!size_varies && output->count != expected->count)
        comparer.result.mismatch = arena_format(arena, "it has %zu bytes, and the original's has %zu",
                                                output->count, expected->count);
    else if (varies && is_binary(expected))
        comparer.result.lenient[LENIENCY_BINARY_DATA].count = 1;
    else
        comparer.result.mismatch = arena_format(arena, "it differs from the original's at offset %zu",
                                                count_equal_bytes(expected, output));
    return comparer.result;
}
