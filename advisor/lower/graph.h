// A function as a flow graph of a few kinds of instruction. All that C++ leaves unsaid is explicit here:
// constructors, destructors, the paths of exceptions, and a virtual call as its overriders. Beside the graph
// stand constraints that say where its pointers come from.
#pragma once

#include "advisor/tree/syntax.h"

// Something that may point somewhere, numbered within a graph. 0 points nowhere.
typedef uint32_t value_id;

enum instruction_kind {
    DO_NOTHING,
    DO_ENTER, // a statement begins
    DO_LEAVE, // and reaches its end
    DO_READ,
    DO_WRITE,
    DO_END, // of a variable's or a temporary's life
    DO_CALL,
    DO_ENQUEUE, // with a call if the work is the user's code
    DO_WAIT,
    DO_ALLOCATE,
    DO_FREE,
    DO_EFFECT, // just what `effects` says: a clock, output and the like
    DO_STATUS, // the call of CUDA or a library just before gives its status, which the program uses
    DO_UNKNOWN,
    DO_BRANCH, // to `next` if the operand is true, or else to `other`; without an operand, to either
    DO_EXIT,
    DO_RETURN,
    DO_UNWIND,
};

enum instruction_flag {
    IS_REPEATED = 1 << 0,       // it may run more than once in one call of its function
    IS_LOOP_HEAD = 1 << 1,      // of a loop that may never end
    IS_FAILURE = 1 << 2,        // an exit with a status other than 0
    IS_DOOMED = 1 << 3,         // all paths from here soon end in a failing exit; set by the flow analysis
    IS_ONLY_ON_DEVICE = 1 << 4, // it counts only as part of a kernel
    IS_ONLY_ON_HOST = 1 << 5,
    IS_THROUGH_POINTER = 1 << 6, // so an address that points nowhere has been lost track of
    ENDS_WITH_HOST = 1 << 7,     // work that is done with pageable memory when its call returns
    MAY_USE_GPU = 1 << 8,        // unknown code that may leave work running
};

#define NO_INSTRUCTION UINT32_MAX

struct instruction {
    enum instruction_kind kind;
    unsigned flags;
    unsigned effects;
    const struct node *node; // NULL in code that the compiler writes
    value_id address;        // that is accessed or freed; what work reads
    value_id written;        // by work
    value_id stream;         // 0 is the default stream
    value_id event;
    uint32_t call; // in `calls`, counted from 1
    // A branch's condition, an exit's status, or what a write gives to `variable`. May be NULL.
    const struct node *operand;
    const void *variable; // a symbol, or the function whose result is set
    uint32_t next;
    uint32_t other; // of a call: where an exception leads
};

// Memory that is there whatever the program does.
enum fixed_cell {
    CELL_UNKNOWN, // all that code out of sight can reach
    CELL_ANY,
    CELL_NOTHING,       // what a null pointer or a literal points to
    CELL_SHARED,        // within a block of GPU threads
    CELL_LIBRARY,       // the C library's own data, and the arguments of main
    CELL_LIBRARY_STATE, // such as errno and the result of gmtime, which any call may change
    CELL_FILES,
    CELL_EXCEPTION,
    CELL_FRACTIONS, // it points to each address that was turned into a floating-point number
    CELL_EXIT_HANDLERS,
    CELL_LEGACY_STREAM,
    CELL_THREAD_STREAM,
    CELL_HANDLE_STREAMS, // those given to libraries whose handles are numbers
    CELL_HANDLE_MEMORY,  // a handle's own on the device. It points to what any library was given to keep
    FIXED_CELL_COUNT
};

enum constraint_kind {
    POINT_TO_VARIABLE,  // `to` points to `symbol`
    POINT_TO_NEW,       // to what `node` allocates
    POINT_TO_TEMPORARY, // to a nameless object of this call of the function
    POINT_TO_FUNCTION,
    POINT_TO_FIXED,
    MOVE_POINTER,   // to = from
    LOAD_POINTER,   // to = *from
    STORE_POINTER,  // *to = from
    COPY_CONTENTS,  // *to = *from, field by field
    SELECT_FIELD,   // to = &from->symbol
    SELECT_ITEM,    // to = from + something
    SELECT_SHIFTED, // the same, by steps that need not be whole structs
    SELECT_WHOLE,   // as SELECT_ITEM, though nothing shows that it is an array
    SELECT_BYTES,   // the same, or SELECT_ROOT if that is a member of fewer than `bytes`
    SELECT_ROOT,    // to = the variable or the allocation that `from` lies in
    SELECT_STORAGE, // to = the storage of the container at `from`
    SELECT_TEXT,    // the same for a string, whose storage holds no address
    SELECT_REACHED, // to = from, and all that pointers lead to from there
    LET_ESCAPE,     // code out of sight gets `from`
    BIND_CALL,      // `to` is the number of a call
};

struct constraint {
    enum constraint_kind kind;
    value_id to;
    value_id from;
    enum memory_class memory;
    union {
        const struct symbol *symbol;
        const struct node *node;
        struct function *function;
        enum fixed_cell cell;
        int64_t bytes;
    };
    bool is_repeated;
};

// A callee takes the one that its parameter's type asks for.
struct argument {
    value_id value;
    value_id address;
};

enum call_place {
    RUNS_HERE,
    RUNS_ON_DEVICE,
    RUNS_IN_STREAM, // a host function
};

struct call {
    uint32_t instruction;
    struct function *callee; // or NULL, to call what `target` points to
    value_id target;
    bool only_if_unknown; // the target is an object, whose methods matter only if it comes from out of sight
    bool names_no_global; // though its code is not shown
    enum call_place place;
    value_id object;
    ARRAY(struct argument) arguments;
    struct argument others; // for parameters beyond those
    value_id result;
    value_id result_address; // for a result that is a record
};

enum {
    ENTRY_INSTRUCTION,
    RETURN_INSTRUCTION,
    UNWIND_INSTRUCTION
};

struct graph {
    struct function *function;
    ARRAY(struct instruction) instructions;
    ARRAY(struct constraint) constraints;
    ARRAY(struct call) calls;
    uint32_t value_count;
    value_id object;
    ARRAY(struct argument) parameters; // one of the two is set
    value_id other_parameters;
    value_id result;
    value_id result_address;
};

// Lowers each function when it is first asked for.
struct graphs {
    struct program *program;
    ARRAY(struct graph *) by_function;
    struct map special_functions;
    struct map lent_symbols;
    struct map argument_values; // by node
    struct function *start;     // makes the globals, and calls main
    struct function *at_exit;   // destroys them, and calls the handlers
    struct function *unknown;   // stands for any function out of sight
    struct function *unshown;   // and for one of the user's that the parse does not name
    type_array thrown_types;    // whose destructors are the user's
    type_array allocated_types; // by `new` or its like, if they have a destructor
    bool has_long_jumps;        // they take the paths of exceptions, and pass every handler
    bool lends_library_state;   // the C library may keep its state in the program's memory
    bool changes_device;        // some call may choose a device other than 0
};

void graphs_init(struct graphs *graphs, struct program *program);
struct graph *graph_of(struct graphs *graphs, struct function *function);
void graphs_free(struct graphs *graphs);

// In the graph of its function: the pointer that an argument is, or else its address.
value_id value_of_argument(const struct graphs *graphs, const struct node *argument);

// Whether a variable changes only where its own function assigns to it by name. That must have been lowered.
bool graphs_track(const struct graphs *graphs, const struct symbol *variable);
