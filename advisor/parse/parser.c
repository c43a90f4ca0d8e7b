#include "advisor/parse/parser.h"

#include <string.h>

#include "advisor/parse/flag_guesses.h"
#include "advisor/parse/hidden_code.h"
#include "advisor/parse/probes.h"
#include "support/path.h"

enum {
    MOST_PROBE_ROUNDS = 4, // a destructor may use further instances
};

struct parser {
    struct converter converter;
    const struct recording *recording;
    struct flag_guesses guesses;
    bool has_toolkit;
    struct macro_texts macros;
    // Of the current parse.
    bool has_probes;
    bool lacks_header;
    bool defines_template;
    expansion_array expansions;
    expansion_array outer_declarations;
    expansion_array definitions;
};

static void add_extent(struct parser *parser, expansion_array *extents, CXCursor cursor)
{
    struct expansion expansion = {.name = converter_spelling(&parser->converter, cursor)};
    CXSourceRange extent = clang.getCursorExtent(cursor);
    expansion.source =
        parse_source_at(parser->converter.parse, clang.getRangeStart(extent), &expansion.start);
    clang.getFileLocation(clang.getRangeEnd(extent), NULL, NULL, NULL, &expansion.end);
    array_push(extents, expansion);
}

// What hidden code can bring into the program by a name, without there being a function of that name.
static void note_definition_text(struct parser *parser, CXCursor cursor)
{
    bool is_type = cursor.kind == CXCursor_StructDecl || cursor.kind == CXCursor_ClassDecl ||
                   cursor.kind == CXCursor_UnionDecl || cursor.kind == CXCursor_TypedefDecl ||
                   cursor.kind == CXCursor_TypeAliasDecl;
    bool is_template = cursor.kind == CXCursor_ClassTemplate || cursor.kind == CXCursor_FunctionTemplate ||
                       cursor.kind == CXCursor_ClassTemplatePartialSpecialization ||
                       cursor.kind == CXCursor_UnexposedDecl ||
                       (cursor_is_function(cursor) && cursor_is_in_template(cursor));
    if (!is_type && !is_template)
        return;
    expansion_array extent = {0};
    add_extent(parser, &extent, cursor);
    macro_texts_add_definition(&parser->macros, extent.items);
    array_free(&extent);
}

// A template is converted when a call names an instance.
static enum CXChildVisitResult visit_declaration(CXCursor cursor, CXCursor parent, CXClientData context)
{
    struct parser *parser = context;
    if (!cursor_is_users(cursor))
        return CXChildVisit_Continue;
    if (clang.isTranslationUnit(parent.kind) && clang.isDeclaration(cursor.kind))
        add_extent(parser, &parser->outer_declarations, cursor);
    if (cursor.kind == CXCursor_MacroExpansion)
        add_extent(parser, &parser->expansions, cursor);
    if (cursor.kind == CXCursor_StructDecl || cursor.kind == CXCursor_ClassDecl ||
        cursor.kind == CXCursor_ClassTemplatePartialSpecialization)
        parser->converter.has_own_tuple |=
            same_string(converter_spelling(&parser->converter, cursor), "tuple_size");
    note_definition_text(parser, cursor);
    bool is_function = cursor_is_function(cursor) || cursor.kind == CXCursor_FunctionTemplate;
    if (is_function && clang.isCursorDefinition(cursor))
        add_extent(parser, &parser->definitions, cursor);
    if (!is_function && cursor.kind != CXCursor_VarDecl)
        return clang.isDeclaration(cursor.kind) ? CXChildVisit_Recurse : CXChildVisit_Continue;
    parser->defines_template |= clang.isCursorDefinition(cursor) && cursor_is_in_template(cursor);
    if (parser->has_probes || cursor_is_in_template(cursor))
        return CXChildVisit_Continue;
    if (cursor.kind == CXCursor_VarDecl)
        converter_symbol(&parser->converter, cursor);
    else if (clang.isCursorDefinition(cursor))
        converter_function(&parser->converter, cursor);
    return CXChildVisit_Continue;
}

static bool is_in_definition(const struct parser *parser, const struct source *source, uint32_t offset)
{
    array_each (definition, &parser->definitions) {
        if (definition->source == source && definition->start <= offset && offset < definition->end)
            return true;
    }
    return false;
}

// Flags can only bring a header or a macro.
static const char *remedy_for(const struct parser *parser, const char *message)
{
    const char *name = strchr(message, '\'');
    bool is_undeclared = matches_any(message, "*undeclared* *unknown?type* *no?member?named* *no?t*?named*");
    bool is_cudas = is_undeclared && name && matches_any(name, "'cu[A-Z]* 'cuda[A-Z]* '__[a-z]*");
    if (is_cudas && !parser->has_toolkit)
        return "no CUDA Toolkit was found: install it, or set CUDA_HOME to its folder";
    if (is_cudas)
        return "libclang does not find that name in this CUDA Toolkit: set CUDA_HOME to the one that built "
               "the "
               "program, or install a newer libclang";
    if (!parser->converter.parse->unit->knows_flags && (is_undeclared || parser->lacks_header))
        return "name the build's compile_commands.json with -p, or give its -I and -D flags after --";
    return parser->lacks_header
               ? "that header is not where compile_commands.json says: give its -I flag after --"
               : "libclang does not accept that line: reword it, or install a newer libclang";
}

// An error outside the functions, such as a missing header or type, can drop statements from any of them.
static void blame(struct parser *parser, const struct source *source, uint32_t offset, const char *message)
{
    bool is_everywhere = !is_in_definition(parser, source, offset) && !parser->has_probes;
    array_each (pending, &parser->converter.pending) {
        struct function *function = pending->function;
        bool is_inside = function->body && function->source == source && function->body->start <= offset &&
                         offset < function->body->end;
        if (!function->body || function->parse_error || !(is_inside || is_everywhere))
            continue;
        function->parse_error = message;
        function->parse_remedy = remedy_for(parser, message);
    }
}

static void read_diagnostics(struct parser *parser)
{
    struct converter *converter = &parser->converter;
    CXTranslationUnit parsed = converter->parse->tokens.parsed;
    parser->lacks_header = false;
    for (unsigned i = 0; i < clang.getNumDiagnostics(parsed); i++) {
        CXDiagnostic diagnostic = clang.getDiagnostic(parsed, i);
        if (clang_is_harmful(diagnostic)) {
            uint32_t offset = 0;
            const struct source *source =
                parse_source_at(converter->parse, clang.getDiagnosticLocation(diagnostic), &offset);
            const char *message = arena_format(
                &converter->program->arena, "%s:%u: %s", source ? path_name(source->path) : "flags",
                source ? source_line_at(source, offset) : 0,
                clang_take_string(&converter->scratch, clang.getDiagnosticSpelling(diagnostic)));
            parser->lacks_header |= ends_with(message, "file not found");
            blame(parser, clang.getDiagnosticSeverity(diagnostic) == CXDiagnostic_Fatal ? NULL : source,
                  offset, message);
        }
        clang.disposeDiagnostic(diagnostic);
    }
}

static void forget_parse(struct parser *parser)
{
    struct converter *converter = &parser->converter;
    array_each (instance, &converter->instances)
        array_free(&instance->wanted);
    array_free(&converter->instances);
    array_free(&converter->pending);
    array_free(&converter->bound_names);
    unsettled_values_free(&converter->unsettled);
    map_free(&converter->queued);
    map_free(&converter->key_holders);
    map_free(&converter->known_types);
    arena_free(&converter->scratch);
    array_free(&parser->expansions);
    array_free(&parser->outer_declarations);
    array_free(&parser->definitions);
}

// `probed` holds the types that this parse has probes for. Afterwards it holds those for the next, whose text
// is in `probes`.
static void convert_parse(struct parser *parser, struct parse *parse, const struct conditionals *conditionals,
                          struct text *probes, type_array *probed)
{
    struct converter *converter = &parser->converter;
    converter->parse = parse;
    parser->has_probes = probed->count > 0;
    parser->defines_template = false;
    clang.visitChildren(clang.getTranslationUnitCursor(parse->tokens.parsed), visit_declaration, parser);
    if (parser->has_probes)
        probes_read(converter, probed);
    else if (parser->defines_template)
        probes_queue_instances(converter);
    unsettled_values_find(&converter->unsettled, conditionals, &parser->expansions);
    convert_pending(converter);
    read_diagnostics(parser);
    array_each (pending, &converter->pending) {
        struct function *function = pending->function;
        if (!function->body)
            continue;
        annotate_macros(function, &parser->expansions);
        hidden_code_mark(converter->program, function, conditionals, &parser->expansions, parser->recording);
        annotate_branches(function);
        annotate_room_above(function, &parser->outer_declarations);
    }
    text_free(probes);
    text_append_bytes(probes, parse->unit->source->contents.items, parse->unit->source->contents.count);
    text_append(probes, "\n");
    probes_write(converter, probes, probed);
    forget_parse(parser);
}

static void convert_with_probes(struct parser *parser, struct parse *parse,
                                const struct conditionals *conditionals)
{
    struct unit *unit = parse->unit;
    struct text probes = {0};
    type_array probed = {0};
    convert_parse(parser, parse, conditionals, &probes, &probed);
    array_push(&unit->flags, "-fno-access-control");
    for (int round = 0; probed.count > 0 && round < MOST_PROBE_ROUNDS; round++) {
        struct parse again;
        struct CXUnsavedFile file = {unit->source->path, probes.items, probes.count};
        parse_begin(&again, unit, parse->sources, &(replaced_files){&file, 1, 1});
        if (again.tokens.parsed)
            convert_parse(parser, &again, conditionals, &probes, &probed);
        parse_end(&again);
    }
    unit->flags.count--;
    array_free(&probed);
    text_free(&probes);
}

static void prepare_unit(struct unit *unit, void *context)
{
    flag_guesses_share(&((struct parser *)context)->guesses, unit);
}

static void take_unit(struct parse *parse, void *context)
{
    struct parser *parser = context;
    struct program *program = parser->converter.program;
    struct unit *unit = parse->unit;
    struct conditionals conditionals = {0};
    flag_guesses_settle(&parser->guesses, parse, &conditionals);
    if (!parse->tokens.parsed) {
        program->lacks_units = true;
        if (!unit->source->problem)
            unit->source->problem = arena_format(
                &program->arena,
                "libclang cannot read %s: check its entry in compile_commands.json, and the flags after --",
                unit->source->path);
        return;
    }
    macro_texts_add(&parser->macros, &conditionals.directives);
    program->may_have_per_thread_streams |=
        map_get(&parser->macros.numbers, hash_string("CUDA_API_PER_THREAD_DEFAULT_STREAM")) != 0;
    unit->bindings = parse_bindings(parse, &program->arena);
    unit->errors = parse_all_errors(parse, &program->arena);
    convert_with_probes(parser, parse, &conditionals);
    conditionals_free(&conditionals);
}

// With its macro the headers would rename most of CUDA's functions, so only the flag's meaning is kept.
static struct unit describe_unit(struct program *program, struct source *source,
                                 const struct parse_settings *settings)
{
    const struct build_flags *command = build_flags_of(&settings->build, source->recorded_file);
    struct unit unit = {source, .knows_flags = command && !command->problem};
    compile_flags_for(&program->arena, settings, program->sources, source, &unit.flags);
    array_each (flag, &unit.flags) {
        if (!starts_with(*flag, "-DCUDA_API_PER_THREAD_DEFAULT_STREAM"))
            continue;
        *flag = "-Wno-everything";
        program->may_have_per_thread_streams = true;
    }
    return unit;
}

// The functions that patches add make these calls.
static const char *find_library_macro(const struct macro_texts *macros)
{
    static const char *const names[] = {"malloc",   "calloc",     "realloc",       "free",
                                        "memcpy",   "memcmp",     "memset",        "cudaMalloc",
                                        "cudaFree", "cudaMemcpy", "cudaHostAlloc", "cudaFreeHost"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (map_get(&macros->numbers, hash_string(names[i])))
            return names[i];
    }
    return NULL;
}

bool parse_program(struct program *program, unit_array *units, struct sources *sources,
                   const struct recording *recording, const struct parse_settings *settings,
                   struct error *error)
{
    *program = (struct program){.sources = sources,
                                .may_have_per_thread_streams = recording_saw_per_thread_streams(recording)};
    if (!clang_library_load(error))
        return false;
    for (uint32_t i = 1; i < recording->files.count; i++) {
        struct source *source = sources->by_recorded_file[i];
        if (!(recording->files.items[i].flags & FILE_IS_UNIT))
            continue;
        bool is_readable = source && !matches_any(source->path, "*.[fF] *.[fF][0-9][0-9] *.cuf *.[sS] *.rs");
        program->lacks_units |= !is_readable;
        if (is_readable)
            array_push(units, describe_unit(program, source, settings));
    }
    struct parser parser = {{program}, recording, {&program->arena, recording}, settings->toolkit != NULL};
    parse_each_prepared(units, sources, prepare_unit, take_unit, &parser);
    array_free(&parser.guesses.shared);
    hidden_code_resolve(program, &parser.macros);
    program->library_macro = find_library_macro(&parser.macros);
    macro_texts_free(&parser.macros);
    map_free(&parser.converter.function_numbers);
    map_free(&parser.converter.symbol_numbers);
    map_free(&parser.converter.type_numbers);
    return true;
}
