#include "advisor/parse/probes.h"

#include <string.h>

#define PROBE_NAME "cuadvise_probe_"
#define UNNAMED_SCOPE "(anonymous namespace)::"

static void append_type_name(struct text *probes, const char *name)
{
    for (const char *found; (found = strstr(name, UNNAMED_SCOPE)); name = found + strlen(UNNAMED_SCOPE))
        text_append_bytes(probes, name, (size_t)(found - name));
    text_append(probes, name);
}

// A statement that does not compile is dropped, and the others stay. A type without a name has no probe that
// compiles, so what it declares stays unknown.
bool probes_write(const struct converter *converter, struct text *probes, type_array *probed)
{
    probed->count = 0;
    array_each (instance, &converter->instances) {
        if (instance->wanted.count == 0)
            continue;
        text_format(probes, "\n;void " PROBE_NAME "%zu() { typedef ", probed->count);
        append_type_name(probes, instance->type->name);
        text_append(probes, " Probed; Probed *object = 0;\n");
        array_each (statement, &instance->wanted)
            text_format(probes, "{ %s }\n", *statement);
        text_append(probes, "}\n");
        array_push(probed, instance->type);
    }
    return probed->count > 0;
}

struct probe_reading {
    struct converter *converter;
    const type_array *probed;
    struct type *type;
};

static void note_base(struct probe_reading *reading, CXCursor variable)
{
    struct type *base = convert_type(reading->converter, clang.getCursorType(variable))->item;
    if (!base || base->kind != TYPE_RECORD || !base->is_complete || reading->type->unseen_bases == 0)
        return;
    if (type_add_base(reading->type, base))
        reading->type->unseen_bases--;
}

static enum CXChildVisitResult visit_probe(CXCursor cursor, CXCursor parent, CXClientData context)
{
    (void)parent;
    struct probe_reading *reading = context;
    CXCursor named =
        clang.isExpression(cursor.kind) ? clang.getCursorReferenced(cursor) : clang.getNullCursor();
    if (cursor_is_function(named) && cursor_is_users(named) &&
        !same_string(converter_spelling(reading->converter, named), "Made"))
        converter_function(reading->converter, named);
    if (cursor.kind == CXCursor_VarDecl &&
        same_string(converter_spelling(reading->converter, cursor), "base"))
        note_base(reading, cursor);
    return CXChildVisit_Recurse;
}

static enum CXChildVisitResult visit_declaration(CXCursor cursor, CXCursor parent, CXClientData context)
{
    (void)parent;
    struct probe_reading *reading = context;
    const char *name =
        cursor.kind == CXCursor_FunctionDecl ? converter_spelling(reading->converter, cursor) : "";
    size_t number = starts_with(name, PROBE_NAME) ? strtoul(name + strlen(PROBE_NAME), NULL, 10) : SIZE_MAX;
    if (number < reading->probed->count) {
        reading->type = reading->probed->items[number];
        clang.visitChildren(cursor, visit_probe, reading);
    }
    return CXChildVisit_Continue;
}

void probes_read(struct converter *converter, const type_array *probed)
{
    clang.visitChildren(clang.getTranslationUnitCursor(converter->parse->tokens.parsed), visit_declaration,
                        &(struct probe_reading){converter, probed});
}

// The indexer does not report an instance, but it does report the names in its body.
static void queue_instance(CXClientData converter, const CXIdxEntityRefInfo *reference)
{
    CXCursor user = reference->container ? reference->container->cursor : clang.getNullCursor();
    if (cursor_is_function(user) && cursor_is_users(user) &&
        !clang.Cursor_isNull(clang.getSpecializedCursorTemplate(user)) && !cursor_is_in_template(user))
        converter_function(converter, user);
}

void probes_queue_instances(struct converter *converter)
{
    CXIndexAction action = clang.IndexAction_create(converter->parse->index);
    IndexerCallbacks callbacks = {.indexEntityReference = queue_instance};
    clang.indexTranslationUnit(action, converter, &callbacks, sizeof callbacks,
                               CXIndexOpt_IndexImplicitTemplateInstantiations |
                                   CXIndexOpt_IndexFunctionLocalSymbols,
                               converter->parse->tokens.parsed);
    clang.IndexAction_dispose(action);
}
