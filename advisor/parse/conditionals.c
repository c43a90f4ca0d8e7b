#include "advisor/parse/conditionals.h"

#include <ctype.h>
#include <string.h>

#include "advisor/parse/macro_variants.h"

// No build for Linux and NVIDIA's GPUs defines these, unless the parse does too.
static const char platform_names[] =
    "defined _WIN* WIN32 WIN64 __WIN* _MSC_* _M_* __APPLE__ __MACH__ __CYGWIN__ "
    "__MINGW* __*BSD* __ANDROID__ __QNX* __HIP* __has_* __cplusplus __CUDACC__ "
    "__CUDACC_RTC__ __arm__ __aarch64__ __i386__ __x86_64__ __powerpc* true false";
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
    if (matches_any(word, compiler_names) || map_get(&judge->result->macro_doubts, hash_string(word)))
        return true;
    const struct directive *definition = own_definition(judge, group, word);
    if (judge->parse->unit->knows_flags || (definition && definition->words.count == 1))
        return false;
    return definition ? !definition->is_skipped : !map_get(&judge->defined, hash_string(word));
}

static void read_conditions(const struct judge *judge, struct group *group)
{
    for (size_t i = 0; i + 1 < group->heads.count; i++) {
        const string_array *words = &head_of(judge, group, i)->words;
        array_each (word, words) {
            bool asks_for_language = same_string(*word, "__cplusplus") && words->count == 1;
            group->depends_on_compiler |=
                starts_with(*word, "__") && !starts_with(*word, "__CUDA") && !asks_for_language;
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
    bool has_code; // by the line table
    bool defines;  // a macro or a type, which leaves no row there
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
    side->has_code |= recording_has_code(judge->recording, source->recorded_file, first, last);
    side->defines |= find_word(text, "define") || find_word(text, "include") || find_word(text, "typedef") ||
                     find_word(text, "using") || find_word(text, "undef");
}

// The value that the condition compares the name with, or 1.
static void propose_flags(struct judge *judge, const struct group *group, const struct directive *head)
{
    const string_array *words = &head->words;
    for (size_t i = 0; i < words->count; i++) {
        if (!may_come_from_build(judge, group, words->items[i]) ||
            matches_any(words->items[i], compiler_names))
            continue;
        bool compares = i + 2 < words->count && matches_any(words->items[i + 1], "== >= >") &&
                        isdigit((unsigned char)words->items[i + 2][0]);
        long value =
            compares ? strtol(words->items[i + 2], NULL, 0) + same_string(words->items[i + 1], ">") : 1;
        array_push(&judge->result->missing_flags,
                   arena_format(&judge->parse->tokens.arena, "-D%s=%ld", words->items[i], value));
    }
}

static bool knows_lines(const struct judge *judge, const struct source *source)
{
    return source->recorded_file != 0 &&
           judge->recording->files.items[source->recorded_file].flags & FILE_HAS_LINES;
}

// A side with code settles the group. So does the lack of any, where only plain statements were left out.
static void judge_group(struct judge *judge, struct group *group)
{
    struct side taken = {0};
    struct side left_out = {0};
    const struct directive *first = head_of(judge, group, 0);
    const struct directive *last = head_of(judge, group, group->heads.count - 1);
    read_conditions(judge, group);
    if (last->is_skipped || !(group->is_open || group->depends_on_device || group->depends_on_compiler))
        return;
    for (size_t i = 0; i + 1 < group->heads.count; i++) {
        const struct directive *head = head_of(judge, group, i);
        bool had_code = left_out.has_code;
        read_side(judge, head, head_of(judge, group, i + 1), head->is_skipped ? &left_out : &taken);
        if (left_out.has_code && !had_code)
            propose_flags(judge, group, same_string(head->name, "else") ? first : head);
    }
    bool is_wrong = left_out.has_code && (group->is_open || group->depends_on_compiler);
    if (!is_wrong && (taken.has_code || !group->is_open) && !group->depends_on_device)
        return;
    bool is_settled =
        taken.has_code || (knows_lines(judge, first->source) && !taken.has_text && !left_out.defines);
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
    map_free(&conditionals->macro_doubts);
}
