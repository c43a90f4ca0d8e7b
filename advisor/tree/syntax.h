// The user's program as the advisor sees it: a small syntax tree for each function, with templates
// instantiated and calls resolved across files. parser.h builds it, and nothing after that needs libclang.
#pragma once

#include "advisor/tree/library_calls.h"
#include "advisor/tree/sources.h"

enum node_kind {
    NODE_OTHER, // evaluates its children, and has a value made from theirs
    NODE_BLOCK,
    NODE_ONCE, // do … while (0)
    NODE_IF,   // what comes after `body` is its else
    NODE_LOOP,
    NODE_SWITCH,
    NODE_LABEL, // or a case, which has no name
    NODE_TRY,
    NODE_CATCH, // declares the exception, unless it takes any
    NODE_GOTO,
    NODE_BREAK,
    NODE_CONTINUE,
    NODE_RETURN,
    NODE_THROW,
    NODE_DECLARATIONS,
    NODE_DECLARE, // of `symbol`, with its initializer as the child
    NODE_NAME,
    NODE_FUNCTION,    // the address of `callee`
    NODE_LAMBDA,      // its children declare its captures with initializers
    NODE_MEMBER,      // the field `symbol` of the child
    NODE_SOME_MEMBER, // .* and ->*, or a name of a structured binding
    NODE_DEREFERENCE, // of a pointer, perhaps with an index as a second child
    NODE_ADDRESS,
    NODE_ASSIGN,  // to the first child, with or without a second
    NODE_CONVERT, // casts and parentheses
    NODE_BINARY,
    NODE_CHOICE,
    // The children are a method's object, the arguments, and what is called if that is a value. A launch ends
    // with the rest of its configuration, and its stream.
    NODE_CALL,
    NODE_NEW,        // `body` is its initializer, and `condition` the address that it is given; or NULL
    NODE_LIST,       // of initializers
    NODE_INITIALIZE, // in a constructor: the field `symbol`, or else the base of this type
    NODE_DIRECTIVE,  // a line of the preprocessor's
    NODE_OPAQUE,     // is not understood: it may do anything, also with what its children name
};

// What sets a node apart from others of its kind.
enum node_variant {
    VARIANT_NONE,
    VARIANT_REINTERPRETS, // a conversion that takes the operand's bytes for another type
    VARIANT_ADVANCES,     // va_arg, as a dereference that moves its list on
    VARIANT_ANY_MEMORY,   // an opaque node that may stand for any memory
    VARIANT_ANY_LABEL,    // and one that may jump to any label
    VARIANT_LACKS_INIT,   // and a statement whose header has a first part that is not shown
    VARIANT_UNSETTLED,    // the name of a constant whose value an open #if chooses
};

enum node_flag {
    NODE_IS_ARRAY = 1 << 0,
    NODE_IS_POINTER = 1 << 1,
    NODE_IS_PLAIN_NUMBER = 1 << 2, // too narrow to hold an address
    NODE_IS_STATUS = 1 << 3,       // a cudaError_t, or its like in the driver or a library
    NODE_IS_CONSTANT = 1 << 4,     // with `value`
    NODE_IS_FRACTIONAL = 1 << 5,
    NODE_IS_VOLATILE = 1 << 6,
    // Of an argument.
    NODE_BINDS_REFERENCE = 1 << 7,
    NODE_IS_CONST_ARGUMENT = 1 << 8,
    NODE_IS_MOVED = 1 << 9, // it binds an rvalue reference
    // Of a call.
    NODE_RETURNS_REFERENCE = 1 << 10,
    NODE_IS_LAUNCH = 1 << 11,
    NODE_IS_METHOD_CALL = 1 << 12,
    NODE_IS_CONSTRUCTION = 1 << 13,
    NODE_IS_VIRTUAL = 1 << 14,
    NODE_IS_INDIRECT = 1 << 15,
    NODE_IS_THRUST = 1 << 16,
    // The branch of an `if` that a failed CUDA call leads to.
    NODE_HANDLES_FAILURE = 1 << 17,
    NODE_ALWAYS_RUNS = 1 << 18, // a loop whose body runs at least once
    NODE_IS_MACRO = 1 << 19,    // the outermost node of a macro's expansion
    NODE_IN_MACRO = 1 << 20,    // part of a macro's body, with no text of its own
    NODE_ADVANCES_RANGE =
        1 << 21, // the condition of a range-for. Its children are the range and the iterator
    NODE_IS_DEFAULT_CASE = 1 << 22,
    NODE_IS_PARALLEL = 1 << 23,        // an OpenMP directive governs it
    NODE_HAS_PLAIN_ITEMS = 1 << 24,    // a `new` whose items need no constructor
    NODE_IS_BY_FIELD = 1 << 25,        // a list whose children are the first fields of its type
    NODE_BINDS_ALL_CAPTURES = 1 << 29, // a lambda that copies no variable
    NODE_MAY_USE_GPU = 1 << 30,        // an unknown function of one of CUDA's libraries
    // Set by the edits that were accepted so far.
    NODE_IS_REMOVED = 1 << 26,
    NODE_NOW_WAITS = 1 << 27,   // a wait for the device has taken its place
    NODE_IS_REPLACED = 1 << 28, // it now goes through a helper, or has to stay as it is
};

// A variable, a field, or a function's `this`.
struct symbol {
    const char *name;
    uint32_t number;
    struct type *type;
    struct function *owner;       // NULL unless it is local and not static
    struct type *record;          // of a field
    struct node *declaration;     // NULL for a parameter, a field, and a variable that is defined elsewhere
    struct function *initializer; // of a field that has its own
    struct source *declared_in;   // NULL unless it is the user's
    uint32_t declared_at;
    bool is_reference;
    bool is_field;
    bool is_overlaid; // a field that may share its bytes with others
    bool is_bit_field;
    bool is_parameter;
    bool has_computed_default; // its default argument names a variable or calls a function
    bool is_constant;
    bool is_global;   // in no function, namespace or class
    bool is_captured; // by a lambda
    bool is_external; // other files can name it
    bool is_users;
    bool has_cleanup; // an attribute names a function for the end of its life
    bool is_alias;    // an attribute makes it another name of some variable
    bool is_per_thread;
    bool is_on_device;
    bool is_shared;     // among the threads of a block
    bool is_registered; // by an accepted edit
};

// Text that may have been compiled, though the tree does not show it.
struct hidden_code {
    const char *why;
    const char *text;
    bool is_only_on_device; // it matters only as part of a kernel
    bool may_print;
    // What the text names, through any macros, types and templates.
    symbol_array variables;
    function_array functions;
};

struct node {
    enum node_kind kind;
    enum node_variant variant;
    unsigned flags;
    uint32_t number;
    uint32_t start; // bytes of its function's source
    uint32_t end;
    uint32_t text_start; // with NODE_IS_MACRO: what it spanned before it was widened to the invocation
    uint32_t text_end;
    uint32_t argument_count; // with a method's object
    struct function *function;
    struct node *parent;
    struct node *first_child;
    struct node *next;
    struct node *body;
    struct node *condition; // of an `if`, a `switch` or a loop; may be NULL
    struct node *step;      // of a `for`; may be NULL
    struct symbol *symbol;
    struct type *type;
    struct hidden_code *hidden; // of a statement, or of a function's body
    int64_t value;
    int64_t item_bytes; // of what a pointer points to, or 0
    const char *sign;   // of an operator. Empty if the tokens do not show it
    // Of a call, a label or a goto. A call has a callee, or a row of the library, or is indirect.
    const char *name;
    struct function *callee;
    const struct library_call *library;
    struct source *spelled_in; // of a call of CUDA: where its name stands, which may be a macro's body
    uint32_t spelled_at;
    struct type *callee_class; // of a library's method
    function_array hooks;   // the user's functions that it may call besides, as a library or a range-for does
    type_array temporaries; // the classes of the objects that a library makes on the way to those
    // Set by the edits that were accepted so far.
    struct node *wait_after;   // a wait that now comes just after this loop
    struct node *moved_before; // the loop before which this statement now stands
};

typedef ARRAY(struct node *) node_array;

#define NO_ROOM UINT32_MAX

struct function {
    const char *name;
    uint32_t number;
    struct source *source;
    struct node *body; // NULL if no file that was parsed defines it
    symbol_array parameters;
    struct symbol *this_pointer;
    struct type *result;
    struct type *owner; // the class of a method
    enum special_member special;
    const char *parse_error;
    const char *parse_remedy; // what the user can do about that
    const char *header;       // that declares it
    uint32_t room_above;      // where a new function can go in front of it, or NO_ROOM
    bool is_c;
    bool is_included; // it stands in a header
    bool is_global;   // in no namespace or class
    bool is_main;
    bool is_external;
    bool is_users;
    bool is_constructor;
    bool is_defaulted;    // the compiler writes its body
    bool stands_for_kind; // for whichever such special member its class has
    bool is_inherited;    // a constructor that passes its arguments to one of a base
    bool is_virtual;
    bool is_pure;
    bool is_kernel;
    bool is_on_device; // only
    bool may_be_on_device;
    bool is_initializer;        // of a global variable
    bool is_called_by_library;  // by an override, an attribute, or a thread's first use of a variable
    const char *outside_caller; // a file of another program that may call it, or NULL
    // Set by the flow analysis.
    node_array callers;      // that name it
    bool has_hidden_callers; // it is also called through a pointer, as a virtual method, or by the compiler
    bool is_live;
};

struct program {
    struct arena arena;
    struct sources *sources;
    function_array functions;
    symbol_array symbols;
    type_array types;
    node_array nodes; // by number
    node_array calls; // in live functions
    const struct node
        *call_by_pointer;      // the address of a function of CUDA's whose calls a proof has to see, or NULL
    const char *library_macro; // a library's function that a macro of the user's replaces, or NULL
    bool lacks_units;          // a source of the recorded program could not be parsed
    bool has_own_allocator;    // it replaces the global operator new or delete
    // In some file, stream 0 is the thread's own. A header's function may be compiled both ways.
    bool may_have_per_thread_streams;
};

// Whether it parsed, from a file that is as it was recorded. Only then can it be followed, or edited.
static inline bool function_is_readable(const struct function *function)
{
    return !function->parse_error && !(function->source && function->source->problem);
}

#define each_child(child, owner) for (struct node *child = (owner)->first_child; child; child = child->next)

#define each_node(item, root) \
    for (struct node *item = (struct node *)(root); item; item = node_following(item, root))

bool node_array_has(const node_array *nodes, const struct node *node);

// NULL if there is no such child.
struct node *node_child(const struct node *node, int position);
struct node *node_without_conversions(const struct node *node);
// Leaves the conversions from a fraction, and those to a type narrower than an int.
struct node *node_without_widening(const struct node *node);
bool node_contains(const struct node *outer, const struct node *inner);
bool node_handles_failure(const struct node *node);

bool node_is_in_loop(const struct node *node);

// Whether it is a call of setjmp or its like, which may return again.
bool node_takes_long_jumps(const struct node *node);

// Whether a `goto` or a long jump may repeat some of its code.
bool function_jumps_back(const struct function *function);

enum {
    MANY_RUNS = 9
};

// How often it can run: once for each way from main, or MANY_RUNS if a loop is around any of them.
unsigned node_most_runs(const struct node *node);

// Whether an accepted edit took away the statement that it is part of.
bool node_is_removed(const struct node *node);

// By the variable's name. `root` may be NULL.
bool node_assigns(const struct node *root, const struct symbol *variable);

// Of a local variable or a parameter: by its name, anywhere in its function.
bool variable_is_assigned(const struct symbol *variable);

bool node_is_null(const struct node *value);

// Whether both are the same variable or member, casts aside.
bool node_is_same_place(const struct node *first, const struct node *second);

// Whether both stand for one piece of text, as in two instances of a template.
bool node_is_twin(const struct node *first, const struct node *second);

// Whether a new name for one call is one for the other: they are twins, or come from one place in a macro.
bool calls_share_name(const struct node *first, const struct node *second);

// The statement above this one in its block, or NULL.
struct node *node_previous(const struct node *node);

// The node after this one in a walk through `root` that visits parents first, or NULL.
struct node *node_following(const struct node *node, const struct node *root);

uint32_t node_first_line(const struct node *node);
uint32_t node_last_line(const struct node *node);
const char *node_text(struct arena *arena, const struct node *node);

static inline bool node_has_sign(const struct node *node, const char *sign)
{
    return node->sign && same_string(node->sign, sign);
}

// "solver.cu:88"
const char *node_place(struct arena *arena, const struct node *node);

static inline bool node_calls(const struct node *node, enum call_class class)
{
    return node->kind == NODE_CALL && node->library && node->library->class == class;
}

// A fill without a stream. It blocks for pinned and managed memory, and not for the device's.
static inline bool node_is_blocking_fill(const struct node *node)
{
    return node && node_calls(node, CALL_MEMSET) && node->library->stream == 0;
}

static inline bool node_passes_message(const struct node *node)
{
    return node_calls(node, CALL_UNKNOWN) && node->library->effects & EFFECT_MESSAGE;
}

// What a call of the user's function gives for a parameter or for `this`, or NULL.
struct node *node_argument_for(const struct node *call, const struct symbol *parameter);

// The stream argument of a launch or a CUDA call, or NULL if it uses the default stream.
struct node *node_stream(const struct node *call);

// The first call in a live function whose name matches one of these shell patterns, or NULL.
const struct node *program_find_call(const struct program *program, const char *patterns);

// The statement that a node is part of, as it is written: a macro's invocation is one. NULL if there is none.
struct node *statement_of(const struct node *node);

// Whether it ends a `({ … })`, which has its value.
bool statement_gives_value(const struct node *statement);

// A macro that makes several statements, or only the start of one, gives several nodes one text.
bool statement_has_own_text(const struct node *statement);

// Whether text before and after it, in braces if need be, runs just before and after it.
bool statement_can_be_surrounded(const struct node *statement);

// Whether anything is done with an expression's value.
bool node_value_is_used(const struct node *node);

// Rather than an expression.
bool node_is_statement(const struct node *node);

// Whether a `?:` is what `assert` makes. With -DNDEBUG, which the debug info does not show, none of it runs.
bool node_is_assertion(const struct node *choice);

// Whether an expression names memory, so that it could be assigned to.
bool node_is_place(const struct node *node);

void node_append(struct node *parent, struct node *child);

struct function *program_add_function(struct program *program, const char *name);
struct symbol *program_add_symbol(struct program *program, const char *name, struct function *owner);
struct node *program_add_node(struct program *program, enum node_kind kind, struct function *function);
void program_free(struct program *program);
