#include "advisor/parse/converter.h"

#include <string.h>

const char *converter_spelling(struct converter *converter, CXCursor cursor)
{
    return clang_take_string(&converter->scratch, clang.getCursorSpelling(cursor));
}

// A node from another file is given no text.
struct node *converter_node(struct converter *converter, enum node_kind kind, CXCursor cursor)
{
    struct node *node = program_add_node(converter->program, kind, converter->function);
    CXSourceRange extent = clang.getCursorExtent(cursor);
    CXFile first_file = NULL;
    CXFile last_file = NULL;
    clang.getFileLocation(clang.getRangeStart(extent), &first_file, NULL, NULL, &node->start);
    clang.getFileLocation(clang.getRangeEnd(extent), &last_file, NULL, NULL, &node->end);
    if (first_file != converter->file || last_file != converter->file || node->start > node->end ||
        converter->textless_depth > 0) {
        node->start = 0;
        node->end = 0;
    }
    if (cursor_is_expression(cursor))
        convert_type_of(converter, node, clang.getCursorType(cursor));
    return node;
}

static bool is_declaration(CXCursor cursor)
{
    return !clang.Cursor_isNull(cursor) && clang.isDeclaration(cursor.kind);
}

static bool belongs_to_unit(CXCursor cursor)
{
    for (; is_declaration(cursor); cursor = clang.getCursorSemanticParent(cursor)) {
        enum CXLinkageKind linkage = clang.getCursorLinkage(cursor);
        if (linkage == CXLinkage_Internal || linkage == CXLinkage_UniqueExternal)
            return true;
    }
    return false;
}

// To the linker, an `extern "C"` name is the same in every namespace.
static const char *without_namespaces_of_c_name(struct converter *converter, const char *usr, CXCursor parent)
{
    const char *name = usr + strlen("c:");
    bool may_be_of_c = parent.kind == CXCursor_LinkageSpec || parent.kind == CXCursor_UnexposedDecl;
    if (!may_be_of_c || !starts_with(usr, "c:@N@") || strchr(usr, '#') || starts_with(usr, "c:@N@std@"))
        return usr;
    while (starts_with(name, "@N@") && strchr(name + strlen("@N@"), '@'))
        name = strchr(name + strlen("@N@"), '@');
    return starts_with(name, "@S") ? usr : arena_format(&converter->scratch, "c:%s", name);
}

static uint64_t with_key_of_type(struct converter *converter, uint64_t key, CXType type)
{
    type = clang.getCanonicalType(type);
    while (clang.getPointeeType(type).kind != CXType_Invalid)
        type = clang.getPointeeType(type);
    return type.kind == CXType_Record
               ? hash_pair(key, converter_key(converter, clang.getTypeDeclaration(type)))
               : key;
}

// To Clang's names, all lambdas of one function are alike, and so are a template's instances for them.
static uint64_t with_template_arguments(struct converter *converter, uint64_t key, CXCursor cursor)
{
    for (; is_declaration(cursor); cursor = clang.getCursorSemanticParent(cursor)) {
        CXType type = clang.getCursorType(cursor);
        if (clang.Cursor_isNull(clang.getSpecializedCursorTemplate(cursor)))
            continue;
        for (int i = 0; type.kind == CXType_Record && i < clang.Type_getNumTemplateArguments(type); i++)
            key = with_key_of_type(converter, key, clang.Type_getTemplateArgumentAsType(type, (unsigned)i));
        for (int i = 0; cursor_is_function(cursor) && i < clang.Cursor_getNumTemplateArguments(cursor); i++)
            key = with_key_of_type(converter, key, clang.Cursor_getTemplateArgumentType(cursor, (unsigned)i));
        for (int i = 0; i < clang.getNumArgTypes(type); i++) {
            CXType given = clang.getArgType(type, (unsigned)i);
            CXString spelling = clang.getTypeSpelling(clang.getCanonicalType(given));
            key = strstr(clang.getCString(spelling), "(lambda at") ? with_key_of_type(converter, key, given)
                                                                   : key;
            clang.disposeString(spelling);
        }
    }
    return key;
}

// Clang's names say nothing of a pointer to a member.
static uint64_t with_member_pointers(struct converter *converter, uint64_t key, CXCursor declaration)
{
    CXType type = clang.getCanonicalType(clang.getCursorType(declaration));
    bool is_class = declaration.kind == CXCursor_StructDecl || declaration.kind == CXCursor_ClassDecl ||
                    declaration.kind == CXCursor_UnionDecl;
    if (!is_class && !cursor_is_function(declaration))
        return key;
    const char *spelling = clang_take_string(&converter->scratch, clang.getTypeSpelling(type));
    return strstr(spelling, "::*") ? hash_pair(key, hash_string(spelling)) : key;
}

static uint32_t identity_of(CXCursor declaration)
{
    return clang.hashCursor(clang.getCanonicalCursor(declaration)) | 1;
}

// The items of a pack have one name and one place, and so has what two uses of a macro within another
// declare. Each gets the first key that no other holds.
static uint64_t without_twins(struct converter *converter, uint64_t key, CXCursor declaration)
{
    uint32_t identity = identity_of(declaration);
    while (map_get(&converter->key_holders, key) != 0 && map_get(&converter->key_holders, key) != identity)
        key = hash_pair(key, 1);
    map_put(&converter->key_holders, key, identity);
    return key;
}

// Clang's name for a declaration holds only the last part of a file's path, and is the same for all that one
// invocation of a macro declares under one name.
uint64_t converter_key(struct converter *converter, CXCursor declaration)
{
    const char *usr = clang_take_string(&converter->scratch, clang.getCursorUSR(declaration));
    CXCursor parent = clang.getCursorSemanticParent(declaration);
    uint64_t key = hash_string(without_namespaces_of_c_name(converter, usr, parent));
    if (declaration.kind == CXCursor_FieldDecl && converter_spelling(converter, declaration)[0] != '\0')
        return hash_pair(converter_key(converter, parent),
                         hash_string(converter_spelling(converter, declaration)));
    if (matches_any(usr, "*$*@Sa* *$*@F@*"))
        key = with_template_arguments(converter, key, declaration);
    key = with_member_pointers(converter, key, declaration);
    if (belongs_to_unit(declaration))
        key = hash_pair(key, (uintptr_t)converter->parse->unit);
    enum CXLinkageKind linkage = clang.getCursorLinkage(declaration);
    bool is_of_nameless_class =
        ends_with(usr, "@Sa") ||
        (strstr(usr, "@Sa@F@") &&
         ends_with(clang_take_string(&converter->scratch, clang.getCursorUSR(parent)), "@Sa"));
    if (usr[0] != '\0' && !is_of_nameless_class && (starts_with(usr, "c:@") || linkage > CXLinkage_NoLinkage))
        return key;
    uint32_t offset = 0;
    CXSourceLocation location = clang.getCursorLocation(declaration);
    key = hash_pair(key, (uintptr_t)parse_source_at(converter->parse, location, &offset));
    key = hash_pair(hash_pair(key, offset), token_spelled_offset(&converter->parse->tokens, location));
    key = is_declaration(parent) ? hash_pair(key, converter_key(converter, parent)) : key;
    return without_twins(converter, key, declaration);
}

bool converter_has_attribute(struct converter *converter, CXCursor declaration, const char *patterns)
{
    cursor_array parts = cursor_children(declaration);
    bool has_one = false;
    array_each (part, &parts) {
        if (part->kind != CXCursor_UnexposedAttr)
            continue;
        bool is_scoped = same_string(token_near(&converter->parse->tokens, *part, 1), "::");
        has_one =
            has_one || matches_any(token_near(&converter->parse->tokens, *part, is_scoped ? 2 : 0), patterns);
    }
    array_free(&parts);
    return has_one;
}

static uint32_t offset_of(CXSourceLocation location)
{
    uint32_t offset = 0;
    clang.getFileLocation(location, NULL, NULL, NULL, &offset);
    return offset;
}

// An array's length, a bit-field's width and the operand of decltype are children too.
CXCursor field_initializer(CXCursor field)
{
    CXCursor last = cursor_last_expression(field);
    enum CXTypeKind own = clang.getCanonicalType(clang.getCursorType(field)).kind;
    enum CXTypeKind given = clang.getCanonicalType(clang.getCursorType(last)).kind;
    bool is_size =
        (own != given && (given <= CXType_Int128 || given == CXType_Enum) && own != CXType_LValueReference) ||
        clang.Cursor_isBitField(field);
    CXString spelling = clang.getTypeSpelling(clang.getCursorType(field));
    bool has_operand = strchr(clang.getCString(spelling), '(') || strchr(clang.getCString(spelling), '<');
    clang.disposeString(spelling);
    bool is_in_type = has_operand && offset_of(clang.getRangeEnd(clang.getCursorExtent(last))) <
                                         offset_of(clang.getCursorLocation(field));
    return clang.Cursor_isNull(last) || is_size || is_in_type ? clang.getNullCursor() : last;
}

static void describe_field(struct converter *converter, struct symbol *symbol, CXCursor declaration)
{
    CXCursor parent = clang.getCursorSemanticParent(declaration);
    symbol->is_field = true;
    symbol->is_bit_field = clang.Cursor_isBitField(declaration);
    symbol->is_overlaid = parent.kind == CXCursor_UnionDecl || clang.Cursor_isAnonymousRecordDecl(parent);
    symbol->record = convert_type(converter, clang.getCursorType(parent));
}

static bool names_users_state(CXCursor expression)
{
    CXCursor named = clang.getCursorReferenced(expression);
    bool may_name = expression.kind == CXCursor_DeclRefExpr || expression.kind == CXCursor_CallExpr;
    CXType type = clang.getCanonicalType(clang.getCursorType(named));
    bool is_fixed = named.kind == CXCursor_EnumConstantDecl ||
                    (clang.isConstQualifiedType(type) && type.kind <= CXType_LastBuiltin);
    bool names_some = may_name && !is_fixed && (cursor_is_users(named) || named.kind != CXCursor_Constructor);
    cursor_array parts = cursor_children(expression);
    array_each (part, &parts)
        names_some = names_some || names_users_state(*part);
    array_free(&parts);
    return names_some;
}

static bool is_for_device(CXCursor declaration)
{
    return !clang.Cursor_isNull(cursor_child_of_kind(declaration, CXCursor_CUDADeviceAttr)) ||
           !clang.Cursor_isNull(cursor_child_of_kind(declaration, CXCursor_CUDAConstantAttr)) ||
           !clang.Cursor_isNull(cursor_child_of_kind(declaration, CXCursor_CUDAGlobalAttr));
}

static void describe_variable(struct converter *converter, struct symbol *symbol, CXCursor declaration)
{
    bool is_local = clang.Cursor_hasVarDeclGlobalStorage(declaration) != 1;
    CXCursor parent = clang.getCursorSemanticParent(declaration);
    symbol->owner = is_local ? converter->function : NULL;
    symbol->is_global =
        !is_local && clang_take_string(&converter->scratch, clang.getCursorUSR(parent))[0] == '\0';
    symbol->is_constant =
        clang.isConstQualifiedType(clang.getCanonicalType(clang.getCursorType(declaration)));
    symbol->is_parameter = declaration.kind == CXCursor_ParmDecl;
    CXCursor value = clang.Cursor_getVarDeclInitializer(declaration);
    symbol->has_computed_default =
        symbol->is_parameter && !clang.Cursor_isNull(value) && names_users_state(value);
    symbol->is_external = !is_local && clang.getCursorLinkage(declaration) == CXLinkage_External;
    symbol->is_on_device =
        is_for_device(declaration) || (!is_local && cursor_is_function(parent) && is_for_device(parent));
    symbol->is_alias = !is_local && symbol->is_users &&
                       (converter_has_attribute(converter, declaration, "*alias* *weakref*") ||
                        !clang.Cursor_isNull(cursor_child_of_kind(declaration, CXCursor_AsmLabelAttr)));
    symbol->is_per_thread = clang.getCursorTLSKind(declaration) != CXTLS_None;
    symbol->is_shared = !clang.Cursor_isNull(cursor_child_of_kind(declaration, CXCursor_CUDASharedAttr));
}

static struct symbol *new_symbol(struct converter *converter, CXCursor declaration, uint64_t key)
{
    struct program *program = converter->program;
    struct symbol *symbol = program_add_symbol(
        program, clang_take_string(&program->arena, clang.getCursorSpelling(declaration)), NULL);
    map_put(&converter->symbol_numbers, key, symbol->number + 1);
    symbol->is_users = cursor_is_users(declaration);
    symbol->type = convert_type(converter, clang.getCursorType(declaration));
    symbol->is_reference = symbol->type->kind == TYPE_REFERENCE;
    if (symbol->is_users)
        symbol->declared_in =
            parse_source_at(converter->parse, clang.getCursorLocation(declaration), &symbol->declared_at);
    if (declaration.kind == CXCursor_FieldDecl)
        describe_field(converter, symbol, declaration);
    else
        describe_variable(converter, symbol, declaration);
    return symbol;
}

// The initializer of a global variable or of a field becomes a function of its own. That of a template's
// field exists only in the units that use it.
static void queue_initializer(struct converter *converter, struct symbol *symbol, CXCursor declaration)
{
    if (!symbol->is_users || symbol->owner || symbol->declaration || symbol->initializer)
        return;
    if (symbol->is_field) {
        if (!clang.Cursor_isNull(field_initializer(declaration)))
            symbol->initializer = converter_function(converter, declaration);
        return;
    }
    CXCursor definition = clang.getCursorDefinition(declaration);
    bool is_tentative = clang.Cursor_isNull(definition) &&
                        clang.Cursor_getStorageClass(declaration) != CX_SC_Extern &&
                        clang.getCursorSemanticParent(declaration).kind != CXCursor_StructDecl &&
                        clang.getCursorSemanticParent(declaration).kind != CXCursor_ClassDecl;
    bool has_value = !clang.Cursor_isNull(clang.Cursor_getVarDeclInitializer(declaration));
    definition = clang.Cursor_isNull(definition) && (is_tentative || has_value) ? declaration : definition;
    if (!clang.Cursor_isNull(definition) && !cursor_is_function(clang.getCursorSemanticParent(definition)))
        symbol->initializer = converter_function(converter, definition);
}

struct symbol *converter_symbol(struct converter *converter, CXCursor declaration)
{
    uint64_t key = converter_key(converter, declaration);
    uint32_t number = map_get(&converter->symbol_numbers, key);
    struct symbol *symbol =
        number != 0 ? converter->program->symbols.items[number - 1] : new_symbol(converter, declaration, key);
    symbol->is_captured |= symbol->owner && symbol->owner != converter->function;
    queue_initializer(converter, symbol, declaration);
    return symbol;
}

static bool overrides_library(CXCursor method)
{
    CXCursor *overridden = NULL;
    unsigned count = 0;
    bool found = false;
    clang.getOverriddenCursors(method, &overridden, &count);
    for (unsigned i = 0; i < count; i++)
        found = found || !cursor_is_users(overridden[i]) || overrides_library(overridden[i]);
    clang.disposeOverriddenCursors(overridden);
    return found;
}

static void describe_method(struct converter *converter, struct function *function, CXCursor declaration)
{
    CXCursor parent = clang.getCursorSemanticParent(declaration);
    function->owner = convert_type(converter, clang.getCursorType(parent));
    function->special = special_member_of(converter, declaration);
    function->is_constructor = declaration.kind == CXCursor_Constructor;
    function->is_defaulted = clang.CXXMethod_isDefaulted(declaration);
    function->is_virtual = clang.CXXMethod_isVirtual(declaration);
    function->is_pure = clang.CXXMethod_isPureVirtual(declaration);
    function->is_called_by_library = function->special == SPECIAL_NONE && overrides_library(declaration) &&
                                     !same_string(function->name, "what");
    array_push(&function->owner->methods, function);
}

// The compiler finds these by their arguments.
static void add_to_argument_types(struct converter *converter, struct function *function,
                                  CXCursor declaration)
{
    CXType signature = clang.getCursorType(declaration);
    for (int i = 0; i < clang.getNumArgTypes(signature); i++) {
        struct type *type = type_element(convert_type(converter, clang.getArgType(signature, (unsigned)i)));
        if (type->is_users && (type->methods.count == 0 || *array_last(&type->methods) != function))
            array_push(&type->methods, function);
    }
}

static void describe_function(struct converter *converter, struct function *function, CXCursor declaration)
{
    CXCursor parent = clang.getCursorSemanticParent(declaration);
    const struct source *header =
        parse_source_at(converter->parse, clang.getCursorLocation(declaration), NULL);
    function->header = header ? header->path : "";
    function->is_users = cursor_is_users(declaration);
    function->is_global = clang_take_string(&converter->scratch, clang.getCursorUSR(parent))[0] == '\0';
    function->is_initializer = declaration.kind == CXCursor_VarDecl;
    function->is_called_by_library =
        function->is_initializer && clang.getCursorTLSKind(declaration) != CXTLS_None;
    if (!cursor_is_function(declaration))
        return;
    function->result = convert_type(converter, clang.getCursorResultType(declaration));
    function->is_external = clang.getCursorLinkage(declaration) == CXLinkage_External;
    function->is_kernel = !clang.Cursor_isNull(cursor_child_of_kind(declaration, CXCursor_CUDAGlobalAttr));
    function->is_on_device =
        !clang.Cursor_isNull(cursor_child_of_kind(declaration, CXCursor_CUDADeviceAttr)) &&
        clang.Cursor_isNull(cursor_child_of_kind(declaration, CXCursor_CUDAHostAttr));
    function->may_be_on_device = is_for_device(declaration);
    if (declaration.kind != CXCursor_FunctionDecl) {
        describe_method(converter, function, declaration);
        return;
    }
    function->is_main = function->is_global && same_string(function->name, "main");
    function->is_called_by_library =
        converter_has_attribute(converter, declaration, "*constructor* *destructor*");
    converter->program->has_own_allocator |=
        function->is_users && matches_any(function->name, "operator?new* operator?delete*");
    if (matches_any(function->name, "operator* end"))
        add_to_argument_types(converter, function, declaration);
}

// Two modules may each have their own, and a weak one may give way.
static void check_second_definition(struct converter *converter, struct function *function,
                                    CXCursor definition)
{
    const struct source *source =
        parse_source_at(converter->parse, clang.getCursorLocation(cursor_as_written(definition)), NULL);
    if (!source || source == function->source || function->parse_error)
        return;
    function->parse_error = arena_format(&converter->program->arena, "%s defines it too", source->path);
    function->parse_remedy = "make one of the two static, or rename it";
}

struct function *converter_function(struct converter *converter, CXCursor declaration)
{
    struct program *program = converter->program;
    uint64_t key = hash_pair(converter_key(converter, declaration), 0);
    if (map_get(&converter->function_numbers, key) == 0) {
        struct function *added = program_add_function(
            program, clang_take_string(&program->arena, clang.getCursorSpelling(declaration)));
        map_put(&converter->function_numbers, key, added->number + 1);
        describe_function(converter, added, declaration);
    }
    struct function *function = program->functions.items[map_get(&converter->function_numbers, key) - 1];
    if (!function->is_users || function->is_defaulted)
        return function;
    uint32_t identity = identity_of(declaration);
    uint32_t queued = map_get(&converter->queued, key);
    if (queued != 0 && queued != identity) {
        function->parse_error = "two of its overloads or template instances cannot be told apart";
        function->parse_remedy = "give the types that it is used with names of their own";
    }
    if (queued != 0)
        return function;
    map_put(&converter->queued, key, identity);
    CXCursor definition =
        cursor_is_function(declaration) ? clang.getCursorDefinition(declaration) : declaration;
    if (function->body && !clang.Cursor_isNull(definition))
        check_second_definition(converter, function, definition);
    else if (!clang.Cursor_isNull(definition))
        array_push(&converter->pending, (struct pending_function){function, definition});
    return function;
}
