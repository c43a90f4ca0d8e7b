#include "advisor/builder.h"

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
struct node *builder_node(struct builder *builder, enum node_kind kind, CXCursor cursor)
{
    struct node *node = program_add_node(builder->program, kind, builder->function);
    CXSourceRange extent = clang.getCursorExtent(cursor);
    CXFile first_file = NULL;
    CXFile last_file = NULL;
    clang.getFileLocation(clang.getRangeStart(extent), &first_file, NULL, NULL, &node->start);
    clang.getFileLocation(clang.getRangeEnd(extent), &last_file, NULL, NULL, &node->end);
    if (first_file != builder->file || last_file != builder->file || node->start > node->end) {
        node->start = 0;
        node->end = 0;
    }
    if (clang.isExpression(cursor.kind)) {
        node->flags = type_flags(&builder->scratch, clang.getCursorType(cursor));
        node->item_bytes = type_item_bytes(clang.getCursorType(cursor));
    }
    return node;
}

static uint64_t key_of_place(struct builder *builder, CXCursor cursor)
{
    CXFile file = NULL;
    unsigned offset = 0;
    clang.getFileLocation(clang.getCursorLocation(cursor), &file, NULL, NULL, &offset);
    const char *name = clang_take_string(&builder->scratch, clang.getFileName(file));
    const char *path = path_resolve(&builder->scratch, name);
    return hash_pair(hash_string(path ? path : name), offset);
}

// All instances of a template share its fields, so that its destructor, which libclang shows only as it is
// written, is seen to use them.
static uint64_t key_of(struct builder *builder, CXCursor cursor)
{
    const char *usr = clang_take_string(&builder->scratch, clang.getCursorUSR(cursor));
    if (cursor.kind == CXCursor_FieldDecl && cursor_is_users(cursor))
        return hash_pair(key_of_place(builder, cursor),
                         hash_string(clang_take_string(&builder->scratch, clang.getCursorSpelling(cursor))));
    if (usr[0] != '\0')
        return hash_string(usr);
    return hash_pair(key_of_place(builder, cursor), builder->function ? builder->function->number : 0);
}

static struct symbol *new_symbol(struct builder *builder, const char *name, struct function *owner)
{
    struct program *program = builder->program;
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

static bool is_global(struct builder *builder, CXCursor declaration)
{
    const char *usr =
        clang_take_string(&builder->scratch, clang.getCursorUSR(clang.getCursorSemanticParent(declaration)));
    return usr[0] == '\0';
}

static bool is_plain_array(struct builder *builder, CXCursor variable)
{
    CXType type = clang.getCanonicalType(clang.getCursorType(variable));
    return type.kind == CXType_ConstantArray && !strchr(type_name(&builder->scratch, type), '<');
}

// The fields of a union are one symbol.
struct symbol *builder_symbol(struct builder *builder, CXCursor declaration)
{
    struct program *program = builder->program;
    CXCursor parent = clang.getCursorSemanticParent(declaration);
    bool is_in_union = declaration.kind == CXCursor_FieldDecl && parent.kind == CXCursor_UnionDecl;
    uint64_t key = key_of(builder, is_in_union ? parent : declaration);
    uint32_t number = map_get(&builder->symbol_numbers, key);
    if (number != 0) {
        struct symbol *known = program->symbols.items[number - 1];
        known->is_captured |= known->owner && known->owner != builder->function;
        return known;
    }
    bool is_field = declaration.kind == CXCursor_FieldDecl;
    bool is_local = !is_field && clang.Cursor_hasVarDeclGlobalStorage(declaration) != 1;
    struct symbol *symbol =
        new_symbol(builder, clang_take_string(&program->arena, clang.getCursorSpelling(declaration)),
                   is_local ? builder->function : NULL);
    symbol->is_field = is_field;
    symbol->is_global = !is_field && !is_local && is_global(builder, declaration);
    symbol->is_global_array = symbol->is_global && is_plain_array(builder, declaration);
    symbol->is_constant =
        !is_field && clang.isConstQualifiedType(clang.getCanonicalType(clang.getCursorType(declaration)));
    symbol->is_parameter = declaration.kind == CXCursor_ParmDecl;
    symbol->is_reference = type_is_reference(clang.getCursorType(declaration));
    symbol->is_external = !is_local && clang.getCursorLinkage(declaration) == CXLinkage_External &&
                          cursor_is_users(declaration);
    map_put(&builder->symbol_numbers, key, symbol->number + 1);
    if (is_field && !clang.Cursor_isNull(field_initializer(declaration)))
        builder_function(builder, declaration);
    return symbol;
}

static struct function *new_function(struct builder *builder, CXCursor declaration)
{
    struct program *program = builder->program;
    struct function *function = arena_allocate(&program->arena, 1, sizeof *function);
    function->name = clang_take_string(&program->arena, clang.getCursorSpelling(declaration));
    function->number = (uint32_t)program->functions.count;
    function->is_main = declaration.kind == CXCursor_FunctionDecl && same_string(function->name, "main");
    function->is_global = is_global(builder, declaration);
    function->is_external = clang.getCursorLinkage(declaration) == CXLinkage_External;
    function->is_constructor = declaration.kind == CXCursor_Constructor;
    function->is_destructor = declaration.kind == CXCursor_Destructor;
    function->is_lambda =
        declaration.kind == CXCursor_LambdaExpr || same_string(function->name, "operator()");
    function->has_hidden_callers = clang.CXXMethod_isVirtual(declaration);
    function->this_pointer = new_symbol(builder, "this", function);
    function->this_pointer->is_parameter = true;
    function->result = new_symbol(builder, "the result", NULL);
    function->result->is_reference = type_is_reference(clang.getCursorResultType(declaration));
    array_push(&program->functions, function);
    return function;
}

static void add_template_destructor(struct builder *builder, CXCursor constructor)
{
    CXCursor template = clang.getSpecializedCursorTemplate(clang.getCursorSemanticParent(constructor));
    cursor_array members = clang.Cursor_isNull(template) ? (cursor_array){0} : cursor_children(template);
    array_each (member, &members) {
        if (member->kind == CXCursor_Destructor)
            builder_function(builder, *member);
    }
    array_free(&members);
}

struct function *builder_function(struct builder *builder, CXCursor declaration)
{
    bool is_own_definition = declaration.kind == CXCursor_LambdaExpr ||
                             declaration.kind == CXCursor_VarDecl || declaration.kind == CXCursor_FieldDecl;
    uint64_t key = hash_pair(key_of(builder, declaration), 0);
    uint32_t number = map_get(&builder->function_numbers, key);
    struct function *function =
        number != 0 ? builder->program->functions.items[number - 1] : new_function(builder, declaration);
    map_put(&builder->function_numbers, key, function->number + 1);
    CXCursor definition = is_own_definition ? declaration : clang.getCursorDefinition(declaration);
    if (!function->body && !clang.Cursor_isNull(definition) && !map_get(&builder->queued, key)) {
        map_put(&builder->queued, key, 1);
        array_push(&builder->pending, (struct pending_function){function, definition});
        if (function->is_constructor)
            add_template_destructor(builder, definition);
    }
    return function;
}

// A member's initializer is an assignment to that member.
static struct node *build_initializer(struct builder *builder, CXCursor member, CXCursor value)
{
    struct node *assignment = builder_node(builder, NODE_ASSIGN, value);
    struct node *field = builder_node(builder, NODE_MEMBER, member);
    field->symbol = builder_symbol(builder, clang.getCursorReferenced(member));
    node_append(field, build_this(builder, member));
    node_append(assignment, field);
    node_append(assignment, build(builder, value));
    if (field->symbol->is_reference)
        assignment->flags |= NODE_BINDS_REFERENCE;
    return assignment;
}

struct construction {
    struct builder *builder;
    struct node *parent;
};

static enum CXVisitorResult call_field_initializer(CXCursor field, CXClientData context)
{
    struct construction *construction = context;
    if (clang.Cursor_isNull(field_initializer(field)))
        return CXVisit_Continue;
    struct node *call = builder_node(construction->builder, NODE_CALL, clang.getNullCursor());
    call->callee = builder_function(construction->builder, field);
    call->name = call->callee->name;
    call->flags = NODE_IS_PLAIN_NUMBER;
    node_append(construction->parent, call);
    return CXVisit_Continue;
}

void build_field_initializers(struct builder *builder, struct node *parent, CXCursor constructor)
{
    clang.Type_visitFields(clang.getCursorType(clang.getCursorSemanticParent(constructor)),
                           call_field_initializer, &(struct construction){builder, parent});
}

static struct node *build_default(struct builder *builder, CXCursor declaration, CXCursor value)
{
    struct node *node = builder_node(builder, NODE_DECLARE, declaration);
    node->symbol = builder_symbol(builder, declaration);
    node_append(node, build(builder, value));
    return node;
}

// A call does not show its default arguments, so the function is taken to work them out itself.
static void build_parameter(struct builder *builder, struct node *body, CXCursor declaration)
{
    struct symbol *parameter = builder_symbol(builder, declaration);
    CXCursor value = clang.Cursor_getVarDeclInitializer(declaration);
    struct node *node = clang.Cursor_isNull(value) ? NULL : build_default(builder, declaration, value);
    array_push(&builder->function->parameters, parameter);
    if (node && !(node_without_conversions(node->first_child)->flags & NODE_IS_CONSTANT))
        node_append(body, node);
}

static void build_parts(struct builder *builder, struct node *body, CXCursor definition)
{
    struct function *function = builder->function;
    cursor_array parts = cursor_children(definition);
    if (function->is_constructor)
        build_field_initializers(builder, body, definition);
    for (size_t i = 0; i < parts.count; i++) {
        CXCursor part = parts.items[i];
        if (part.kind == CXCursor_ParmDecl) {
            build_parameter(builder, body, part);
        } else if (part.kind == CXCursor_MemberRef && i + 1 < parts.count &&
                   clang.isExpression(parts.items[i + 1].kind)) {
            node_append(body, build_initializer(builder, part, parts.items[++i]));
        } else if (clang.isStatement(part.kind) ||
                   (clang.isExpression(part.kind) && definition.kind == CXCursor_Constructor)) {
            node_append(body, build(builder, part));
        }
    }
    array_free(&parts);
}

// The initializer of a global variable or of a field is built as a function of its own.
static void build_function(struct builder *builder, struct pending_function pending)
{
    struct function *function = pending.function;
    clang.getFileLocation(clang.getCursorLocation(pending.definition), &builder->file, NULL, NULL, NULL);
    function->source = sources_open(builder->program->sources,
                                    clang_take_string(&builder->scratch, clang.getFileName(builder->file)));
    function->is_c = builder->is_c;
    function->is_included = function->source != builder->unit;
    function->room_above = NO_ROOM;
    if (!function->source)
        return;
    builder->function = function;
    function->body = builder_node(builder, NODE_OTHER, pending.definition);
    function->body->flags = 0;
    if (pending.definition.kind == CXCursor_VarDecl) {
        function->is_live = true;
        node_append(function->body, build_declaration(builder, pending.definition));
    } else if (pending.definition.kind == CXCursor_FieldDecl) {
        function->is_live = true;
        node_append(function->body,
                    build_default(builder, pending.definition, field_initializer(pending.definition)));
    } else {
        build_parts(builder, function->body, pending.definition);
    }
    builder->function = NULL;
}

void builder_build_pending(struct builder *builder)
{
    for (size_t i = 0; i < builder->pending.count; i++)
        build_function(builder, builder->pending.items[i]);
}
