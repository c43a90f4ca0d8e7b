#include "advisor/parse/converter.h"

#include <string.h>

static enum type_kind kind_of(CXType type)
{
    switch (type.kind) {
    case CXType_Pointer:
    case CXType_NullPtr:
        return TYPE_POINTER;
    case CXType_LValueReference:
    case CXType_RValueReference:
        return TYPE_REFERENCE;
    case CXType_MemberPointer:
        return TYPE_MEMBER_POINTER;
    case CXType_ConstantArray:
    case CXType_IncompleteArray:
    case CXType_VariableArray:
        return TYPE_ARRAY;
    case CXType_FunctionProto:
    case CXType_FunctionNoProto:
        return TYPE_FUNCTION;
    case CXType_Record:
        return TYPE_RECORD;
    case CXType_ULong:
    case CXType_ULongLong:
    case CXType_UInt128:
    case CXType_Long:
    case CXType_LongLong:
    case CXType_Int128:
    case CXType_Atomic:
        return TYPE_WIDE_NUMBER;
    case CXType_Enum:
        return clang.Type_getSizeOf(type) >= (long long)sizeof(void *) ? TYPE_WIDE_NUMBER : TYPE_NUMBER;
    case CXType_Complex:
    case CXType_Vector:
    case CXType_ExtVector:
    case CXType_Float128:
    case CXType_Half:
    case CXType_Float16:
        return TYPE_NUMBER;
    default:
        return type.kind >= CXType_Void && type.kind <= CXType_LongDouble ? TYPE_NUMBER : TYPE_UNKNOWN;
    }
}

const char *outermost_namespace(struct converter *converter, CXCursor declaration)
{
    const char *name = "";
    for (CXCursor outer = declaration; !clang.Cursor_isNull(outer) && clang.isDeclaration(outer.kind);
         outer = clang.getCursorSemanticParent(outer))
        name = outer.kind == CXCursor_Namespace ? converter_spelling(converter, outer) : name;
    return name;
}

// Such as a std::vector, which makes an `operator=` an ordinary method.
static bool takes_library_class(CXCursor method)
{
    CXType parameter = clang.getCanonicalType(clang.getArgType(clang.getCursorType(method), 0));
    CXType target = clang.getPointeeType(parameter);
    CXCursor declaration = clang.getTypeDeclaration(target.kind == CXType_Invalid ? parameter : target);
    return cursor_is_users(method) && clang.isDeclaration(declaration.kind) && !cursor_is_users(declaration);
}

enum special_member special_member_of(struct converter *converter, CXCursor method)
{
    if (method.kind == CXCursor_Destructor)
        return SPECIAL_DESTROY;
    if (clang.CXXConstructor_isCopyConstructor(method) || clang.CXXConstructor_isMoveConstructor(method))
        return SPECIAL_COPY;
    if (clang.CXXConstructor_isDefaultConstructor(method))
        return SPECIAL_INITIALIZE;
    bool assigns =
        method.kind == CXCursor_CXXMethod && same_string(converter_spelling(converter, method), "operator=");
    return assigns && !takes_library_class(method) ? SPECIAL_ASSIGN : SPECIAL_NONE;
}

struct record_reading {
    struct converter *converter;
    struct type *type;
    string_array wanted;
    bool is_instance;
};

static enum CXVisitorResult read_field(CXCursor field, CXClientData context)
{
    struct record_reading *reading = context;
    struct symbol *symbol = converter_symbol(reading->converter, field);
    array_push(&reading->type->fields, symbol);
    return CXVisit_Continue;
}

// `object` points to an instance, and `Probed` is its type.
static void want_method(struct record_reading *reading, CXCursor method, enum special_member special)
{
    static const char *const uses[SPECIAL_COUNT] = {
        [SPECIAL_INITIALIZE] = "struct Made : Probed { Made() : Probed() {} }; ::new Probed();",
        [SPECIAL_COPY] = "::new Probed(*object); ::new Probed(static_cast<Probed &&>(*object));",
        [SPECIAL_ASSIGN] = "*object = *object; *object = static_cast<Probed &&>(*object);",
        [SPECIAL_DESTROY] = "object->~Probed();",
    };
    const char *name = converter_spelling(reading->converter, method);
    if (special != SPECIAL_NONE)
        array_push(&reading->wanted, uses[special]);
    else if (same_string(name, "operator++"))
        array_push(&reading->wanted, "++*object; (void)(*object != *object);");
    else if (same_string(name, "operator()"))
        array_push(&reading->wanted, "(void)&Probed::operator();");
    else if (same_string(name, "end"))
        array_push(&reading->wanted, "object->end(); static_cast<const Probed *>(object)->end();");
}

// A template's method may override one of a base without saying so.
static bool may_be_virtual(const struct record_reading *reading, CXCursor method)
{
    bool is_marked = !clang.Cursor_isNull(cursor_child_of_kind(method, CXCursor_CXXOverrideAttr)) ||
                     !clang.Cursor_isNull(cursor_child_of_kind(method, CXCursor_CXXFinalAttr));
    return clang.CXXMethod_isVirtual(method) || (reading->is_instance && is_marked);
}

static void read_method(struct record_reading *reading, CXCursor method)
{
    struct converter *converter = reading->converter;
    struct type *type = reading->type;
    const char *name = converter_spelling(converter, method);
    enum special_member special = special_member_of(converter, method);
    type->has_own_allocator |= matches_any(name, "operator?new* operator?delete*");
    if (clang.getCursorAvailability(method) == CXAvailability_NotAvailable ||
        clang.CXXMethod_isDefaulted(method))
        return;
    type->declared[special]++;
    if (!reading->is_instance) {
        converter_function(converter, method);
        return;
    }
    bool is_virtual = special == SPECIAL_NONE && may_be_virtual(reading, method);
    type->declared_virtual += is_virtual;
    want_method(reading, method, special);
    if (special == SPECIAL_NONE && (is_virtual || type->unseen_bases > 0))
        array_push(&reading->wanted, arena_format(&converter->scratch, "(void)&Probed::%s;", name));
}

// A base that depends on the template's arguments is found by its name within the instance.
static void read_base(struct record_reading *reading, CXCursor specifier)
{
    struct converter *converter = reading->converter;
    struct type *base = convert_type(converter, clang.getCursorType(specifier));
    reading->type->has_virtual_base |= clang.isVirtualBase(specifier) || base->has_virtual_base;
    reading->type->unseen_bases += base->has_virtual_base; // the most derived class makes that one
    if (base->kind == TYPE_RECORD) {
        reading->type->unseen_bases += !type_add_base(reading->type, base);
        return;
    }
    CXCursor template = cursor_child_of_kind(specifier, CXCursor_TemplateRef);
    const char *name = converter_spelling(converter, clang.getCursorReferenced(template));
    array_push(&reading->wanted,
               arena_format(&converter->scratch, "{ struct Probed::%s *base = object; }", name));
    reading->type->unseen_bases++;
}

static bool may_construct_from_nothing(struct converter *converter, CXCursor member, CXCursor definition)
{
    if (member.kind != CXCursor_FunctionTemplate)
        return false;
    const char *name = arena_format(&converter->scratch, "%s %s<*", converter_spelling(converter, definition),
                                    converter_spelling(converter, definition));
    const char *signature =
        clang_take_string(&converter->scratch, clang.getTypeSpelling(clang.getCursorType(member)));
    return matches_any(converter_spelling(converter, member), name) &&
           (strstr(signature, "...") || strstr(signature, "()"));
}

// One that takes `U &` or `U &&` may fit better than the copy that the compiler writes.
static enum special_member special_of_template(struct converter *converter, CXCursor member,
                                               CXCursor definition)
{
    if (member.kind != CXCursor_FunctionTemplate)
        return SPECIAL_NONE;
    const char *name = converter_spelling(converter, member);
    const char *own = converter_spelling(converter, definition);
    const char *parameters = strrchr(
        clang_take_string(&converter->scratch, clang.getTypeSpelling(clang.getCursorType(member))), '(');
    if (!parameters || !strchr(parameters, '&') || strpbrk(parameters, "<,") ||
        find_word(parameters, "const"))
        return SPECIAL_NONE;
    if (same_string(name, "operator="))
        return SPECIAL_ASSIGN;
    return matches_any(name, arena_format(&converter->scratch, "%s %s<*", own, own)) ? SPECIAL_COPY
                                                                                     : SPECIAL_NONE;
}

// A constructor that is deleted or defaulted does not, before C++20.
static bool rules_out_aggregate(CXCursor member)
{
    if (member.kind == CXCursor_FieldDecl)
        return clang.getCXXAccessSpecifier(member) > CX_CXXPublic;
    if (member.kind == CXCursor_FunctionTemplate)
        return clang.getTemplateCursorKind(member) == CXCursor_Constructor &&
               clang.getCursorAvailability(member) != CXAvailability_NotAvailable;
    return member.kind == CXCursor_Constructor && !clang.CXXMethod_isDefaulted(member) &&
           clang.getCursorAvailability(member) != CXAvailability_NotAvailable;
}

static void read_members(struct record_reading *reading, CXCursor definition)
{
    cursor_array members = cursor_children(definition);
    CXCursor template = clang.getSpecializedCursorTemplate(definition);
    bool has_own = false;
    array_each (member, &members)
        has_own = has_own || clang.isDeclaration(member->kind) || member->kind == CXCursor_CXXBaseSpecifier;
    reading->is_instance = !has_own && !clang.Cursor_isNull(template);
    if (reading->is_instance) {
        array_free(&members);
        members = cursor_children(clang.getCursorDefinition(template));
    }
    array_each (member, &members) {
        bool is_template = member->kind == CXCursor_FunctionTemplate;
        reading->type->has_constructor |=
            is_template || (member->kind == CXCursor_Constructor && !clang.CXXMethod_isDefaulted(*member));
        reading->type->is_no_aggregate |= rules_out_aggregate(*member);
        reading->type->has_conversion |= is_template || member->kind == CXCursor_ConversionFunction;
        reading->type->declared[SPECIAL_INITIALIZE] +=
            may_construct_from_nothing(reading->converter, *member, definition);
        enum special_member copying = special_of_template(reading->converter, *member, definition);
        reading->type->declared[copying] += copying != SPECIAL_NONE;
        if (member->kind == CXCursor_CXXBaseSpecifier)
            read_base(reading, *member);
        else if (cursor_is_function(*member))
            read_method(reading, *member);
    }
    array_free(&members);
}

// Whether the library would call a function that the object holds: a comparison, a hash or a deleter.
static bool holds_function(const struct type *type)
{
    size_t first = matches_any(type->name, "std::map<* std::multimap<* std::unordered_map<*") ? 2 : 1;
    for (size_t i = first; i < type->arguments.count; i++) {
        const struct type *argument = type->arguments.items[i];
        if (type->model == CLASS_CONTAINER &&
            (argument->kind != TYPE_RECORD ||
             (argument->is_users && !type_is_trivial(argument, SPECIAL_INITIALIZE))))
            return true;
        if (type_has_model(argument, CLASS_CALLABLE) || type_has_model(argument, CLASS_POINTER))
            return type->model == CLASS_CONTAINER || type->model == CLASS_OWNER;
    }
    return false;
}

// Only a container's first argument is followed to what it is made from.
static bool holds_reference(const struct type *type)
{
    if (type->model != CLASS_INLINE && type->model != CLASS_CONTAINER)
        return false;
    for (size_t i = type->model == CLASS_CONTAINER; i < type->arguments.count; i++) {
        const struct type *argument = type->arguments.items[i];
        if (argument->kind == TYPE_REFERENCE ||
            matches_any(argument->name, "std::reference_wrapper<* std::span<*"))
            return true;
    }
    return false;
}

// What the model of its class does not cover.
static bool has_odd_argument(const struct type *type)
{
    if (holds_function(type) || holds_reference(type))
        return true;
    if (matches_any(type->name, "std::reverse_iterator<* std::move_iterator<* std::*insert_iterator<*"))
        return type->item && (type->item->is_users || type_has_model(type->item, CLASS_UNKNOWN));
    const struct type *last = type->arguments.count > 1 ? *array_last(&type->arguments) : NULL;
    if (matches_any(type->name, "std::queue<* std::stack<* std::priority_queue<*"))
        return last && !type_has_model(type->arguments.items[1], CLASS_CONTAINER);
    if (type->model == CLASS_CONTAINER)
        return last && !matches_any(last->name, "std::allocator<* thrust::device_allocator<*");
    return type->model == CLASS_VALUE && strstr(type->name, "lock") && type_brings_users_code(type);
}

static void read_library_class(struct converter *converter, struct type *type, CXType original)
{
    CXCursor declaration = clang.getTypeDeclaration(original);
    const char *scope = outermost_namespace(converter, declaration);
    const char *name = converter_spelling(converter, declaration);
    type->model =
        library_class_model(scope[0] ? arena_format(&converter->scratch, "%s::%s", scope, name) : name);
    type->item = type->arguments.count > 0 ? type->arguments.items[0] : NULL;
    type->is_on_device = same_string(scope, "thrust") && strstr(type->name, "device_");
    bool is_opaque = clang.Cursor_isNull(clang.getCursorDefinition(declaration));
    if (type->model == CLASS_UNKNOWN && scope[0] == '\0' && (is_opaque || clang.isPODType(original)))
        type->model = CLASS_PLAIN;
    else if (has_odd_argument(type))
        type->model = CLASS_UNKNOWN;
}

// A class may be only declared in the first unit that names it.
static void read_record(struct converter *converter, struct type *type, CXType original)
{
    CXCursor declaration = clang.getTypeDeclaration(original);
    CXCursor definition = clang.getCursorDefinition(declaration);
    if (type->is_complete)
        return;
    type->is_complete = !clang.Cursor_isNull(definition);
    type->bytes = type->is_complete ? GREATER(clang.Type_getSizeOf(original), 0) : 0;
    type->is_users = cursor_is_users(declaration);
    type->is_closure = matches_any(type->name, "(lambda*) *::(lambda*)");
    for (int i = (int)type->arguments.count; i < clang.Type_getNumTemplateArguments(original); i++) {
        struct type *argument =
            convert_type(converter, clang.Type_getTemplateArgumentAsType(original, (unsigned)i));
        array_push(&type->arguments, argument);
    }
    if (!type->is_users)
        read_library_class(converter, type, original);
    if (!type->is_complete || type->is_closure || !type->is_users)
        return;
    struct record_reading reading = {converter, type};
    clang.Type_visitFields(original, read_field, &reading);
    read_members(&reading, definition);
    array_push(&converter->instances, (struct instance_type){type, reading.wanted});
}

static struct type *new_type(struct converter *converter, CXType original)
{
    struct program *program = converter->program;
    struct type *type = arena_allocate(&program->arena, 1, sizeof *type);
    type->kind = kind_of(original);
    type->name = clang_take_string(&program->arena, clang.getTypeSpelling(original));
    if (type->kind == TYPE_NUMBER || type->kind == TYPE_WIDE_NUMBER || type->kind == TYPE_POINTER)
        type->bytes = original.kind == CXType_Void ? 0 : GREATER(clang.Type_getSizeOf(original), 0);
    if (original.kind == CXType_ConstantArray)
        type->array_bytes = GREATER(clang.Type_getSizeOf(original), 0);
    type->is_boolean = original.kind == CXType_Bool;
    type->takes_operators =
        original.kind == CXType_Enum ||
        (type->kind == TYPE_RECORD && !strstr(type->name, "::") && clang.Type_getSizeOf(original) > 0);
    array_push(&program->types, type);
    return type;
}

static uint32_t number_of_record(struct converter *converter, CXType record)
{
    CXCursor declaration = clang.getTypeDeclaration(record);
    uint64_t key = converter_key(converter, declaration);
    if (map_get(&converter->type_numbers, key) == 0) {
        new_type(converter, clang.getCanonicalType(clang.getCursorType(declaration)));
        map_put(&converter->type_numbers, key, (uint32_t)converter->program->types.count);
    }
    return map_get(&converter->type_numbers, key);
}

// Only records are the same across units: nothing compares the others.
struct type *convert_type(struct converter *converter, CXType original)
{
    type_array *types = &converter->program->types;
    original = clang.getCanonicalType(original);
    uint64_t key = hash_pair((uintptr_t)original.data[0], original.kind);
    if (map_get(&converter->known_types, key) != 0)
        return types->items[map_get(&converter->known_types, key) - 1];
    bool is_record = original.kind == CXType_Record;
    if (!is_record)
        new_type(converter, original);
    uint32_t number = is_record ? number_of_record(converter, original) : (uint32_t)types->count;
    struct type *type = types->items[number - 1];
    map_put(&converter->known_types, key, number);
    if (is_record)
        read_record(converter, type, original);
    else if (type->kind == TYPE_ARRAY)
        type->item = convert_type(converter, clang.getArrayElementType(original));
    else if (type->kind == TYPE_POINTER || type->kind == TYPE_REFERENCE)
        type->item = convert_type(converter, clang.getPointeeType(original));
    return type;
}

static unsigned flags_of(const struct type *type, CXType original)
{
    static const char statuses[] = "*cudaError *cudaError_enum *cublasStatus_t *cufftResult_t *curandStatus "
                                   "*cusparseStatus_t *cusolverStatus_t *cudnnStatus_t";
    unsigned flags = clang.isVolatileQualifiedType(original) ? NODE_IS_VOLATILE : 0;
    if (type->kind == TYPE_POINTER || type->kind == TYPE_ARRAY)
        return flags | (type->kind == TYPE_POINTER ? NODE_IS_POINTER : NODE_IS_ARRAY);
    if (original.kind == CXType_Enum && matches_any(type->name, statuses))
        flags |= NODE_IS_STATUS;
    if (original.kind >= CXType_Float && original.kind <= CXType_LongDouble)
        flags |= NODE_IS_FRACTIONAL;
    return flags | (type->kind == TYPE_NUMBER ? NODE_IS_PLAIN_NUMBER : 0);
}

void convert_type_of(struct converter *converter, struct node *node, CXType type)
{
    node->type = convert_type(converter, type);
    node->flags = flags_of(node->type, clang.getCanonicalType(type));
    node->item_bytes =
        node->flags & (NODE_IS_POINTER | NODE_IS_ARRAY) && node->type->item ? node->type->item->bytes : 0;
}
