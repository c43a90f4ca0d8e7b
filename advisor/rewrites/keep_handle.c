// Keeps the streams, events, library handles and plans that a program makes and destroys again and again.
#include <string.h>

#include "advisor/rewrites/reuse.h"
#include "analyzer/model/calls.h"

// A call that changes a handle, and the one that undoes it.
struct setting {
    const char *name;
    const char *undo;
};

struct handle_kind {
    const char *create; // as it is written
    const char *destroy;
    const char *name;
    const char *type;
    const char *status;
    const char *header;
    const char *setters; // shell patterns for all that may change one
    struct setting settings[5];
    const char *parameters;
    const char *arguments;
};

#define STREAM                                                                      \
    "cudaStreamDestroy", "stream", "cudaStream_t", "cudaError_t", "cuda_runtime.h", \
        "cu*StreamSetAttribute cu*StreamCopyAttributes cu*StreamAttachMem* cu*StreamGetId"
#define EVENT "cudaEventDestroy", "event", "cudaEvent_t", "cudaError_t", "cuda_runtime.h", "cu*Ipc*"
#define PLAN                                                       \
    "cufftDestroy", "fft", NULL, NULL, NULL, "cufftSet* cufftXt*", \
    {                                                              \
        {                                                          \
            "cufftSetStream"                                       \
        }                                                          \
    }

static const struct handle_kind kinds[] = {
    {"cudaStreamCreate", STREAM},
    {"cudaStreamCreateWithFlags", STREAM, {{0}}, ", unsigned flags", ", flags"},
    {"cudaStreamCreateWithPriority", STREAM, {{0}}, ", unsigned flags, int priority", ", flags, priority"},
    {"cudaEventCreate", EVENT},
    {"cudaEventCreateWithFlags", EVENT, {{0}}, ", unsigned flags", ", flags"},
    {"cublasCreate",
     "cublasDestroy",
     "cublas",
     "cublasHandle_t",
     "cublasStatus_t",
     "cublas_v2.h",
     "cublasSet[!VM]* cublasSetMath*",
     {{"cublasSetStream*", "cublasSetStream(handle, 0)"},
      {"cublasSetWorkspace*", "cublasSetStream(handle, 0)"},
      {"cublasSetPointerMode*", "cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_HOST)"},
      {"cublasSetMathMode", "cublasSetMathMode(handle, CUBLAS_DEFAULT_MATH)"},
      {"cublasSetAtomicsMode", "cublasSetAtomicsMode(handle, CUBLAS_ATOMICS_NOT_ALLOWED)"}}},
    {"cusparseCreate",
     "cusparseDestroy",
     "cusparse",
     "cusparseHandle_t",
     "cusparseStatus_t",
     "cusparse.h",
     "cusparseSet[!M]*",
     {{"cusparseSetStream", "cusparseSetStream(handle, 0)"},
      {"cusparseSetPointerMode", "cusparseSetPointerMode(handle, CUSPARSE_POINTER_MODE_HOST)"}}},
    {"cusolverDnCreate",
     "cusolverDnDestroy",
     "cusolver",
     "cusolverDnHandle_t",
     "cusolverStatus_t",
     "cusolverDn.h",
     "cusolverDnSet*",
     {{"cusolverDnSetStream", "cusolverDnSetStream(handle, 0)"}}},
    {"cudnnCreate",
     "cudnnDestroy",
     "cudnn",
     "cudnnHandle_t",
     "cudnnStatus_t",
     "cudnn.h",
     "cudnnSetStream",
     {{"cudnnSetStream", "cudnnSetStream(handle, 0)"}}},
    {"cufftPlan1d", PLAN},
    {"cufftPlan2d", PLAN},
    {"cufftPlan3d", PLAN},
};

static bool is_named(const struct node *call, const char *name)
{
    return call->library && starts_with(call->name, name) &&
           (same_string(call->name, name) || same_string(call->name + strlen(name), "_v2"));
}

static const struct handle_kind *kind_made_by(const struct node *call)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (is_named(call, kinds[i].create))
            return &kinds[i];
    }
    return NULL;
}

static bool makes_handle(const struct node *call)
{
    return kind_made_by(call) != NULL;
}

struct keeping {
    const struct rewrite_context *context;
    const struct handle_kind *kind;
    node_array creations;
    node_array destructions;
    const char *resets; // lines
};

static bool is_of_library(const struct handle_kind *kind)
{
    return !starts_with(kind->create, "cuda");
}

static bool is_plan(const struct handle_kind *kind)
{
    return !kind->type;
}

static const char *find_resets(struct keeping *keeping)
{
    struct arena *arena = keeping->context->arena;
    const struct handle_kind *kind = keeping->kind;
    keeping->resets = "";
    array_each (call, &keeping->context->flow->program->calls) {
        if (!(*call)->library || !matches_any((*call)->name, kind->setters))
            continue;
        const struct setting *known = NULL;
        for (size_t i = 0; i < COUNT_OF(kind->settings) && kind->settings[i].name; i++)
            known = matches_any((*call)->name, kind->settings[i].name) ? &kind->settings[i] : known;
        if (!known)
            return arena_format(arena, "what `%s` does at %s cannot be undone", (*call)->name,
                                node_place(arena, *call));
        if (known->undo && !find_word(keeping->resets, known->undo))
            keeping->resets = arena_format(arena, "%s    %s;\n", keeping->resets, known->undo);
    }
    return NULL;
}

static bool is_made_alike(const struct node *first, const struct node *second)
{
    if (!second || second->kind != NODE_CALL || !same_string(first->name, second->name))
        return false;
    const struct node *other = second->first_child->next;
    for (const struct node *argument = first->first_child->next; argument; argument = argument->next) {
        if (!other || !(argument->flags & other->flags & NODE_IS_CONSTANT) || argument->value != other->value)
            return false;
        other = other->next;
    }
    return !other;
}

// A library's handles are all alike. A plan is known by its number, so all that are destroyed have to be
// seen.
static const char *find_destructions(struct keeping *keeping, const id_set *made)
{
    const struct flow *flow = keeping->context->flow;
    const char *problem = NULL;
    array_each (call, &flow->program->calls) {
        if (!is_named(*call, keeping->kind->destroy) ||
            !(is_plan(keeping->kind) || call_is_given(flow, *call, made)))
            continue;
        id_set destroyed = {0};
        flow_argument_memory(flow, (*call)->first_child, &destroyed);
        array_each (cell, &destroyed) {
            if (!is_of_library(keeping->kind) &&
                !is_made_alike(keeping->creations.items[0], allocation_of(flow, *cell)))
                problem = arena_format(keeping->context->arena,
                                       "the call at %s may also destroy one with other flags",
                                       node_place(keeping->context->arena, *call));
        }
        array_free(&destroyed);
        array_push(&keeping->destructions, *call);
    }
    return keeping->destructions.count == 0 ? "the source does not show where it is destroyed" : problem;
}

static const char *check_program(const struct keeping *keeping)
{
    const struct rewrite_context *context = keeping->context;
    if (program_changes_device(context) || program_captures(context))
        return "nothing is kept in a program that captures graphs, or uses several devices";
    if (!program_find_call(context->flow->program, "cuda[A-Z]*"))
        return "the program may not be linked with the CUDA runtime";
    array_each (call, &keeping->destructions) {
        if (is_plan(keeping->kind) && flow_may_run_in_parallel(context->flow, *call))
            return "plans may be destroyed on several threads";
    }
    if (is_plan(keeping->kind) && flow_may_run_in_parallel(context->flow, keeping->creations.items[0]))
        return "plans may be made on several threads";
    const char *problem = either(check_can_rename(context, &keeping->creations),
                                 check_can_rename(context, &keeping->destructions));
    if (problem)
        return problem;
    // A call that destroys them keeps those too that were made elsewhere.
    return either(
        find_reset_between(context->arena, context->flow, &keeping->creations, &keeping->creations),
        find_reset_between(context->arena, context->flow, &keeping->destructions, &keeping->creations));
}

static const char *find_doubt(const struct keeping *keeping, const id_set *made)
{
    const struct rewrite_context *context = keeping->context;
    const struct flow *flow = context->flow;
    if (program_find_call(flow->program, FREE_MEMORY_QUERIES))
        return "the program asks how much memory is free, and one that is kept holds some";
    if (is_plan(keeping->kind))
        return flow->is_open || flow->all.flags & EFFECT_HIDDEN || find_unseen_work(context->usage)
                   ? "code out of sight may change or destroy a plan"
                   : NULL;
    if (!is_of_library(keeping->kind) && program_find_call(flow->program, "cu*StreamQuery cu*EventQuery"))
        return "the program asks how far the GPU has got, and one that is used again may not be idle";
    if (same_string(keeping->kind->name, "event") && program_find_call(flow->program, "cu*EventElapsedTime*"))
        return "the program asks for an event's time, which a new one does not have";
    return explain_escape(context->arena, flow, made);
}

static void write_calls(const struct keeping *keeping, struct proposal *proposal)
{
    const struct rewrite_context *context = keeping->context;
    struct arena *arena = context->arena;
    const struct handle_kind *kind = keeping->kind;
    struct node *first = keeping->creations.items[0];
    const char *name = arena_format(arena, "kept_%s", kind->name);
    const char *const values[] = {"header",     kind->header,
                                  "create",     kind->create,
                                  "destroy",    kind->destroy,
                                  "status",     kind->status,
                                  "type",       kind->type,
                                  "parameters", either(kind->parameters, ""),
                                  "arguments",  either(kind->arguments, ""),
                                  "resets",     keeping->resets,
                                  NULL};
    struct helper_options options = {
        is_of_library(kind) ? "waits" : NULL,
        .own_name = is_of_library(kind)
                        ? name
                        : unused_name(arena, first->function->source, &context->accepted->edits, name),
        .values = values};
    const char *section = is_plan(kind) ? "kept_fft" : "kept_handle";
    const char *maker =
        is_plan(kind) ? arena_format(arena, "plan_%s", kind->create + strlen("cufftPlan")) : "create";
    array_each (call, &keeping->creations)
        rename_to_part(context, *call, helper_add(arena, &proposal->helpers, *call, section, options), maker,
                       proposal);
    array_each (call, &keeping->destructions) {
        if (!((*call)->flags & NODE_IS_REPLACED))
            rename_to_part(context, *call, helper_add(arena, &proposal->helpers, *call, section, options),
                           "destroy", proposal);
    }
}

static const char *propose(const struct rewrite_context *context, const struct finding *finding,
                           proposal_list *proposals)
{
    struct keeping keeping = {context, .creations = calls_of_path(context, finding->path, makes_handle)};
    const char *problem = NULL;
    id_set made = {0};
    if (keeping.creations.count > 0 && is_first_on_its_line(context, finding)) {
        keeping.kind = kind_made_by(keeping.creations.items[0]);
        array_each (call, &keeping.creations)
            flow_made_memory(context->flow, *call, &made);
        problem = either(find_resets(&keeping), find_destructions(&keeping, &made));
        array_each (call, &keeping.creations) {
            if (!is_of_library(keeping.kind) && !is_made_alike(keeping.creations.items[0], *call))
                problem = either(problem, "its flags may differ from call to call");
        }
        problem = problem ? problem : check_program(&keeping);
    }
    if (keeping.kind && !problem) {
        struct proposal proposal = {
            .action =
                arena_format(context->arena, "keep what %s makes, and use it again", keeping.kind->create),
            .doubt = find_doubt(&keeping, &made),
            .assumption = "only the program's own sources change it, and none asks whether a new one is idle",
            .may_wait_for_more = true,
        };
        write_calls(&keeping, &proposal);
        add_changes_of_line(context, finding, &proposal.changes);
        array_push(proposals, proposal);
    }
    array_free(&made);
    array_free(&keeping.creations);
    array_free(&keeping.destructions);
    return problem;
}

const struct buffer_rewrite keep_handle = {"setup.repeated", propose};
