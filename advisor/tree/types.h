// The program's types, as far as they decide what code runs and where pointers can go. Each exists once,
// without its qualifiers, whichever files use it.
#pragma once

#include <stdbool.h>

#include "support/array.h"

enum type_kind {
    TYPE_NUMBER,      // too narrow to hold an address; also void
    TYPE_WIDE_NUMBER, // may hold one, as a CUdeviceptr does
    TYPE_POINTER,
    TYPE_REFERENCE,
    TYPE_MEMBER_POINTER,
    TYPE_ARRAY,
    TYPE_FUNCTION,
    TYPE_RECORD,
    TYPE_UNKNOWN,
};

// What the objects of a class do when they are made, used and destroyed.
enum class_model {
    CLASS_PLAIN,     // its fields, bases and methods tell: the user's classes, and C's structs
    CLASS_VALUE,     // holds nothing of the program's: a duration, a random engine, an exception
    CLASS_INLINE,    // holds its items in itself: std::array, std::pair
    CLASS_POINTER,   // leads to items that it does not own: an iterator, std::span
    CLASS_OWNER,     // a smart pointer
    CLASS_CONTAINER, // keeps its items in storage of its own
    CLASS_CALLABLE,  // std::function
    CLASS_STREAM,
    CLASS_UNKNOWN,
};

// The methods that the compiler calls unasked.
enum special_member {
    SPECIAL_NONE,
    SPECIAL_INITIALIZE,
    SPECIAL_COPY, // or move, into a new object
    SPECIAL_ASSIGN,
    SPECIAL_DESTROY,
    SPECIAL_COUNT
};

typedef ARRAY(struct type *) type_array;
typedef ARRAY(struct symbol *) symbol_array;
typedef ARRAY(struct function *) function_array;

struct type {
    enum type_kind kind;
    const char *name;
    int64_t bytes;       // or 0
    int64_t array_bytes; // of an array of a fixed size, or 0
    struct type
        *item; // what it points or refers to, or its element; of a library's class, its first argument
    bool is_boolean;
    // Of a record.
    enum class_model model;
    symbol_array fields;
    type_array bases;
    type_array derived;
    type_array arguments;   // of its template; of a closure, the copies that need code
    function_array methods; // with the operators outside it that take it
    struct type *relative;  // leads to the one type that stands for all that inheritance connects
    struct function *maker; // in which a lambda is written
    // How many methods it declares of each kind, and how many virtual ones. Those of a template's instance
    // may be missing from `methods`.
    unsigned declared[SPECIAL_COUNT];
    unsigned declared_virtual;
    unsigned unseen_bases;
    bool is_complete;
    bool has_virtual_base;
    bool has_constructor;   // of the user's, or may have
    bool has_conversion;    // the same
    bool is_no_aggregate;   // for certain, so no list sets its fields
    bool has_own_allocator; // an operator new or delete
    bool is_users;
    bool takes_operators; // the user may have written some for it, as for an enum or a float4
    bool is_closure;
    bool is_on_device; // a library's class whose items are in the device's memory
};

static inline bool type_is_aggregate(const struct type *type)
{
    return type && (type->kind == TYPE_RECORD || type->kind == TYPE_ARRAY);
}

static inline bool type_has_model(const struct type *type, enum class_model model)
{
    return type && type->kind == TYPE_RECORD && type->model == model;
}

// Whether an object of the library's leads to items outside itself.
static inline bool type_leads_to_items(const struct type *type)
{
    return type_has_model(type, CLASS_POINTER) || type_has_model(type, CLASS_OWNER) ||
           type_has_model(type, CLASS_CONTAINER);
}

// A std::string, which holds no address.
bool type_is_text(const struct type *type);

// Such as a std::reference_wrapper or a std::span, which points to what it is made from.
bool type_has_view_inside(const struct type *type);

// What is left without arrays and references.
struct type *type_element(const struct type *type);

// Refuses a circle, which a template that derives from another of its own instances can seem to make.
bool type_add_base(struct type *type, struct type *base);

// Whether inheritance connects the two, so that different fields of theirs share no byte.
bool types_are_related(const struct type *first, const struct type *second);

void type_add_once(type_array *types, struct type *type);

// Adds the type and all that derive from it.
void type_add_with_derived(type_array *types, struct type *type);

// Whether all of its methods of this kind are in `methods`.
bool type_shows_all(const struct type *type, enum special_member special);
bool type_shows_virtual_methods(const struct type *type);

// Whether such a member of the type only handles bytes.
bool type_is_trivial(const struct type *type, enum special_member special);

// Whether library code that is given such a value could call the user's.
bool type_brings_users_code(const struct type *type);

void type_free(struct type *type);
