// The state that the parser's files share while they turn one translation unit's cursors into nodes.
#pragma once

#include "advisor/parse/clang_types.h"
#include "advisor/tree/syntax.h"

struct pending_function {
    struct function *function;
    CXCursor definition;
};

struct converter {
    struct program *program;
    struct map function_numbers; // by clang's name for the declaration, which is the same in every unit
    struct map symbol_numbers;
    bool lambdas_escape;
    // Of the current unit.
    struct arena scratch;
    ARRAY(struct pending_function) pending;
    struct map queued;
    const struct source *unit;
    bool is_c;
    // Of the current function.
    struct function *function;
    CXFile file;
};

// converter.c

// The function that a cursor declares. If this unit defines it, its body will be built.
struct function *converter_function(struct converter *converter, CXCursor declaration);
struct symbol *converter_symbol(struct converter *converter, CXCursor declaration);
struct node *converter_node(struct converter *converter, enum node_kind kind, CXCursor cursor);
void converter_finish_pending(struct converter *converter);

// Appends a call for each field of the constructor's class that has an initializer of its own.
void convert_field_initializers(struct converter *converter, struct node *parent, CXCursor constructor);
void node_append(struct node *parent, struct node *child);

// convert_statements.c
struct node *convert(struct converter *converter, CXCursor cursor);
struct node *convert_declaration(struct converter *converter, CXCursor variable);
void convert_children(struct converter *converter, struct node *parent, CXCursor cursor);

// convert_expressions.c
struct node *convert_expression(struct converter *converter, CXCursor cursor);
struct node *convert_this(struct converter *converter, CXCursor cursor);

// libclang gives a parameter such as `float values[]`, and every value made from it, the type of an array.
void correct_decayed_type(struct node *node);

// convert_calls.c
struct node *convert_call(struct converter *converter, CXCursor cursor);
