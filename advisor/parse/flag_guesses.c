#include "advisor/parse/flag_guesses.h"

#include <string.h>

#include "advisor/flags/header_folders.h"
#include "support/path.h"

enum {
    MOST_ROUNDS = 8, // one macro may uncover the test of another
    MOST_TRIALS = 6,
    WEIGHT_OF_MISSING_HEADER = 1000,
};

struct search {
    struct flag_guesses *guesses;
    struct parse *parse;
    struct conditionals *conditionals;
    struct map tried;
};

// Of a -D or a -U flag, or else "".
static const char *macro_of(struct arena *arena, const char *flag)
{
    return matches_any(flag, "-[DU]*") ? arena_substring(arena, flag + 2, strcspn(flag + 2, "=")) : "";
}

static void drop_guess(struct unit *unit, const char *macro)
{
    size_t kept = 0;
    array_each (guess, &unit->guesses) {
        if (!same_string(*guess, macro))
            unit->guesses.items[kept++] = *guess;
    }
    unit->guesses.count = kept;
}

static bool add_flag(struct arena *arena, struct unit *unit, const char *flag, bool is_guess)
{
    if (unit_has_flag(unit, flag))
        return false;
    array_push(&unit->flags, arena_string(arena, flag));
    drop_guess(unit, macro_of(arena, flag));
    if (is_guess && starts_with(flag, "-D"))
        array_push(&unit->guesses, macro_of(arena, flag));
    return true;
}

void flag_guesses_share(const struct flag_guesses *guesses, struct unit *unit)
{
    for (size_t i = 0; !unit->knows_flags && i < guesses->shared.count; i++)
        add_flag(guesses->arena, unit, guesses->shared.items[i], true);
}

// A name in small letters may be a variable's in the next unit.
static void share(struct flag_guesses *guesses, const char *flag)
{
    const char *macro = macro_of(guesses->arena, flag);
    if (starts_with(flag, "-I") || (starts_with(flag, "-D") && !strpbrk(macro, "abcdefghijklmnopqrstuvwxyz")))
        array_push(&guesses->shared, arena_string(guesses->arena, flag));
}

static bool add_flags(struct search *search, const string_array *flags, bool is_guess)
{
    bool has_added = false;
    array_each (flag, flags) {
        if (!add_flag(search->guesses->arena, search->parse->unit, *flag, is_guess))
            continue;
        share(search->guesses, *flag);
        has_added = true;
    }
    return has_added;
}

static bool is_alternative(const struct conditionals *conditionals, const char *flag)
{
    array_each (alternative, &conditionals->alternatives) {
        if (same_string(alternative->flag, flag))
            return true;
    }
    return false;
}

// Its parse may have begun before an earlier unit was settled.
static bool add_shared_flags(struct search *search)
{
    bool has_added = false;
    array_each (flag, &search->guesses->shared) {
        if (is_alternative(search->conditionals, *flag))
            has_added |= add_flag(search->guesses->arena, search->parse->unit, *flag, true);
    }
    return has_added;
}

static size_t weight_of(const string_array *errors)
{
    size_t weight = 0;
    array_each (error, errors)
        weight += ends_with(*error, "file not found") ? WEIGHT_OF_MISSING_HEADER : 1;
    return weight;
}

// Keeps the flag and its parse if that has fewer errors.
static bool try_flag(struct search *search, const char *flag, size_t weight)
{
    struct parse *parse = search->parse;
    struct unit *unit = parse->unit;
    if (!flag || unit_has_flag(unit, flag) || map_get(&search->tried, hash_string(flag)) ||
        search->tried.count == MOST_TRIALS)
        return false;
    map_put(&search->tried, hash_string(flag), 1);
    struct parse trial;
    array_push(&unit->flags, flag);
    parse_begin(&trial, unit, parse->sources, NULL);
    unit->flags.count--;
    string_array errors = trial.tokens.parsed ? parse_errors(&trial, &trial.tokens.arena) : (string_array){0};
    bool is_better = trial.tokens.parsed && weight_of(&errors) < weight;
    array_free(&errors);
    if (is_better)
        add_flags(search, &(string_array){&flag, 1, 1}, true);
    parse_end(is_better ? parse : &trial);
    *parse = is_better ? trial : *parse;
    return is_better;
}

// The first thing that a message quotes, or "".
static const char *subject_of(struct arena *arena, const char *message)
{
    const char *quote = strchr(message, '\'');
    return quote ? arena_substring(arena, quote + 1, strcspn(quote + 1, "'")) : "";
}

static bool is_recorded(const struct sources *sources, const char *header)
{
    array_each (source, &sources->list) {
        if ((*source)->recorded_file != 0 && same_string(path_name((*source)->path), path_name(header)))
            return true;
    }
    return false;
}

// Another header may stand in for the missing one, so it must be known that the build read it.
static bool includes_unrecorded(const struct search *search, const char *flag)
{
    array_each (side, &search->conditionals->alternatives) {
        array_each (directive, &search->conditionals->directives) {
            if (!side->is_taken && same_string(side->flag, flag) && directive->source == side->source &&
                side->start < directive->start && directive->start < side->end &&
                same_string(directive->name, "include") && directive->words.count > 0 &&
                !is_recorded(search->parse->sources,
                             arena_substring(&search->parse->tokens.arena, directive->words.items[0] + 1,
                                             strcspn(directive->words.items[0] + 1, "\""))))
                return true;
        }
    }
    return false;
}

// A side that was left out may declare what is missing, and one that was taken may ask for a missing header.
static bool try_other_side(struct search *search, const char *error, size_t weight)
{
    struct arena *arena = &search->parse->tokens.arena;
    const char *subject = subject_of(arena, error);
    bool lacks_header = ends_with(error, "file not found");
    if (!lacks_header &&
        !matches_any(error, "use?of?undeclared* no?member?named* unknown?type* no?t*?named*"))
        return false;
    array_each (side, &search->conditionals->alternatives) {
        if (subject[0] != '\0' && side->is_taken == lacks_header &&
            find_word(source_slice(arena, side->source, side->start, side->end), subject) &&
            !(lacks_header && includes_unrecorded(search, side->flag)) &&
            try_flag(search, side->flag, weight))
            return true;
    }
    return false;
}

static bool try_header_folder(struct search *search, const char *error, size_t weight)
{
    struct arena *arena = search->guesses->arena;
    const char *folder =
        ends_with(error, "file not found")
            ? find_folder_of_header(arena, search->parse->unit->source, subject_of(arena, error))
            : NULL;
    return folder && try_flag(search, arena_format(arena, "-I%s", folder), weight);
}

static bool try_to_mend(struct search *search, const string_array *errors)
{
    const struct unit *unit = search->parse->unit;
    size_t weight = weight_of(errors);
    array_each (error, errors) {
        if (try_header_folder(search, *error, weight) || try_other_side(search, *error, weight))
            return true;
    }
    if (weight == 0 || weight >= WEIGHT_OF_MISSING_HEADER || !unit_has_flag(unit, "-std=gnu++17"))
        return false;
    return try_flag(search, "-std=gnu++20", weight);
}

static void judge(struct search *search)
{
    struct conditionals *conditionals = search->conditionals;
    conditionals_judge(conditionals, search->parse, search->guesses->recording);
    if (conditionals->confirmed.count == 0)
        return;
    array_each (macro, &conditionals->confirmed)
        drop_guess(search->parse->unit, *macro);
    conditionals_free(conditionals);
    conditionals_judge(conditionals, search->parse, search->guesses->recording);
}

// Returns whether there is a new parse.
static bool improve(struct search *search)
{
    struct parse *parse = search->parse;
    const struct conditionals *conditionals = search->conditionals;
    if (add_flags(search, &conditionals->missing_flags, false) || add_shared_flags(search) ||
        add_flags(search, &conditionals->likely_flags, true)) {
        parse_end(parse);
        parse_begin(parse, parse->unit, parse->sources, NULL);
        return true;
    }
    string_array errors = parse_errors(parse, &parse->tokens.arena);
    bool is_mended = !parse->unit->knows_flags && try_to_mend(search, &errors);
    array_free(&errors);
    return is_mended;
}

void flag_guesses_settle(struct flag_guesses *guesses, struct parse *parse, struct conditionals *conditionals)
{
    struct search search = {guesses, parse, conditionals};
    for (int round = 0; parse->tokens.parsed; round++) {
        judge(&search);
        if (round == MOST_ROUNDS || !improve(&search))
            break;
        conditionals_free(conditionals);
    }
    map_free(&search.tried);
}
