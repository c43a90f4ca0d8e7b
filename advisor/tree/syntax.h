// The user's program as the advisor sees it: a small syntax tree for each function, with templates
// instantiated and calls resolved across files. parser.h builds it, and nothing after that needs libclang.
#pragma once

#include "advisor/tree/library_calls.h"
#include "advisor/tree/sources.h"

enum node_kind {
    NODE_OTHER, // evaluates its children, and has a value made from theirs
    NODE_BLOCK,
    NODE_ONCE, // do … while (0)
    NODE_IF,   // what comes before `body` is its condition, and what comes after is its else
    NODE_LOOP, // all but `body` is its header
    NODE_SWITCH,
    NODE_LABEL, // or a case
    NODE_TRY,
    NODE_GOTO,
    NODE_BREAK,
    NODE_CONTINUE,
    NODE_RETURN,
    NODE_THROW,
    NODE_DECLARATIONS,
    NODE_DECLARE, // of `symbol`, with its initializer as the child
    NODE_NAME,
    NODE_MEMBER,      // the field `symbol` of the child
    NODE_DEREFERENCE, // of a pointer, perhaps with an index as a second child
    NODE_ADDRESS,
    NODE_ASSIGN,  // to the first child, with or without a second
    NODE_CONVERT, // casts and parentheses
    NODE_BINARY,  // its second child may not be evaluated
    NODE_CHOICE,
    NODE_CALL, // the children are its arguments, after the object for a method; for a launch, before the
               // stream
    NODE_NEW,
    NODE_OPAQUE, // does what the tree does not show: assembly, a destructor, a directive of the preprocessor
};

enum node_flag {
    NODE_IS_ARRAY = 1 << 0,
    NODE_IS_POINTER = 1 << 1,
    NODE_IS_PLAIN_NUMBER = 1 << 2, // too narrow to hold an address
    NODE_IS_STATUS = 1 << 3,       // a cudaError_t or a CUresult
    NODE_IS_CONSTANT = 1 << 4,     // with `value`
    NODE_BINDS_REFERENCE = 1 << 5, // an argument that is passed by reference
    NODE_IS_CONST_ARGUMENT = 1 << 6,
    NODE_RETURNS_REFERENCE = 1 << 7,
    NODE_IS_LAUNCH = 1 << 8,
    NODE_IS_METHOD_CALL = 1 << 9,
    NODE_IS_ERROR_PATH = 1 << 10, // the branch of an `if` that handles a failed CUDA call
    NODE_ALWAYS_RUNS = 1 << 11,   // a loop whose body runs at least once
    NODE_IS_MACRO = 1 << 12,      // the outermost node of a macro's expansion
    NODE_IN_MACRO = 1 << 13,      // part of a macro's body, with no text of its own
    NODE_IS_DIRECTIVE = 1 << 14,
    NODE_IS_SCOPE_EXIT = 1 << 15,
    NODE_IS_THRUST = 1 << 16,       // a call into Thrust
    NODE_HAS_PLAIN_ITEMS = 1 << 17, // a `new` whose items need no constructor
    NODE_IS_FRACTIONAL = 1 << 21,
    // Set by the edits that were accepted so far.
    NODE_IS_REMOVED = 1 << 18,
    NODE_NOW_WAITS = 1 << 19,   // a wait for the device has taken its place
    NODE_IS_REPLACED = 1 << 20, // it now goes through a helper, or has to stay as it is
};

// A variable, a field, or a function's `this` or result.
struct symbol {
    const char *name;
    uint32_t number;
    struct function *owner;   // NULL unless it is local and not static
    struct node *declaration; // of a local variable
    bool is_reference;
    bool is_field;
    bool is_parameter;
    bool is_constant;
    bool is_global;       // in no function, namespace or class
    bool is_global_array; // of a known size
    bool is_captured;     // by a lambda
    bool is_external;     // other files can name it
};

struct node {
    enum node_kind kind;
    unsigned flags;
    uint32_t number;
    uint32_t start; // bytes of its function's source
    uint32_t end;
    uint32_t text_start; // with NODE_IS_MACRO: what it spanned before it was widened to the invocation
    uint32_t text_end;
    struct function *function;
    struct node *parent;
    struct node *first_child;
    struct node *next;
    struct node *body;
    struct symbol *symbol;
    int64_t value;
    int64_t item_bytes; // of what a pointer points to, or 0
    const char *type;   // of a declaration, or of an argument of Thrust
    // Of a call, a label or a goto. Without a callee that has a body, `library` says what a call does.
    const char *name;
    struct function *callee;
    const struct library_call *library;
    // Set by the edits that were accepted so far.
    struct node *wait_after;   // a wait that now comes just after this loop
    struct node *moved_before; // the loop before which these declarations now stand
};

typedef ARRAY(struct node *) node_array;

#define NO_ROOM UINT32_MAX

struct function {
    const char *name;
    uint32_t number;
    struct source *source;
    struct node *body; // NULL if no file that was parsed defines it
    ARRAY(struct symbol *) parameters;
    struct symbol *this_pointer;
    struct symbol *result;
    node_array callers;
    const char *parse_error;
    uint32_t room_above; // where a new function can go in front of it, or NO_ROOM
    bool is_c;
    bool is_included; // it stands in a header
    bool is_global;   // in no namespace or class
    bool is_main;
    bool is_external;
    bool is_constructor;
    bool is_destructor;
    bool is_lambda;
    bool has_hidden_callers; // its address is taken, it is virtual, or a library calls it
    bool is_live;
};

struct program {
    struct arena arena;
    struct sources *sources;
    ARRAY(struct function *) functions;
    ARRAY(struct symbol *) symbols;
    node_array calls;            // in live functions
    node_array nodes;            // by number
    bool has_per_thread_streams; // the build makes stream 0 each thread's own
    bool is_whole;               // main, and every function of the user's that it can reach, was parsed
};

// Whether it parsed, from a file that is as it was recorded. Only then can it be followed, or edited.
static inline bool function_is_readable(const struct function *function)
{
    return !function->parse_error && !function->source->problem;
}

#define each_child(child, owner) for (struct node *child = (owner)->first_child; child; child = child->next)

#define each_node(item, root) \
    for (struct node *item = (struct node *)(root); item; item = node_following(item, root))

bool node_array_has(const node_array *nodes, const struct node *node);

// NULL if there is no such child.
struct node *node_child(const struct node *node, int position);
struct node *node_without_conversions(const struct node *node);
bool node_contains(const struct node *outer, const struct node *inner);
bool node_is_on_error_path(const struct node *node);

bool node_is_in_loop(const struct node *node);

enum {
    MANY_RUNS = 9
};

// How often it can run: once for each way from main, or MANY_RUNS if a loop is around any of them.
unsigned node_most_runs(const struct node *node);

// Whether an accepted edit took away the statement that it is part of.
bool node_is_removed(const struct node *node);

bool node_is_null(const struct node *value);

// Whether both are the same variable or member, casts aside.
bool node_is_same_place(const struct node *first, const struct node *second);

// Whether both stand for one piece of text, as in two instances of a template.
bool node_is_twin(const struct node *first, const struct node *second);

// The statement above this one in its block, or NULL.
struct node *node_previous(const struct node *node);

// The node after this one in a walk through `root` that visits parents first, or NULL.
struct node *node_following(const struct node *node, const struct node *root);

uint32_t node_first_line(const struct node *node);
uint32_t node_last_line(const struct node *node);
const char *node_text(struct arena *arena, const struct node *node);

// The operator between a node's first two children. Empty if a macro's body holds it.
const char *node_operator(struct arena *arena, const struct node *binary);

// "solver.cu:88"
const char *node_place(struct arena *arena, const struct node *node);

static inline bool node_calls(const struct node *node, enum call_class class)
{
    return node->kind == NODE_CALL && node->library && node->library->class == class;
}

// What a call of the user's function gives for a parameter or for `this`, or NULL.
struct node *node_argument_for(const struct node *call, const struct symbol *parameter);

// The stream argument of a launch or a CUDA call, or NULL if it uses the default stream.
struct node *node_stream(const struct node *call);

// The first call in a live function whose name matches one of these shell patterns, or NULL.
const struct node *program_find_call(const struct program *program, const char *patterns);

struct node *program_add_node(struct program *program, enum node_kind kind, struct function *function);
void program_free(struct program *program);
