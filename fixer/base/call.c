#include "fixer/base/call.h"

THREAD_LOCAL bool is_inside_fixer;

typedef CUresult word_function(uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t,
                               uintptr_t, uintptr_t, uintptr_t, uintptr_t);

CUresult call_forward(const struct driver_call *call)
{
    const uintptr_t *words = call->words;
    return ((word_function *)call->function)(words[0], words[1], words[2], words[3], words[4], words[5],
                                             words[6], words[7], words[8], words[9], words[10]);
}

CUstream stream_or_default(const struct driver_call *call, CUstream named)
{
    if (named)
        return named;
    return call->has_per_thread_default ? CU_STREAM_PER_THREAD : CU_STREAM_LEGACY;
}

CUstream stream_of_call(const struct driver_call *call)
{
    return stream_or_default(call,
                             call->stream_word == NO_WORD ? NULL : call_pointer(call, call->stream_word));
}
