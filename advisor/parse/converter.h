// The state that the parser's files share while they turn cursors into nodes. A cursor of a kind that none of
// them knows becomes NODE_OPAQUE.
#pragma once

#include "advisor/parse/units.h"
#include "advisor/parse/unsettled_values.h"
#include "advisor/tree/syntax.h"

struct pending_function {
    struct function *function;
    CXCursor definition;
};

// An instance of one of the user's class templates. libclang lists no members for it.
struct instance_type {
    struct type *type;
    string_array wanted; // statements that name its members, for probes.h
};

// A name of a structured binding.
struct bound_name {
    CXCursor binding;
    CXCursor whole;       // the nameless variable
    struct symbol *field; // or NULL, if it may be any part of that
};

struct converter {
    struct program *program;
    // By keys that are the same in every unit.
    struct map function_numbers;
    struct map symbol_numbers;
    struct map type_numbers;
    // Of the current parse.
    struct parse *parse;
    struct arena scratch;
    ARRAY(struct pending_function) pending;
    ARRAY(struct instance_type) instances;
    ARRAY(struct bound_name) bound_names;
    bool has_own_tuple; // the user's `get` may make the names of a structured binding
    struct unsettled_values unsettled;
    struct map queued;
    struct map key_holders;
    struct map known_types;
    // Of the current function.
    struct function *function;
    CXFile file;
    int textless_depth; // above 0 within what is written elsewhere, as a default argument is
};

// converter.c

uint64_t converter_key(struct converter *converter, CXCursor declaration);
const char *converter_spelling(struct converter *converter, CXCursor cursor);
bool converter_has_attribute(struct converter *converter, CXCursor declaration, const char *patterns);

// The function that a cursor declares. If this unit defines it, its body will be converted.
struct function *converter_function(struct converter *converter, CXCursor declaration);
struct symbol *converter_symbol(struct converter *converter, CXCursor declaration);
struct node *converter_node(struct converter *converter, enum node_kind kind, CXCursor cursor);

// Null if a field has none.
CXCursor field_initializer(CXCursor field);

// convert_types.c

struct type *convert_type(struct converter *converter, CXType type);

// Sets the node's type, and the flags that follow from it.
void convert_type_of(struct converter *converter, struct node *node, CXType type);

enum special_member special_member_of(struct converter *converter, CXCursor method);

// The outermost namespace around a declaration, or "".
const char *outermost_namespace(struct converter *converter, CXCursor declaration);

// convert_definitions.c
void convert_pending(struct converter *converter);

// convert_statements.c
struct node *convert(struct converter *converter, CXCursor cursor);
struct node *convert_declaration(struct converter *converter, CXCursor variable);
struct node *convert_with_children(struct converter *converter, enum node_kind kind, CXCursor cursor);

// A declaration or a cast works out the variable lengths in its type, beside its value. NULL if it has none.
struct node *convert_with_lengths(struct converter *converter, CXCursor cursor);

// convert_expressions.c
struct node *convert_expression(struct converter *converter, CXCursor cursor);

// Of `this`, if the symbol is NULL.
struct node *convert_name_of(struct converter *converter, struct symbol *symbol, CXCursor cursor);

// libclang gives a parameter such as `float values[]`, and every value made from it, the type of an array.
void correct_decayed_type(struct node *node);

// convert_operators.c
struct node *convert_unary(struct converter *converter, CXCursor cursor);
struct node *convert_binary(struct converter *converter, CXCursor cursor);

// What stands in front of a static member is evaluated all the same, as if before a comma.
struct node *convert_comma(struct converter *converter, CXCursor cursor, CXCursor base,
                           struct node *(*convert_rest)(struct converter *, CXCursor));

// convert_bindings.c: `auto [first, second] = pair`, and a use of one of its names.
struct node *convert_decomposition(struct converter *converter, CXCursor declaration);
struct node *convert_bound_name(struct converter *converter, CXCursor cursor, CXCursor binding);

// convert_calls.c
struct node *convert_call(struct converter *converter, CXCursor cursor);

// hooks.c: finds the user's functions that a library's template names, however deep in its code, and the
// user's objects that it makes.
void find_hooks(struct converter *converter, CXCursor callee, struct node *call);
