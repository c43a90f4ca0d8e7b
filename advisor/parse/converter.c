#include "advisor/parse/converter.h"

#include <string.h>

#include "support/path.h"

void node_append(struct node *parent, struct node *child)
{
    struct node **link = &parent->first_child;
    while (*link)
        link = &(*link)->next;
    *link = child;
    child->parent = parent;
}

// A node from another file, as a default argument may be, is given no text.
struct node *converter_node(struct converter *converter, enum node_kind kind, CXCursor cursor)
{
    struct node *node = program_add_node(converter->program, kind, converter->function);
    CXSourceRange extent = clang.getCursorExtent(cursor);
    CXFile first_file = NULL;
    CXFile last_file = NULL;
    clang.getFileLocation(clang.getRangeStart(extent), &first_file, NULL, NULL, &node->start);
    clang.getFileLocation(clang.getRangeEnd(extent), &last_file, NULL, NULL, &node->end);
    if (first_file != converter->file || last_file != converter->file || node->start > node->end) {
        node->start = 0;
        node->end = 0;
    }
    if (clang.isExpression(cursor.kind)) {
        node->flags = type_flags(&converter->scratch, clang.getCursorType(cursor));
        node->item_bytes = type_item_bytes(clang.getCursorType(cursor));
    }
    return node;
}

static uint64_t key_of_place(struct converter *converter, CXCursor cursor)
{
    CXFile file = NULL;
    unsigned offset = 0;
    clang.getFileLocation(clang.getCursorLocation(cursor), &file, NULL, NULL, &offset);
    const char *name = clang_take_string(&converter->scratch, clang.getFileName(file));
    const char *path = path_resolve(&converter->scratch, name);
    return hash_pair(hash_string(path ? path : name), offset);
}

// All instances of a template share its fields, so that its destructor, which libclang shows only as it is
// written, is seen to use them.
static uint64_t key_of(struct converter *converter, CXCursor cursor)
{
    const char *usr = clang_take_string(&converter->scratch, clang.getCursorUSR(cursor));
    if (cursor.kind == CXCursor_FieldDecl && cursor_is_users(cursor))
        return hash_pair(
            key_of_place(converter, cursor),
            hash_string(clang_take_string(&converter->scratch, clang.getCursorSpelling(cursor))));
    if (usr[0] != '\0')
        return hash_string(usr);
    return hash_pair(key_of_place(converter, cursor), converter->function ? converter->function->number : 0);
}

static struct symbol *new_symbol(struct converter *converter, const char *name, struct function *owner)
{
    struct program *program = converter->program;
    struct symbol *symbol = arena_allocate(&program->arena, 1, sizeof *symbol);
    *symbol = (struct symbol){.name = name, .number = (uint32_t)program->symbols.count, .owner = owner};
    array_push(&program->symbols, symbol);
    return symbol;
}

// The length of an array looks the same, and does no harm.
static CXCursor field_initializer(CXCursor field)
{
    cursor_array parts = cursor_is_users(field) ? cursor_children(field) : (cursor_array){0};
    bool has_one = parts.count > 0 && clang.isExpression(array_last(&parts)->kind);
    CXCursor initializer = has_one ? *array_last(&parts) : clang.getNullCursor();
    array_free(&parts);
    return initializer;
}

static bool is_global(struct converter *converter, CXCursor declaration)
{
    const char *usr = clang_take_string(&converter->scratch,
                                        clang.getCursorUSR(clang.getCursorSemanticParent(declaration)));
    return usr[0] == '\0';
}

static bool is_plain_array(struct converter *converter, CXCursor variable)
{
    CXType type = clang.getCanonicalType(clang.getCursorType(variable));
    return type.kind == CXType_ConstantArray && !strchr(type_name(&converter->scratch, type), '<');
}

// The fields of a union are one symbol.
struct symbol *converter_symbol(struct converter *converter, CXCursor declaration)
{
    struct program *program = converter->program;
    CXCursor parent = clang.getCursorSemanticParent(declaration);
    bool is_in_union = declaration.kind == CXCursor_FieldDecl && parent.kind == CXCursor_UnionDecl;
    uint64_t key = key_of(converter, is_in_union ? parent : declaration);
    uint32_t number = map_get(&converter->symbol_numbers, key);
    if (number != 0) {
        struct symbol *known = program->symbols.items[number - 1];
        known->is_captured |= known->owner && known->owner != converter->function;
        return known;
    }
    bool is_field = declaration.kind == CXCursor_FieldDecl;
    bool is_local = !is_field && clang.Cursor_hasVarDeclGlobalStorage(declaration) != 1;
    struct symbol *symbol =
        new_symbol(converter, clang_take_string(&program->arena, clang.getCursorSpelling(declaration)),
                   is_local ? converter->function : NULL);
    symbol->is_field = is_field;
    symbol->is_global = !is_field && !is_local && is_global(converter, declaration);
    symbol->is_global_array = symbol->is_global && is_plain_array(converter, declaration);
    symbol->is_constant =
        !is_field && clang.isConstQualifiedType(clang.getCanonicalType(clang.getCursorType(declaration)));
    symbol->is_parameter = declaration.kind == CXCursor_ParmDecl;
    symbol->is_reference = type_is_reference(clang.getCursorType(declaration));
    symbol->is_external = !is_local && clang.getCursorLinkage(declaration) == CXLinkage_External &&
                          cursor_is_users(declaration);
    map_put(&converter->symbol_numbers, key, symbol->number + 1);
    if (is_field && !clang.Cursor_isNull(field_initializer(declaration)))
        converter_function(converter, declaration);
    return symbol;
}

static struct function *new_function(struct converter *converter, CXCursor declaration)
{
    struct program *program = converter->program;
    struct function *function = arena_allocate(&program->arena, 1, sizeof *function);
    function->name = clang_take_string(&program->arena, clang.getCursorSpelling(declaration));
    function->number = (uint32_t)program->functions.count;
    function->is_main = declaration.kind == CXCursor_FunctionDecl && same_string(function->name, "main");
    function->is_global = is_global(converter, declaration);
    function->is_external = clang.getCursorLinkage(declaration) == CXLinkage_External;
    function->is_constructor = declaration.kind == CXCursor_Constructor;
    function->is_destructor = declaration.kind == CXCursor_Destructor;
    function->is_lambda =
        declaration.kind == CXCursor_LambdaExpr || same_string(function->name, "operator()");
    function->has_hidden_callers = clang.CXXMethod_isVirtual(declaration);
    function->this_pointer = new_symbol(converter, "this", function);
    function->this_pointer->is_parameter = true;
    function->result = new_symbol(converter, "the result", NULL);
    function->result->is_reference = type_is_reference(clang.getCursorResultType(declaration));
    array_push(&program->functions, function);
    return function;
}

static void add_template_destructor(struct converter *converter, CXCursor constructor)
{
    CXCursor template = clang.getSpecializedCursorTemplate(clang.getCursorSemanticParent(constructor));
    cursor_array members = clang.Cursor_isNull(template) ? (cursor_array){0} : cursor_children(template);
    array_each (member, &members) {
        if (member->kind == CXCursor_Destructor)
            converter_function(converter, *member);
    }
    array_free(&members);
}

struct function *converter_function(struct converter *converter, CXCursor declaration)
{
    bool is_own_definition = declaration.kind == CXCursor_LambdaExpr ||
                             declaration.kind == CXCursor_VarDecl || declaration.kind == CXCursor_FieldDecl;
    uint64_t key = hash_pair(key_of(converter, declaration), 0);
    uint32_t number = map_get(&converter->function_numbers, key);
    struct function *function =
        number != 0 ? converter->program->functions.items[number - 1] : new_function(converter, declaration);
    map_put(&converter->function_numbers, key, function->number + 1);
    CXCursor definition = is_own_definition ? declaration : clang.getCursorDefinition(declaration);
    if (!function->body && !clang.Cursor_isNull(definition) && !map_get(&converter->queued, key)) {
        map_put(&converter->queued, key, 1);
        array_push(&converter->pending, (struct pending_function){function, definition});
        if (function->is_constructor)
            add_template_destructor(converter, definition);
    }
    return function;
}

// A member's initializer is an assignment to that member.
static struct node *convert_initializer(struct converter *converter, CXCursor member, CXCursor value)
{
    struct node *assignment = converter_node(converter, NODE_ASSIGN, value);
    struct node *field = converter_node(converter, NODE_MEMBER, member);
    field->symbol = converter_symbol(converter, clang.getCursorReferenced(member));
    node_append(field, convert_this(converter, member));
    node_append(assignment, field);
    node_append(assignment, convert(converter, value));
    if (field->symbol->is_reference)
        assignment->flags |= NODE_BINDS_REFERENCE;
    return assignment;
}

struct construction {
    struct converter *converter;
    struct node *parent;
};

static enum CXVisitorResult call_field_initializer(CXCursor field, CXClientData context)
{
    struct construction *construction = context;
    if (clang.Cursor_isNull(field_initializer(field)))
        return CXVisit_Continue;
    struct node *call = converter_node(construction->converter, NODE_CALL, clang.getNullCursor());
    call->callee = converter_function(construction->converter, field);
    call->name = call->callee->name;
    call->flags = NODE_IS_PLAIN_NUMBER;
    node_append(construction->parent, call);
    return CXVisit_Continue;
}

void convert_field_initializers(struct converter *converter, struct node *parent, CXCursor constructor)
{
    clang.Type_visitFields(clang.getCursorType(clang.getCursorSemanticParent(constructor)),
                           call_field_initializer, &(struct construction){converter, parent});
}

static struct node *convert_default(struct converter *converter, CXCursor declaration, CXCursor value)
{
    struct node *node = converter_node(converter, NODE_DECLARE, declaration);
    node->symbol = converter_symbol(converter, declaration);
    node_append(node, convert(converter, value));
    return node;
}

// A call does not show its default arguments, so the function is taken to work them out itself.
static void convert_parameter(struct converter *converter, struct node *body, CXCursor declaration)
{
    struct symbol *parameter = converter_symbol(converter, declaration);
    CXCursor value = clang.Cursor_getVarDeclInitializer(declaration);
    struct node *node = clang.Cursor_isNull(value) ? NULL : convert_default(converter, declaration, value);
    array_push(&converter->function->parameters, parameter);
    if (node && !(node_without_conversions(node->first_child)->flags & NODE_IS_CONSTANT))
        node_append(body, node);
}

static void convert_parts(struct converter *converter, struct node *body, CXCursor definition)
{
    struct function *function = converter->function;
    cursor_array parts = cursor_children(definition);
    if (function->is_constructor)
        convert_field_initializers(converter, body, definition);
    for (size_t i = 0; i < parts.count; i++) {
        CXCursor part = parts.items[i];
        if (part.kind == CXCursor_ParmDecl) {
            convert_parameter(converter, body, part);
        } else if (part.kind == CXCursor_MemberRef && i + 1 < parts.count &&
                   clang.isExpression(parts.items[i + 1].kind)) {
            node_append(body, convert_initializer(converter, part, parts.items[++i]));
        } else if (clang.isStatement(part.kind) ||
                   (clang.isExpression(part.kind) && definition.kind == CXCursor_Constructor)) {
            node_append(body, convert(converter, part));
        }
    }
    array_free(&parts);
}

// The initializer of a global variable or of a field is built as a function of its own.
static void convert_function(struct converter *converter, struct pending_function pending)
{
    struct function *function = pending.function;
    clang.getFileLocation(clang.getCursorLocation(pending.definition), &converter->file, NULL, NULL, NULL);
    function->source =
        sources_open(converter->program->sources,
                     clang_take_string(&converter->scratch, clang.getFileName(converter->file)));
    function->is_c = converter->is_c;
    function->is_included = function->source != converter->unit;
    function->room_above = NO_ROOM;
    if (!function->source)
        return;
    converter->function = function;
    function->body = converter_node(converter, NODE_OTHER, pending.definition);
    function->body->flags = 0;
    if (pending.definition.kind == CXCursor_VarDecl) {
        function->is_live = true;
        node_append(function->body, convert_declaration(converter, pending.definition));
    } else if (pending.definition.kind == CXCursor_FieldDecl) {
        function->is_live = true;
        node_append(function->body,
                    convert_default(converter, pending.definition, field_initializer(pending.definition)));
    } else {
        convert_parts(converter, function->body, pending.definition);
    }
    converter->function = NULL;
}

void converter_finish_pending(struct converter *converter)
{
    for (size_t i = 0; i < converter->pending.count; i++)
        convert_function(converter, converter->pending.items[i]);
}
