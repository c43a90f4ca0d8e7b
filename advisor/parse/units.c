#include "advisor/parse/units.h"

#include <pthread.h>

#include "support/progress.h"
#include "support/side_task.h"

enum {
    MOST_PARSES_AT_ONCE = 8 // one with Thrust takes half a gigabyte
};

struct job {
    struct parse parse;
    pthread_t thread;
    bool has_thread;
};

static void run_libclang(struct parse *parse)
{
    const struct unit *unit = parse->unit;
    parse->tokens.parsed = clang.parseTranslationUnit(
        parse->index, unit->source->path, unit->flags.items, (int)unit->flags.count, parse->files.items,
        (unsigned)parse->files.count,
        CXTranslationUnit_DetailedPreprocessingRecord | CXTranslationUnit_KeepGoing);
}

static void prepare_parse(struct parse *parse, struct unit *unit, struct sources *sources,
                          const replaced_files *replaced)
{
    *parse = (struct parse){unit, sources, clang.createIndex(0, 0)};
    parse->files = shown_files(&parse->tokens.arena, sources, replaced);
}

void parse_begin(struct parse *parse, struct unit *unit, struct sources *sources,
                 const replaced_files *replaced)
{
    prepare_parse(parse, unit, sources, replaced);
    run_libclang(parse);
}

void parse_end(struct parse *parse)
{
    if (parse->tokens.parsed)
        clang.disposeTranslationUnit(parse->tokens.parsed);
    clang.disposeIndex(parse->index);
    tokens_free(&parse->tokens);
    map_free(&parse->source_numbers);
    array_free(&parse->known_sources);
    array_free(&parse->files);
}

static void *run_job(void *context)
{
    struct job *job = context;
    run_libclang(&job->parse);
    return NULL;
}

static size_t parses_at_once(void)
{
    return LESSER(usable_cores() + 1, (size_t)MOST_PARSES_AT_ONCE);
}

static void run_jobs(struct unit *units, size_t count, struct sources *sources,
                     const replaced_files *replaced, void (*prepare)(struct unit *unit, void *context),
                     void (*take)(struct parse *parse, void *context), void *context)
{
    struct job *jobs = allocate(count, sizeof *jobs);
    size_t ahead = parses_at_once();
    for (size_t done = 0, started = 0; done < count; done++) {
        for (; started < LESSER(done + ahead, count); started++) {
            struct job *job = &jobs[started];
            if (prepare)
                prepare(&units[started], context);
            prepare_parse(&job->parse, &units[started], sources, replaced);
            job->has_thread = pthread_create(&job->thread, NULL, run_job, job) == 0;
        }
        progress_report(replaced ? "checking the patch" : "reading the sources", done, count);
        if (jobs[done].has_thread)
            pthread_join(jobs[done].thread, NULL);
        else
            run_job(&jobs[done]);
        take(&jobs[done].parse, context);
        parse_end(&jobs[done].parse);
    }
    free(jobs);
}

void parse_each(struct unit *units, size_t count, struct sources *sources, const replaced_files *replaced,
                void (*take)(struct parse *parse, void *context), void *context)
{
    run_jobs(units, count, sources, replaced, NULL, take, context);
}

void parse_each_prepared(unit_array *units, struct sources *sources,
                         void (*prepare)(struct unit *unit, void *context),
                         void (*take)(struct parse *parse, void *context), void *context)
{
    run_jobs(units->items, units->count, sources, NULL, prepare, take, context);
}

struct source *parse_source_of(struct parse *parse, CXFile file)
{
    uint64_t key = hash_pair((uintptr_t)file, 0);
    if (file && map_get(&parse->source_numbers, key) == 0) {
        const char *path = clang_take_string(&parse->tokens.arena, clang.getFileName(file));
        array_push(&parse->known_sources, sources_open(parse->sources, path));
        map_put(&parse->source_numbers, key, (uint32_t)parse->known_sources.count);
    }
    return file ? parse->known_sources.items[map_get(&parse->source_numbers, key) - 1] : NULL;
}

struct source *parse_source_at(struct parse *parse, CXSourceLocation location, uint32_t *offset)
{
    CXFile file = NULL;
    clang.getFileLocation(location, &file, NULL, NULL, offset);
    return parse_source_of(parse, file);
}

struct binding_search {
    struct parse *parse;
    struct arena *arena;
    binding_array found;
};

static enum CXChildVisitResult note_binding(CXCursor cursor, CXCursor parent, CXClientData context)
{
    struct binding_search *search = context;
    if (clang.isTranslationUnit(parent.kind) && !cursor_is_users(cursor))
        return CXChildVisit_Continue;
    if (cursor.kind != CXCursor_DeclRefExpr && cursor.kind != CXCursor_MemberRefExpr &&
        cursor.kind != CXCursor_TypeRef && cursor.kind != CXCursor_MacroExpansion)
        return CXChildVisit_Recurse;
    CXCursor declaration = clang.getCursorReferenced(cursor);
    struct binding binding = {.name = clang_take_string(search->arena, clang.getCursorSpelling(declaration)),
                              .is_variable_or_function = clang.isExpression(cursor.kind)};
    binding.source = parse_source_at(search->parse, clang.getCursorLocation(cursor), &binding.offset);
    if (cursor_is_users(declaration))
        binding.declared_in =
            parse_source_at(search->parse, clang.getCursorLocation(declaration), &binding.declared_at);
    if (binding.source)
        array_push(&search->found, binding);
    return CXChildVisit_Recurse;
}

binding_array parse_bindings(struct parse *parse, struct arena *arena)
{
    struct binding_search search = {parse, arena};
    clang.visitChildren(clang.getTranslationUnitCursor(parse->tokens.parsed), note_binding, &search);
    return search.found;
}

static string_array errors_of(const struct parse *parse, bool in_all_files, struct arena *arena)
{
    string_array errors = {0};
    for (unsigned i = 0; i < clang.getNumDiagnostics(parse->tokens.parsed); i++) {
        CXDiagnostic diagnostic = clang.getDiagnostic(parse->tokens.parsed, i);
        if (clang_is_harmful(diagnostic) ||
            (in_all_files && clang.getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error))
            array_push(&errors, clang_take_string(arena, clang.getDiagnosticSpelling(diagnostic)));
        clang.disposeDiagnostic(diagnostic);
    }
    return errors;
}

string_array parse_errors(const struct parse *parse, struct arena *arena)
{
    return errors_of(parse, false, arena);
}

string_array parse_all_errors(const struct parse *parse, struct arena *arena)
{
    return errors_of(parse, true, arena);
}

static bool has_string(const string_array *strings, const char *string)
{
    array_each (entry, strings) {
        if (same_string(*entry, string))
            return true;
    }
    return false;
}

bool unit_has_flag(const struct unit *unit, const char *flag)
{
    return has_string(&unit->flags, flag);
}

bool unit_guesses(const struct unit *unit, const char *macro)
{
    return has_string(&unit->guesses, macro);
}

void unit_free(struct unit *unit)
{
    array_free(&unit->flags);
    array_free(&unit->guesses);
    array_free(&unit->included);
    array_free(&unit->bindings);
    array_free(&unit->errors);
}
