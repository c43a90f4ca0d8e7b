#include "advisor/rewrites/library_routines.h"

#include <string.h>

#define ROUTINES_WITH_INDEX "cublasI[sdcz]am[ai][xn]_v2"
#define ROUTINES_WITH_SUM                                                                              \
    "cublas[SD]dot_v2 cublas[CZ]dot[uc]_v2 cublas[SD]nrm2_v2 cublas[SD][cz]nrm2_v2 cublas[SD]asum_v2 " \
    "cublas[SD][cz]asum_v2"
#define BLAS_WITHOUT_RESULT                                                                       \
    "cublas?axpy* cublas?scal* cublas?copy* cublas?swap* cublas?gemv_v2 cublas?ger* cublas?geam " \
    "cublas?dgmm cublas?gemm_v2 cublas?gemmStridedBatched cublasGemmEx cublasGemmStridedBatchedEx"

static const struct {
    const char *names;
    int positions[3];
} scalars[] = {
    {"cublas?copy_v2 cublas?swap_v2 cublas?dgmm", {0}},
    {"cublas?axpy_v2 cublas?scal_v2", {2}},
    {"cublas?ger_v2 cublas?ger[uc]_v2", {3}},
    {"cublas?gemv_v2", {4, 9}},
    {"cublas?geam", {5, 8}},
    {"cublas?gemm_v2", {6, 11}},
    {"cublas?gemmStridedBatched", {6, 13}},
    {"cusparseSpMV", {2, 5}},
    {"cusparseSpMM", {3, 6}},
};

bool routine_can_be_captured(const struct node *call)
{
    return matches_any(call->name, BLAS_WITHOUT_RESULT);
}

const int *routine_scalars(const struct node *call)
{
    for (size_t i = 0; i < COUNT_OF(scalars); i++) {
        if (matches_any(call->name, scalars[i].names))
            return scalars[i].positions;
    }
    return NULL;
}

bool routine_gives_number(const struct node *call)
{
    return node_calls(call, CALL_LIBRARY_WORK) &&
           matches_any(call->name, ROUTINES_WITH_INDEX " " ROUTINES_WITH_SUM);
}

bool routine_gives_sum(const struct node *call)
{
    return matches_any(call->name, ROUTINES_WITH_SUM);
}

const struct node *argument_as_written(const struct node *argument)
{
    const struct node *written = argument;
    while (written->kind == NODE_CONVERT && written->first_child->start == argument->start)
        written = written->first_child;
    return written;
}

bool routine_has_plain_arguments(const struct node *call)
{
    each_child (argument, call) {
        const struct node *written = argument_as_written(argument);
        if (argument->flags & NODE_IS_POINTER && !(written->flags & (NODE_IS_POINTER | NODE_IS_ARRAY)))
            return false;
        if (written->kind == NODE_CALL && starts_with(written->name ? written->name : "", "operator "))
            return false;
    }
    return true;
}

const char *routine_as_written(struct arena *arena, const struct node *call)
{
    if (!ends_with(call->name, "_v2"))
        return call->name;
    const char *name = arena_substring(arena, call->name, strlen(call->name) - strlen("_v2"));
    return find_word(node_text(arena, call), name) ? name : call->name;
}
