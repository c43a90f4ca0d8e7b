// The state that the files of this folder share while they lower one function.
#pragma once

#include "advisor/lower/graph.h"

// The user's code can name any variable, so it need not be given one to change it.
#define EFFECTS_OF_UNSHOWN_CODE (EFFECT_UNKNOWN | EFFECT_HIDDEN)

// What has to happen when a scope is left. An entry for a `try` has only its landing.
struct cleanup {
    const struct node *scope;
    const struct node *declaration; // or the expression of a temporary
    value_id address;
    struct type *type;
    bool may_be_left_out; // the compiler may elide the object, or never have made it
    bool is_unshown;      // the tree does not show the object, nor its type
    uint32_t landing;     // where an exception goes while this is the innermost, once that is needed
};

struct jump_target {
    uint32_t instruction;
    size_t cleanup_count;
};

struct lowering {
    struct graphs *graphs;
    struct graph *graph;
    struct function *function;
    uint32_t last; // the instruction that the next one follows, or NO_INSTRUCTION
    int repetitions;
    ARRAY(struct cleanup) cleanups;
    struct jump_target break_target;
    struct jump_target continue_target;
    uint32_t last_case_test;
    uint32_t last_long_jump_test;
    struct map labels;
    struct map values;   // of variables' addresses and fixed cells
    value_id last_value; // of the latest expression statement
    bool has_let_globals_escape;
};

// An argument of a library's function, once it is evaluated.
struct operand {
    const struct node *node;
    struct type *type;
    value_id value;   // of a number or a pointer
    value_id address; // if it is a record, or is passed by reference
};

typedef ARRAY(struct operand) operand_array;

// emit.c: instructions

// Returns it, to be filled in before the next is emitted.
struct instruction *emit(struct lowering *lowering, enum instruction_kind kind, const struct node *node);
void emit_access(struct lowering *lowering, enum instruction_kind kind, const struct node *node,
                 value_id address);
void emit_effect(struct lowering *lowering, const struct node *node, unsigned effects);
void emit_possible_throw(struct lowering *lowering, const struct node *node);

// A label can be jumped to before it is placed.
uint32_t new_label(struct lowering *lowering);
void place_label(struct lowering *lowering, uint32_t label);
void jump_to(struct lowering *lowering, uint32_t label);

// Goes on where the condition is true, and returns the label for where it is false. It may be NULL.
uint32_t emit_branch(struct lowering *lowering, const struct node *condition);

// What is emitted between the two runs any number of times. Both take and give the same label.
uint32_t begin_repetition(struct lowering *lowering);
void end_repetition(struct lowering *lowering, uint32_t head);

// emit.c: pointers. Each gives 0 for 0.

value_id new_value(struct lowering *lowering);
value_id derive(struct lowering *lowering, enum constraint_kind kind, value_id from);
void constrain(struct lowering *lowering, enum constraint_kind kind, value_id to, value_id from);
value_id either_value(struct lowering *lowering, value_id first, value_id second);
value_id address_of_variable(struct lowering *lowering, const struct symbol *variable);
value_id address_of_field(struct lowering *lowering, value_id object, const struct symbol *field);
value_id address_of_function(struct lowering *lowering, struct function *function);
value_id address_of_fixed(struct lowering *lowering, enum fixed_cell cell);
value_id address_of_new(struct lowering *lowering, const struct node *maker, enum memory_class memory);
value_id address_of_temporary(struct lowering *lowering, const struct node *node);
// Arithmetic on a pointer to such items, or on a number if `item` is NULL.
value_id address_of_neighbour(struct lowering *lowering, value_id pointer, const struct type *item);
value_id address_of_bytes(struct lowering *lowering, value_id start, int64_t bytes);
value_id address_of_items(struct lowering *lowering, value_id object, const struct type *type);

// scopes.c

void push_cleanup(struct lowering *lowering, struct cleanup cleanup);

// Emits the cleanups above the first `count`, on behalf of `cause`. Only the second takes them off.
void run_cleanups(struct lowering *lowering, size_t count, const struct node *cause);
void close_scope(struct lowering *lowering, size_t count, const struct node *cause);
void run_cleanup(struct lowering *lowering, const struct cleanup *cleanup, const struct node *cause);

// Where an exception goes from here.
uint32_t current_landing(struct lowering *lowering);

// An exception may have come when only some parts of an object were made, which are then destroyed.
void emit_unfinished_making(struct lowering *lowering, const struct node *cause, struct type *type,
                            value_id object);

// The first begins a function. The second follows each of its calls of setjmp.
void catch_long_jumps(struct lowering *lowering);
void place_long_jump_target(struct lowering *lowering);

// operand_order.c

// Where each operand begins.
typedef id_array operand_order;

// The first precedes each operand. The second follows the last, and frees the array.
void operand_order_mark(struct lowering *lowering, operand_order *order);
void operand_order_finish(struct lowering *lowering, operand_order *order);

// lower_statements.c

void lower_statement(struct lowering *lowering, const struct node *statement);
void lower_hidden(struct lowering *lowering, const struct node *node);
void lower_jump(struct lowering *lowering, const struct node *jump, struct jump_target target);

// Its handlers also get what the initializers throw.
bool statement_is_constructors_try(const struct node *statement);

// `status` may be NULL.
void lower_exit(struct lowering *lowering, const struct node *cause, const struct node *status,
                bool runs_handlers);

// lower_expressions.c

// For a record or an array, the value is the address.
value_id lower_value(struct lowering *lowering, const struct node *node);

// What is no place gets a temporary.
value_id lower_place(struct lowering *lowering, const struct node *node);

// Initializes an object of this type.
void lower_into(struct lowering *lowering, const struct node *node, value_id address,
                const struct type *type);

// lower_opaque.c
value_id lower_opaque(struct lowering *lowering, const struct node *node);

// unshown_code.c

// For code of the user's that runs here unseen. A call of `graphs->unshown` does it by itself.
void let_globals_escape(struct lowering *lowering);

// The function that a variable's `cleanup` attribute names.
void call_cleanup_function(struct lowering *lowering, const struct node *declaration, value_id address);

// Whether the constructors and conversions that make such an object from a value may name a global variable.
bool making_may_name_globals(const struct type *made, const struct node *value);

// lower_lambdas.c
void lower_lambda(struct lowering *lowering, const struct node *node);

// lower_lists.c
void lower_list(struct lowering *lowering, const struct node *list, value_id address);

// lower_objects.c

// The user's own, or else one that stands for what the compiler writes. Which of the user's copies or moves
// is not told apart, so that one stands for those too.
struct function *special_function(struct graphs *graphs, struct type *type, enum special_member special);

// Runs such a member of a type, or of each item of an array. `other` is what is copied.
void emit_special(struct lowering *lowering, const struct node *cause, struct type *type,
                  enum special_member special, value_id object, value_id other);

// Any of them, any number of times, as a container or an algorithm may.
void emit_any_special(struct lowering *lowering, const struct node *cause, struct type *type, value_id items);

// Destroys and frees an object that may be of a derived type.
void emit_delete(struct lowering *lowering, const struct node *cause, struct type *type, value_id object);

// The parts of the current function that the compiler writes.
void lower_initializers(struct lowering *lowering);
void lower_member_destruction(struct lowering *lowering);
void lower_defaulted(struct lowering *lowering);

// lower_calls.c

// `into` takes a result that is a record. For a reference, the address is returned.
value_id lower_call(struct lowering *lowering, const struct node *node, value_id into);

// Takes the arguments over. Returns the result's value.
value_id emit_call(struct lowering *lowering, const struct node *cause, struct call call);
struct argument argument_of(struct lowering *lowering, const struct operand *operand);

// For a function of the user's that the library passes it on to.
struct argument passed_argument_of(struct lowering *lowering, const struct operand *operand);

// One of the objects in `pool`, or a pointer to it or in it.
struct argument any_argument_from(struct lowering *lowering, value_id pool);

// Calls them any number of times, with any of `pool` for any argument. Returns what they may give.
value_id emit_hooks(struct lowering *lowering, const struct node *cause, const function_array *hooks,
                    value_id pool);

// The constructors among the hooks may make `object` or a part of it, and keep its address.
void emit_constructors(struct lowering *lowering, const struct node *cause, const function_array *hooks,
                       value_id object, value_id pool);
value_id lower_unknown_call(struct lowering *lowering, const struct node *call, const operand_array *operands,
                            value_id into);
void lower_range_step(struct lowering *lowering, const struct node *node);

// A library's call that is being lowered.
struct library_use {
    const struct node *call;
    const struct library_call *row;
    operand_array operands;
    value_id into;
};

// lower_c_library.c

// What the argument at a position of the row leads to: a pointer's target, or a container's items.
value_id operand_targets(struct lowering *lowering, const struct operand *operand);
value_id targets_at(struct lowering *lowering, const struct library_use *use, int position);

// The same for the end of a copy, which may go on beyond the field that it starts in.
value_id bytes_at(struct lowering *lowering, const struct library_use *use, int position);
value_id lower_plain_call(struct lowering *lowering, const struct library_use *use);
void let_methods_escape(struct lowering *lowering, struct type *type, int depth);
bool gives_place(const struct function *hook);
value_id lower_library_call(struct lowering *lowering, struct library_use *use);
value_id lower_c_call(struct lowering *lowering, const struct library_use *use);

// lower_library.c

// A library may turn an argument into a std::function or a deleter, to be called later. This keeps the
// argument's code in `object`, if its type has room for that.
void keep_given_code(struct lowering *lowering, const struct library_use *use, const struct type *type,
                     value_id object);

// lower_cpp_library.c
value_id lower_cpp_call(struct lowering *lowering, const struct library_use *use);

// Gives a result that points to `targets`, or holds what is at `contents`.
value_id library_result(struct lowering *lowering, const struct library_use *use, value_id targets,
                        value_id contents);

// Makes an object from the operands from `first` on, as std::make_unique and emplace_back do.
void emit_construction(struct lowering *lowering, const struct library_use *use, size_t first,
                       struct type *type, value_id object);
value_id pool_of_operands(struct lowering *lowering, const struct library_use *use);

// lower_classes.c
value_id lower_method(struct lowering *lowering, const struct library_use *use);
void lower_library_special(struct lowering *lowering, value_id other);

// lower_cuda.c
value_id lower_cuda_call(struct lowering *lowering, const struct library_use *use);
void emit_library_work(struct lowering *lowering, const struct node *cause, value_id reads, value_id writes,
                       value_id stream);
