#include "advisor/parse/parser.h"

#include "advisor/parse/annotate.h"
#include "advisor/parse/converter.h"
#include "advisor/parse/linker.h"
#include "support/path.h"

struct unit {
    struct converter *converter;
    expansion_array expansions;
    expansion_array outer_declarations;
};

static struct source *source_at(struct converter *converter, CXSourceLocation location, uint32_t *offset)
{
    CXFile file = NULL;
    clang.getFileLocation(location, &file, NULL, NULL, offset);
    return file ? sources_open(converter->program->sources,
                               clang_take_string(&converter->scratch, clang.getFileName(file)))
                : NULL;
}

static void add_extent(struct unit *unit, expansion_array *extents, CXCursor cursor)
{
    struct expansion expansion = {0};
    CXSourceRange extent = clang.getCursorExtent(cursor);
    expansion.source = source_at(unit->converter, clang.getRangeStart(extent), &expansion.start);
    clang.getFileLocation(clang.getRangeEnd(extent), NULL, NULL, NULL, &expansion.end);
    array_push(extents, expansion);
}

// Templates are built when a call names an instance.
static enum CXChildVisitResult visit_declaration(CXCursor cursor, CXCursor parent, CXClientData context)
{

    struct unit *unit = context;
    if (!cursor_is_users(cursor))
        return CXChildVisit_Continue;
    bool is_outermost = clang.isTranslationUnit(parent.kind) && clang.isDeclaration(cursor.kind);
    if (is_outermost)
        add_extent(unit, &unit->outer_declarations, cursor);
    switch (cursor.kind) {
    case CXCursor_MacroExpansion:
        add_extent(unit, &unit->expansions, cursor);
        return CXChildVisit_Continue;
    case CXCursor_VarDecl:
        if (!clang.Cursor_isNull(clang.Cursor_getVarDeclInitializer(cursor)))
            converter_function(unit->converter, cursor);
        return CXChildVisit_Continue;
    case CXCursor_FunctionDecl:
    case CXCursor_CXXMethod:
    case CXCursor_Constructor:
    case CXCursor_Destructor:
    case CXCursor_ConversionFunction:
        if (clang.isCursorDefinition(cursor) &&
            clang.getCursorSemanticParent(cursor).kind != CXCursor_ClassTemplate)
            converter_function(unit->converter, cursor);
        return CXChildVisit_Continue;
    case CXCursor_Namespace:
    case CXCursor_LinkageSpec:
    case CXCursor_UnexposedDecl:
    case CXCursor_StructDecl:
    case CXCursor_ClassDecl:
    case CXCursor_UnionDecl:
        return CXChildVisit_Recurse;
    default:
        return CXChildVisit_Continue;
    }
}

// An error outside the functions, such as a missing header or type, can drop statements from any of them.
static void blame(struct converter *converter, const struct source *source, uint32_t offset,
                  const char *message)
{
    bool is_in_function = false;
    array_each (pending, &converter->pending) {
        struct function *function = pending->function;
        if (function->body && function->source == source && function->body->start <= offset &&
            offset < function->body->end && pending->definition.kind != CXCursor_VarDecl &&
            pending->definition.kind != CXCursor_FieldDecl) {
            function->parse_error = function->parse_error ? function->parse_error : message;
            is_in_function = true;
        }
    }
    for (size_t i = 0; !is_in_function && i < converter->pending.count; i++) {
        struct function *function = converter->pending.items[i].function;
        function->parse_error = function->parse_error ? function->parse_error : message;
    }
}

static void read_diagnostics(struct converter *converter, CXTranslationUnit parsed)
{
    for (unsigned i = 0; i < clang.getNumDiagnostics(parsed); i++) {
        CXDiagnostic diagnostic = clang.getDiagnostic(parsed, i);
        enum CXDiagnosticSeverity severity = clang.getDiagnosticSeverity(diagnostic);
        CXSourceLocation location = clang.getDiagnosticLocation(diagnostic);
        if (clang_is_harmful(diagnostic)) {
            uint32_t offset = 0;
            const struct source *source = source_at(converter, location, &offset);
            const char *message = arena_format(
                &converter->program->arena, "%s:%u: %s", source ? path_name(source->path) : "flags",
                source ? source_line_at(source, offset) : 0,
                clang_take_string(&converter->scratch, clang.getDiagnosticSpelling(diagnostic)));
            blame(converter, severity == CXDiagnostic_Fatal ? NULL : source, offset, message);
        }
        clang.disposeDiagnostic(diagnostic);
    }
}

static void convert_unit(struct converter *converter, CXTranslationUnit parsed)
{
    struct unit unit = {.converter = converter};
    clang.visitChildren(clang.getTranslationUnitCursor(parsed), visit_declaration, &unit);
    converter_finish_pending(converter);
    read_diagnostics(converter, parsed);
    array_each (pending, &converter->pending) {
        if (!pending->function->body)
            continue;
        annotate_function(converter->program, pending->function, &unit.expansions);
        annotate_room_above(pending->function, &unit.outer_declarations);
    }
    array_free(&unit.outer_declarations);
    array_free(&unit.expansions);
}

// With this macro the headers would rename most of CUDA's functions, so only its meaning is kept.
static void take_per_thread_flag(struct program *program, string_array *flags)
{
    array_each (flag, flags) {
        if (!starts_with(*flag, "-DCUDA_API_PER_THREAD_DEFAULT_STREAM"))
            continue;
        *flag = "-Wno-everything";
        program->has_per_thread_streams = true;
    }
}

static void parse_unit(struct converter *converter, CXIndex index, struct source *source,
                       const struct parse_settings *settings)
{
    string_array flags = {0};
    compile_flags_for(&converter->scratch, settings, converter->program->sources, source, &flags);
    take_per_thread_flag(converter->program, &flags);
    CXTranslationUnit parsed = clang.parseTranslationUnit(
        index, source->path, flags.items, (int)flags.count, NULL, 0,
        CXTranslationUnit_DetailedPreprocessingRecord | CXTranslationUnit_KeepGoing);
    converter->unit = source;
    converter->is_c = ends_with(source->path, ".c");
    if (parsed) {
        convert_unit(converter, parsed);
        clang.disposeTranslationUnit(parsed);
    } else if (!source->problem) {
        source->problem = arena_format(
            &converter->program->arena,
            "libclang cannot read %s: check its entry in compile_commands.json, and the flags after --",
            source->path);
    }
    array_free(&flags);
    array_free(&converter->pending);
    map_free(&converter->queued);
    arena_free(&converter->scratch);
}

bool parse_program(struct program *program, struct sources *sources, const source_array *units,
                   const struct recording *recording, const struct parse_settings *settings,
                   struct error *error)
{
    *program = (struct program){.sources = sources};
    if (!clang_library_load(error))
        return false;
    struct converter converter = {.program = program};
    CXIndex index = clang.createIndex(0, 0);
    array_each (unit, units)
        parse_unit(&converter, index, *unit, settings);
    clang.disposeIndex(index);
    link_program(program, recording, converter.lambdas_escape);
    map_free(&converter.function_numbers);
    map_free(&converter.symbol_numbers);
    return true;
}
