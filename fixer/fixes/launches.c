#include "fixer/fixes/launches.h"

#include "fixer/fixes/graphs.h"
#include "fixer/fixes/work.h"
#include "fixer/reach/host_memory.h"
#include "fixer/reach/kernels.h"
#include "fixer/streams/debts.h"

enum {
    ARGUMENTS_WORD = 9,
    EXTRA_WORD = 10,
};

static void search_packed_arguments(void **extra)
{
    const void *start = NULL;
    const size_t *bytes = NULL;
    for (; extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER || extra[0] == CU_LAUNCH_PARAM_BUFFER_SIZE;
         extra += 2) {
        if (extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER)
            start = extra[1];
        else
            bytes = extra[1];
    }
    if (start && bytes && extra[0] == CU_LAUNCH_PARAM_END)
        host_memory_search(start, *bytes);
    else
        host_memory_let_escape();
}

static void search_arguments(const struct kernel_facts *facts, void **arguments, void **extra)
{
    if (extra)
        search_packed_arguments(extra);
    if (arguments && facts->parameter_count < 0)
        host_memory_let_escape();
    for (int i = 0; arguments && i < facts->parameter_count; i++) {
        if (arguments[i])
            host_memory_search(arguments[i], facts->parameters[i].bytes);
    }
}

// Paying shows what kernels have printed, so it must not come after one that the program has not waited for.
// A kernel that always fails does so in its first run, and the program then hears of it where it expects to.
static unsigned exposure_of(CUfunction function, void **arguments, void **extra)
{
    if (streams_problem())
        return EXPOSES_MEMORY | EXPOSES_OUTPUT;
    struct kernel_facts facts = kernel_facts_of(function);
    if (host_memory_is_hidden())
        search_arguments(&facts, arguments, extra);
    if (facts.may_print || facts.is_new)
        debts_pay();
    return (host_memory_has_escaped() ? EXPOSES_MEMORY : 0) | (facts.may_print ? EXPOSES_OUTPUT : 0) |
           (facts.is_new ? EXPOSES_FAULT : 0);
}

static CUresult launch(const struct driver_call *call, CUfunction function, CUstream handle,
                       unsigned exposure)
{
    CUresult status = forward_as_work_in(handle, call, exposure | EXPOSES_LATER);
    if (exposure & EXPOSES_FAULT && status == CUDA_SUCCESS && !fixes_are_paused())
        kernel_note_run(function);
    return status;
}

static struct plain_launch read_launch(const struct driver_call *call)
{
    struct plain_launch read = {call_pointer(call, 0), stream_of_call(call),
                                .shared_bytes = call_unsigned(call, 7)};
    for (int i = 0; i < 3; i++) {
        read.grid[i] = call_unsigned(call, 1 + i);
        read.block[i] = call_unsigned(call, 4 + i);
    }
    return read;
}

CUresult handle_launch(const struct driver_call *call)
{
    struct plain_launch plain = read_launch(call);
    void **arguments = call_pointer(call, ARGUMENTS_WORD);
    void **extra = call_pointer(call, EXTRA_WORD);
    unsigned exposure = exposure_of(plain.function, arguments, extra);
    bool suits_graph = exposure == EXPOSES_NOTHING && !extra;
    if (suits_graph && graphs_hold_launch(&plain, arguments))
        return CUDA_SUCCESS;
    if (!suits_graph)
        graphs_release_launches();
    CUresult status = launch(call, plain.function, plain.stream, exposure);
    if (suits_graph && status == CUDA_SUCCESS)
        graphs_note_launched(&plain);
    return status;
}

CUresult handle_cooperative_launch(const struct driver_call *call)
{
    return launch(call, call_pointer(call, 0), stream_of_call(call),
                  exposure_of(call_pointer(call, 0), call_pointer(call, ARGUMENTS_WORD), NULL));
}

static bool may_start_early(const CUlaunchConfig *configuration)
{
    for (size_t i = 0; configuration->attrs && i < configuration->numAttrs; i++) {
        const CUlaunchAttribute *attribute = &configuration->attrs[i];
        if (attribute->id == CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION &&
            attribute->value.programmaticStreamSerializationAllowed)
            return true;
    }
    return false;
}

CUresult handle_configured_launch(const struct driver_call *call)
{
    const CUlaunchConfig *configuration = call_pointer(call, 0);
    if (!configuration)
        return call_forward(call);
    if (may_start_early(configuration))
        debts_pay();
    return launch(call, call_pointer(call, 1), stream_or_default(call, configuration->hStream),
                  exposure_of(call_pointer(call, 1), call_pointer(call, 2), call_pointer(call, 3)));
}
