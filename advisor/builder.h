// The state that the parser's files share while they turn one translation unit's cursors into nodes.
#pragma once

#include "advisor/clang_types.h"
#include "advisor/syntax.h"

struct pending_function {
    struct function *function;
    CXCursor definition;
};

struct builder {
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

// builder.c

// The function that a cursor declares. If this unit defines it, its body will be built.
struct function *builder_function(struct builder *builder, CXCursor declaration);
struct symbol *builder_symbol(struct builder *builder, CXCursor declaration);
struct node *builder_node(struct builder *builder, enum node_kind kind, CXCursor cursor);
void builder_build_pending(struct builder *builder);

// Appends a call for each field of the constructor's class that has an initializer of its own.
void build_field_initializers(struct builder *builder, struct node *parent, CXCursor constructor);
void node_append(struct node *parent, struct node *child);

// build_statements.c
struct node *build(struct builder *builder, CXCursor cursor);
struct node *build_declaration(struct builder *builder, CXCursor variable);
void build_children(struct builder *builder, struct node *parent, CXCursor cursor);

// build_expressions.c
struct node *build_expression(struct builder *builder, CXCursor cursor);
struct node *build_this(struct builder *builder, CXCursor cursor);

// libclang gives a parameter such as `float values[]`, and every value made from it, the type of an array.
void correct_decayed_type(struct node *node);

// build_calls.c
struct node *build_call(struct builder *builder, CXCursor cursor);
