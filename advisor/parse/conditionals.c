#include "advisor/parse/conditionals.h"

#include <ctype.h>
#include <string.h>

#include "advisor/parse/macro_variants.h"

// No build for Linux and NVIDIA's GPUs defines these, unless the parse does too.
static const char platform_names[] =
    "defined _WIN* WIN32 WIN64 __WIN* _MSC_* _M_* __APPLE__ __MACH__ __CYGWIN__ "
    "__MINGW* __*BSD* __ANDROID__ __QNX* __HIP* __has_* __cplusplus __CUDACC__ "
    "__CUDACC_RTC__ __arm__ __aarch64__ __i386__ __x86_64__ __powerpc* true false";
// The parse and the build agree in these.
static const char shared_names[] =
    "__linux* __unix* __gnu_linux__ __GLIBC* __LP64__ __SIZEOF_* __BYTE_ORDER* __ORDER_* "
    "__CUDA_ARCH__ __CUDACC_VER_M*";
// The parse and the build differ in these, whatever the flags.
static const char compiler_names[] = "__NVCC__ __clang* __CUDA__";

struct judge {
    struct conditionals *result;
    struct parse *parse;
    const struct recording *recording;
    struct map defined;
};

// The directives of one group, without those nested in it, as positions in the list.
struct group {
    id_array heads; // the last is the #endif
    bool is_open;
    bool depends_on_device;
    bool depends_on_compiler; // on its version, its options or what it supports
    bool may_differ_in_build; // for that reason
};

static const struct directive *head_of(const struct judge *judge, const struct group *group, size_t position)
{
    return &judge->result->directives.items[group->heads.items[position]];
}

static enum CXChildVisitResult note_definition(CXCursor cursor, CXCursor parent, CXClientData context)
{
    (void)parent;
    struct judge *judge = context;
    if (cursor.kind == CXCursor_MacroDefinition) {
        uint64_t key =
            hash_string(clang_take_string(&judge->parse->tokens.arena, clang.getCursorSpelling(cursor)));
        map_put(&judge->defined, key, 1);
    }
    return CXChildVisit_Continue;
}

static bool is_name(const char *word)
{
    return isalpha((unsigned char)word[0]) || word[0] == '_';
}

// `#ifndef NAME` and `#define NAME …`: a default, which the build may override, or else a header's guard.
static const struct directive *own_definition(const struct judge *judge, const struct group *group,
                                              const char *name)
{
    for (uint32_t i = group->heads.items[0]; i < *array_last(&group->heads); i++) {
        const struct directive *directive = &judge->result->directives.items[i];
        if (same_string(directive->name, "define") && directive->words.count > 0 &&
            same_string(directive->words.items[0], name))
            return directive;
    }
    return NULL;
}

static bool may_come_from_build(const struct judge *judge, const struct group *group, const char *word)
{
    if (!is_name(word) || matches_any(word, platform_names))
        return false;
    if (matches_any(word, compiler_names) || map_get(&judge->result->macro_doubts, hash_string(word)) ||
        unit_guesses(judge->parse->unit, word))
        return true;
    const struct directive *definition = own_definition(judge, group, word);
    if (judge->parse->unit->knows_flags || (definition && definition->words.count == 1))
        return false;
    return definition ? !definition->is_skipped : !map_get(&judge->defined, hash_string(word));
}

static bool is_defined_by_user(const struct judge *judge, const char *name)
{
    array_each (directive, &judge->result->directives) {
        if (same_string(directive->name, "define") && directive->words.count > 0 &&
            same_string(directive->words.items[0], name))
            return true;
    }
    return false;
}

// A name of the compiler's, whose value in the build the parse does not know.
static bool may_differ_in_build(const struct judge *judge, const string_array *words, const char *name)
{
    bool compares = false;
    array_each (word, words)
        compares = compares || matches_any(*word, "[<>]* [!=]=");
    if (matches_any(name, "__GNUC__ __GNUG__"))
        return compares;
    if (matches_any(name, "__cplusplus __STDC_VERSION__"))
        return compares && !judge->parse->unit->knows_flags;
    if (starts_with(name, "__has_"))
        return !starts_with(name, "__has_include");
    return starts_with(name, "__") && !matches_any(name, platform_names) &&
           !matches_any(name, shared_names) && !is_defined_by_user(judge, name);
}

static void read_conditions(const struct judge *judge, struct group *group)
{
    for (size_t i = 0; i + 1 < group->heads.count; i++) {
        const string_array *words = &head_of(judge, group, i)->words;
        array_each (word, words) {
            bool asks_for_language = same_string(*word, "__cplusplus") && words->count == 1;
            group->depends_on_compiler |=
                starts_with(*word, "__") && !starts_with(*word, "__CUDA") && !asks_for_language;
            group->may_differ_in_build |= may_differ_in_build(judge, words, *word);
        }
        for (size_t j = 0; j < words->count && !starts_with(words->items[j], "__has_"); j++) {
            if (same_string(words->items[j], "__CUDA_ARCH__"))
                group->depends_on_device = true;
            else
                group->is_open |= may_come_from_build(judge, group, words->items[j]);
        }
    }
}

struct side {
    bool has_text;
    bool has_code;      // by the line table
    bool defines;       // a macro or a type, which leaves no row there
    bool has_constants; // nor do these
    bool has_statements;
    bool assigns;
};

static void read_side(const struct judge *judge, const struct directive *head, const struct directive *next,
                      struct side *side)
{
    const struct source *source = head->source;
    uint32_t first = source_line_at(source, head->end) + 1;
    uint32_t last = source_line_at(source, next->start) - 1;
    if (first > last)
        return;
    const char *text =
        source_slice(&judge->parse->tokens.arena, source, source_line_start(source, first), next->start);
    side->has_text |= text[strspn(text, " \t\r\n")] != '\0';
    side->has_statements |= strstr(text, ");") != NULL;
    side->assigns |= matches_any(text, "*[!=!<>]=[!=]*;*");
    side->has_code |= recording_has_code(judge->recording, source->recorded_file, first, last);
    side->has_constants |=
        find_word(text, "const") || find_word(text, "constexpr") || find_word(text, "enum");
    side->defines |= find_word(text, "define") || find_word(text, "include") || find_word(text, "typedef") ||
                     find_word(text, "using") || find_word(text, "undef");
}

// The flag that turns a word of a condition around, or NULL. It gives the value that the condition compares
// the name with, or 1.
static const char *flag_for_word(const struct judge *judge, const struct group *group,
                                 const string_array *words, size_t position)
{
    struct arena *arena = &judge->parse->tokens.arena;
    const char *const *word = &words->items[position];
    if (!may_come_from_build(judge, group, *word) || matches_any(*word, compiler_names))
        return NULL;
    if (unit_guesses(judge->parse->unit, *word))
        return arena_format(arena, "-U%s", *word);
    bool compares =
        position + 2 < words->count && matches_any(word[1], "== >= >") && isdigit((unsigned char)word[2][0]);
    return arena_format(arena, "-D%s=%ld", *word,
                        compares ? strtol(word[2], NULL, 0) + same_string(word[1], ">") : 1);
}

static void propose_flags(const struct judge *judge, const struct group *group, const struct directive *head,
                          string_array *flags)
{
    for (size_t i = 0; i < head->words.count; i++) {
        const char *flag = flag_for_word(judge, group, &head->words, i);
        if (flag)
            array_push(flags, flag);
    }
}

// The one macro without which this side is not taken, or NULL.
static const char *needed_macro(const struct group *group, const struct directive *head,
                                const struct directive *first)
{
    const struct directive *test = same_string(head->name, "else") ? first : head;
    const char *name = NULL;
    bool is_negated = same_string(test->name, "ifndef") != (test != head);
    array_each (word, &test->words) {
        if (same_string(*word, "!"))
            is_negated = !is_negated;
        else if (name && !same_string(*word, ")"))
            return NULL;
        else if (is_name(*word) && !same_string(*word, "defined"))
            name = *word;
    }
    return is_negated || (test != head && group->heads.count > 3) ? NULL : name;
}

static bool stands_between_code(const struct judge *judge, const struct directive *head,
                                const struct directive *next)
{
    const uint32_t nearby = 3;
    const struct source *source = head->source;
    uint32_t first = source_line_at(source, head->start);
    uint32_t last = source_line_at(source, next->end);
    return recording_has_code(judge->recording, source->recorded_file, first - LESSER(first, nearby),
                              first) &&
           recording_has_code(judge->recording, source->recorded_file, last, last + nearby);
}

// What one side says about the build's flags.
static void read_hints(struct judge *judge, const struct group *group, size_t position)
{
    struct conditionals *result = judge->result;
    const struct directive *first = head_of(judge, group, 0);
    const struct directive *head = head_of(judge, group, position);
    const struct directive *next = head_of(judge, group, position + 1);
    const char *needed = needed_macro(group, head, first);
    struct side side = {0};
    string_array flags = {0};
    read_side(judge, head, next, &side);
    propose_flags(judge, group, same_string(head->name, "else") ? first : head, &flags);
    if (side.has_code && !head->is_skipped && needed && unit_guesses(judge->parse->unit, needed))
        array_push(&result->confirmed, needed);
    array_each (flag, &flags) {
        if (side.has_code && head->is_skipped)
            array_push(&result->missing_flags, *flag);
        else if (!side.has_code)
            array_push(&result->alternatives,
                       (struct alternative){head->source, head->end, next->start, !head->is_skipped, *flag});
        if (!side.has_code && !head->is_skipped && side.has_statements && !side.defines &&
            group->heads.count == 2 && stands_between_code(judge, head, next))
            array_push(&result->likely_flags, *flag);
    }
    array_free(&flags);
}

static bool knows_lines(const struct judge *judge, const struct source *source)
{
    return source->recorded_file != 0 &&
           judge->recording->files.items[source->recorded_file].flags & FILE_HAS_LINES;
}

// A side with code settles the group. So does the lack of any, where only plain statements were left out,
// unless those just assign: the optimizer may have folded them into later code.
static void judge_group(struct judge *judge, struct group *group)
{
    struct side taken = {0};
    struct side left_out = {0};
    const struct directive *first = head_of(judge, group, 0);
    const struct directive *last = head_of(judge, group, group->heads.count - 1);
    read_conditions(judge, group);
    group->depends_on_compiler |= group->may_differ_in_build;
    if (last->is_skipped || !(group->is_open || group->depends_on_device || group->depends_on_compiler))
        return;
    for (size_t i = 0; i + 1 < group->heads.count; i++) {
        const struct directive *head = head_of(judge, group, i);
        read_side(judge, head, head_of(judge, group, i + 1), head->is_skipped ? &left_out : &taken);
        read_hints(judge, group, i);
    }
    group->is_open |= group->may_differ_in_build &&
                      (taken.defines || left_out.defines || (taken.has_constants && left_out.has_constants));
    bool is_wrong = left_out.has_code && (group->is_open || group->depends_on_compiler);
    if (!is_wrong && (taken.has_code || !group->is_open) && !group->depends_on_device)
        return;
    bool may_leave_no_row = left_out.defines || (left_out.assigns && !left_out.has_statements);
    bool is_settled =
        taken.has_code || (knows_lines(judge, first->source) && !taken.has_text && !may_leave_no_row);
    array_push(&judge->result->groups,
               (struct open_group){first->source, first->start, last->end, is_wrong,
                                   !is_wrong && (is_settled || !group->is_open), left_out.has_text});
    if (group->is_open)
        macro_variants_judge(&judge->result->directives, first, last, &judge->result->macro_doubts);
}

static void find_heads(const directive_array *directives, uint32_t first, id_array *heads)
{
    int depth = 0;
    for (uint32_t i = first;
         i < directives->count && directives->items[i].source == directives->items[first].source; i++) {
        const char *name = directives->items[i].name;
        depth += starts_with(name, "if");
        if (depth == 1 && matches_any(name, "if* el* endif"))
            array_push(heads, i);
        depth -= same_string(name, "endif");
        if (depth == 0)
            return;
    }
    heads->count = 0;
}

static void judge_groups(struct judge *judge)
{
    const directive_array *directives = &judge->result->directives;
    judge->result->groups.count = 0;
    judge->result->missing_flags.count = 0;
    judge->result->likely_flags.count = 0;
    judge->result->confirmed.count = 0;
    judge->result->alternatives.count = 0;
    for (uint32_t i = 0; i < directives->count; i++) {
        struct group group = {0};
        if (starts_with(directives->items[i].name, "if"))
            find_heads(directives, i, &group.heads);
        if (group.heads.count > 0)
            judge_group(judge, &group);
        array_free(&group.heads);
    }
    macro_variants_spread(directives, &judge->result->macro_doubts);
}

// A group may test a macro that another file's open group defines.
void conditionals_judge(struct conditionals *conditionals, struct parse *parse,
                        const struct recording *recording)
{
    *conditionals = (struct conditionals){directives_read(parse)};
    struct judge judge = {conditionals, parse, recording};
    clang.visitChildren(clang.getTranslationUnitCursor(parse->tokens.parsed), note_definition, &judge);
    size_t known = 0;
    do {
        known = conditionals->macro_doubts.count;
        judge_groups(&judge);
    } while (conditionals->macro_doubts.count > known);
    map_free(&judge.defined);
}

void conditionals_free(struct conditionals *conditionals)
{
    directives_free(&conditionals->directives);
    array_free(&conditionals->groups);
    array_free(&conditionals->missing_flags);
    array_free(&conditionals->likely_flags);
    array_free(&conditionals->confirmed);
    array_free(&conditionals->alternatives);
    map_free(&conditionals->macro_doubts);
}
