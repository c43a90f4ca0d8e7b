#include "advisor/parse/macro_variants.h"

#include <ctype.h>
#include <string.h>

// What only reports an error or names a number's type, and what computes alike for each such type.
static const char harmless_words[] =
    "do while if else const static inline __inline__ __forceinline__ __restrict__ __host__ __device__ extern "
    "void bool char short int long unsigned float double size_t auto true false sizeof *int*_t "
    "constexpr noexcept override final __attribute__ __declspec dll??port visibility always_inline noinline "
    "unused "
    "aligned __builtin_expect "
    "cudaError* cudaSuccess cudaGetError* cuda*LastError cudaDeviceSynchronize fprintf stderr exit abort "
    "cudaMemcpyDefault cudaMemcpyHostTo* cudaMemcpyDeviceTo* "
    "EXIT_FAILURE __FILE__ __LINE__ __func__ err* _err* status* FLT_* DBL_* MPI_FLOAT MPI_DOUBLE "
    "sqrt* exp* log* sin* cos* pow* fabs* fm[ai][xn]* cublas[SDCZ][a-z]* float[234] double[234]";

static bool is_definition(const struct directive *directive)
{
    return same_string(directive->name, "define") && directive->words.count > 0;
}

static size_t count_word(const struct directive *definition, const char *word)
{
    size_t count = 0;
    array_each (own, &definition->words)
        count += same_string(*own, word);
    return count;
}

static bool is_name(const char *word)
{
    return isalpha((unsigned char)word[0]) || word[0] == '_';
}

// A parameter stands once in the list of parameters.
static size_t body_start(const struct directive *definition)
{
    const char *name = definition->words.items[0];
    const char *after = find_word(definition->source->contents.items + definition->start + 1, name);
    size_t position = 1;
    if (!after || after[strlen(name)] != '(')
        return position;
    while (position < definition->words.count && !same_string(definition->words.items[position], ")"))
        position++;
    return position + 1;
}

static bool does_nothing(const struct directive *definition)
{
    for (size_t i = body_start(definition); i < definition->words.count; i++) {
        if (is_name(definition->words.items[i]) &&
            !matches_any(definition->words.items[i], "do while void false"))
            return false;
    }
    return true;
}

static bool is_parameter(const struct directive *definition, const char *word)
{
    for (size_t i = 1; i < body_start(definition) && i < definition->words.count; i++) {
        if (same_string(definition->words.items[i], word))
            return true;
    }
    return same_string(word, "__VA_ARGS__");
}

static size_t used_parameters(const struct directive *definition)
{
    size_t count = count_word(definition, "__VA_ARGS__") > 0;
    for (size_t i = 1; i < body_start(definition) && i < definition->words.count; i++)
        count +=
            is_name(definition->words.items[i]) && count_word(definition, definition->words.items[i]) > 1;
    return count;
}

static bool is_harmless(const directive_array *all, const struct directive *definition, int depth);

// A name that only an #if tests, and no file defines, is a number from the build's flags.
static bool is_harmless_macro(const directive_array *all, const char *name, int depth)
{
    const int deepest = 3;
    bool is_known = false;
    array_each (directive, all) {
        bool defines = is_definition(directive) && same_string(directive->words.items[0], name);
        if (defines && (depth == deepest || !is_harmless(all, directive, depth + 1)))
            return false;
        is_known = is_known || defines ||
                   (matches_any(directive->name, "if* elif") && count_word(directive, name) > 0);
    }
    return is_known;
}

static bool is_harmless(const directive_array *all, const struct directive *definition, int depth)
{
    for (size_t i = body_start(definition); i < definition->words.count; i++) {
        const char *word = definition->words.items[i];
        bool changes_argument = matches_any(word, "++ -- = [-+*/|&^]=") &&
                                !matches_any(definition->words.items[i - 1], "err* _err* status*");
        if (changes_argument || (is_name(word) && !is_parameter(definition, word) &&
                                 !matches_any(word, harmless_words) && !is_harmless_macro(all, word, depth)))
            return false;
    }
    return true;
}

// That may leave no code on the macro's line.
static bool assigns_to_parameter(const struct directive *definition)
{
    for (size_t i = body_start(definition); i + 1 < definition->words.count; i++) {
        if (is_parameter(definition, definition->words.items[i]) &&
            same_string(definition->words.items[i + 1], "="))
            return true;
    }
    return false;
}

// `taken` is NULL if the parse has no definition here, and so one from elsewhere or none.
static enum macro_doubt compare(const directive_array *all, const struct directive *taken,
                                const struct directive *other)
{
    if (!taken)
        return is_harmless(all, other, 0) ? MACRO_MAY_HAVE_OTHER_VALUE : MACRO_MAY_DO_ANYTHING;
    bool waits = count_word(taken, "cudaDeviceSynchronize") > count_word(other, "cudaDeviceSynchronize");
    if (is_harmless(all, taken, 0) && is_harmless(all, other, 0) &&
        used_parameters(taken) == used_parameters(other) && !waits)
        return MACRO_MAY_HAVE_OTHER_VALUE;
    return does_nothing(taken) && body_start(taken) > 1 && !assigns_to_parameter(other)
               ? MACRO_MAY_NOT_BE_EMPTY
               : MACRO_MAY_DO_ANYTHING;
}

static bool raise_doubt(struct map *doubts, const char *name, enum macro_doubt doubt)
{
    if (map_get(doubts, hash_string(name)) >= doubt)
        return false;
    map_put(doubts, hash_string(name), doubt);
    return true;
}

void macro_variants_judge(const directive_array *all, const struct directive *first,
                          const struct directive *last, struct map *doubts)
{
    for (const struct directive *other = first; other < last; other++) {
        if (!is_definition(other))
            continue;
        const struct directive *taken = NULL;
        for (const struct directive *same = first; same < last; same++) {
            if (is_definition(same) && !same->is_skipped &&
                same_string(same->words.items[0], other->words.items[0]))
                taken = same;
        }
        raise_doubt(doubts, other->words.items[0],
                    other->is_skipped ? compare(all, taken, other) : MACRO_MAY_HAVE_OTHER_VALUE);
    }
}

void macro_variants_spread(const directive_array *directives, struct map *doubts)
{
    for (bool has_spread = true; has_spread;) {
        has_spread = false;
        array_each (directive, directives) {
            for (size_t i = 1;
                 is_definition(directive) && !directive->is_skipped && i < directive->words.count; i++)
                has_spread |= raise_doubt(doubts, directive->words.items[0],
                                          map_get(doubts, hash_string(directive->words.items[i])));
        }
    }
}
