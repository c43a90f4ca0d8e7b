#include "advisor/prove/device_calls.h"

#include <string.h>

#include "advisor/prove/operands.h"

#define WHOLE_FUNCTIONS "abs labs llabs min max"
#define FRACTIONAL_FUNCTIONS                                                                                \
    "sqrt sqrtf cbrt cbrtf fabs fabsf fmin fminf fmax fmaxf exp expf exp2 exp2f log logf log2 log2f log10 " \
    "log10f pow powf sin sinf cos cosf tan tanf tanh tanhf floor floorf ceil ceilf copysign copysignf"

enum {
    DEEPEST_CALL = 8
};

struct call_walk {
    struct arena *arena;
    bool may_round;
};

static bool is_known_function(struct call_walk *walk, const struct node *call, int depth);

static bool is_plain_step(struct call_walk *walk, const struct node *node, int depth)
{
    walk->may_round |= (node->flags & NODE_IS_FRACTIONAL) != 0;
    if (node->hidden || (node->flags & NODE_IS_FRACTIONAL && !type_is_device_number(node->type)))
        return false;
    if (node->kind == NODE_NAME || node->kind == NODE_DECLARE)
        return (node->symbol->owner && type_is_device_number(node->symbol->type)) ||
               node->flags & NODE_IS_CONSTANT;
    if (node->kind == NODE_CALL)
        return is_known_function(walk, node, depth + 1) && !(node->flags & NODE_RETURNS_REFERENCE);
    return node->kind == NODE_OTHER || node->kind == NODE_BLOCK || node->kind == NODE_IF ||
           node->kind == NODE_RETURN || node->kind == NODE_DECLARATIONS || node->kind == NODE_ASSIGN ||
           node->kind == NODE_CONVERT || node->kind == NODE_BINARY || node->kind == NODE_CHOICE;
}

// The device may be given other code than the host.
static bool may_differ_on_device(const struct sources *sources)
{
    array_each (source, &sources->list) {
        if (strstr(text_string(&(*source)->contents), "__CUDA_ARCH__"))
            return true;
    }
    return false;
}

// Clang lets the device call such a function, and nvcc does not.
static bool is_only_constexpr(struct arena *arena, const struct function *function)
{
    const char *text = node_text(arena, function->body);
    return find_word(text, "constexpr") && !find_word(text, "__device__");
}

// The C++ library's templates for mixed types are the host's alone.
static bool has_one_type(const struct node *call)
{
    each_child (argument, call) {
        bool is_exponent = same_string(call->name, "pow") && argument != call->first_child &&
                           same_string(without_const(argument->type->name), "int") &&
                           same_string(without_const(call->type->name), "double");
        if (!types_are_alike(argument->type, call->type) && !is_exponent)
            return false;
    }
    return true;
}

static bool is_known_function(struct call_walk *walk, const struct node *call, int depth)
{
    const struct function *callee = call->callee;
    if (depth > DEEPEST_CALL || call->flags & (NODE_IS_METHOD_CALL | NODE_IS_INDIRECT | NODE_IS_CONSTRUCTION))
        return false;
    if (!callee)
        return matches_any(call->name, WHOLE_FUNCTIONS " " FRACTIONAL_FUNCTIONS) && has_one_type(call);
    if (!callee->body || !function_is_readable(callee) || !callee->may_be_on_device || callee->is_on_device ||
        may_differ_on_device(callee->source->all) || is_only_constexpr(walk->arena, callee))
        return false;
    each_node (node, callee->body) {
        if (!is_plain_step(walk, node, depth))
            return false;
    }
    return true;
}

bool device_can_make_call(struct arena *arena, const struct node *call, bool *may_round)
{
    struct call_walk walk = {arena};
    bool can = is_known_function(&walk, call, 0);
    *may_round |= walk.may_round;
    return can;
}
