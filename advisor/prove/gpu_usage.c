#include "advisor/prove/gpu_usage.h"

// Values of cudaMemcpyKind.
enum {
    HOST_TO_DEVICE = 1,
    DEVICE_TO_HOST = 2,
    DEVICE_TO_DEVICE = 3
};

static bool has_direction(const struct node *copy, int64_t wanted)
{
    const struct node *direction = node_child(copy, copy->library->direction - 1);
    return direction && direction->flags & NODE_IS_CONSTANT && direction->value == wanted;
}

bool copy_is_download(const struct node *copy)
{
    return matches_any(copy->name, "*DtoH*") || has_direction(copy, DEVICE_TO_HOST);
}

bool copy_is_upload(const struct node *copy)
{
    return matches_any(copy->name, "*HtoD*") || has_direction(copy, HOST_TO_DEVICE);
}

bool call_gives_gpu_work(const struct node *call)
{
    return call->flags & NODE_IS_LAUNCH || node_calls(call, CALL_COPY) || node_calls(call, CALL_MEMSET) ||
           node_calls(call, CALL_EVENT_RECORD) || node_calls(call, CALL_EVENT_FOLLOW);
}

static bool is_positive(const struct flow *flow, const struct instance *instance, const struct node *number,
                        int depth)
{
    const int longest_chain = 16;
    const struct node *plain = node_without_widening(number);
    if (!number || depth > longest_chain || number->flags & NODE_IS_CONSTANT)
        return number && number->flags & NODE_IS_CONSTANT && number->value > 0;
    if (plain->kind == NODE_BINARY && matches_any(plain->sign, "[*+]"))
        return is_positive(flow, instance, plain->first_child, depth + 1) &&
               is_positive(flow, instance, plain->first_child->next, depth + 1);
    const struct symbol *variable = plain->kind == NODE_NAME ? plain->symbol : NULL;
    if (!variable || plain->flags & NODE_IS_FRACTIONAL || !graphs_track(&flow->graphs, variable) ||
        variable_is_assigned(variable))
        return false;
    if (!variable->is_parameter)
        return variable->declaration &&
               is_positive(flow, instance, variable->declaration->first_child, depth + 1);
    const struct node *call =
        instance->callers.count == 1 ? instruction_at(instance->callers.items[0])->node : NULL;
    return call && call->kind == NODE_CALL && call->callee == variable->owner &&
           is_positive(flow, instance->callers.items[0].instance, node_argument_for(call, variable),
                       depth + 1);
}

// An operator new of the program's may give managed memory, and code out of sight may pin what it can reach.
static bool is_certainly_pageable(const struct flow *flow, uint32_t cell)
{
    const struct cell *root = cell_root(flow->cells, cell);
    bool is_allocated = root->kind == ROOT_NEW || root->kind == ROOT_STORAGE;
    if (is_allocated && (root->is_escaped || flow->program->has_own_allocator))
        return false;
    return cell_is_pageable(flow->cells, cell) && cell != CELL_HANDLE_MEMORY &&
           !(root->symbol && root->symbol->is_on_device);
}

static bool is_all_on_device(const struct flow *flow, struct step step, value_id value, bool is_wanted)
{
    id_set cells = {0};
    bool is_all = true;
    flow_memory(flow, step, value, &cells);
    array_each (cell, &cells)
        is_all = is_all &&
                 (is_wanted ? cell_is_on_device(flow->cells, *cell) : is_certainly_pageable(flow, *cell));
    array_free(&cells);
    return is_all;
}

static bool goes_to_host(const struct flow *flow, struct step copy)
{
    const struct instruction *instruction = instruction_at(copy);
    if (matches_any(instruction->node->name, "*ToSymbol* *DtoD* *Peer*") ||
        has_direction(instruction->node, DEVICE_TO_DEVICE))
        return false;
    return copy_is_download(instruction->node) || (is_all_on_device(flow, copy, instruction->address, true) &&
                                                   is_all_on_device(flow, copy, instruction->written, false));
}

bool copy_waits(const struct flow *flow, struct step copy, bool may_be_empty)
{
    const struct node *call = instruction_at(copy)->node;
    if (instruction_at(copy)->kind != DO_ENQUEUE || !call || !node_calls(call, CALL_COPY) ||
        call->library->is_async || !goes_to_host(flow, copy))
        return false;
    return may_be_empty || is_positive(flow, copy.instance, node_child(call, call->library->size - 1), 0);
}

static void keep_unpageable(const struct flow *flow, id_set *cells)
{
    size_t kept = 0;
    array_each (cell, cells) {
        if (!is_certainly_pageable(flow, *cell))
            cells->items[kept++] = *cell;
    }
    cells->count = kept;
}

// A vector or a matrix of cuBLAS's is followed by its stride or its type. cuFFT takes nothing else.
static bool is_array_for_gpu(const struct node *call, const struct node *argument)
{
    if (!(argument->flags & NODE_IS_POINTER) || argument == call->first_child)
        return false;
    bool has_stride = argument->next && argument->next->type->kind <= TYPE_WIDE_NUMBER;
    bool computes = starts_with(call->name, "cublas") && !matches_any(call->name, "cublas[GS]et*");
    return starts_with(call->name, "cufft") || (computes && has_stride);
}

// Some GPUs can use ordinary memory, so such an array is in use after the call, wherever it lies.
static void add_library_arrays(const struct flow *flow, struct gpu_work *work)
{
    const struct node *call = instruction_at(work->step)->node;
    if (!call || !node_calls(call, CALL_LIBRARY_WORK))
        return;
    each_child (argument, call) {
        id_set cells = {0};
        if (is_array_for_gpu(call, argument))
            flow_memory(flow, work->step, value_of_argument(&flow->graphs, argument), &cells);
        array_each (cell, &cells) {
            const struct symbol *variable = cell_root(flow->cells, *cell)->symbol;
            if (!variable || type_is_aggregate(variable->type))
                id_set_add(argument->flags & NODE_IS_CONST_ARGUMENT ? &work->reads : &work->writes, *cell);
        }
        array_free(&cells);
    }
}

// A blocking copy is done with pageable memory when it returns, and an upload with any source.
static void add_work(struct gpu_usage *usage, const struct flow *flow, struct step step)
{
    const struct instruction *instruction = instruction_at(step);
    const struct node *call = instruction->node;
    bool blocks = call && node_calls(call, CALL_COPY) && !call->library->is_async;
    if (copy_waits(flow, step, true))
        return;
    struct effects own = {0};
    effects_add_step(flow, step, &own);
    struct gpu_work work = {step, handle_of(flow, step, instruction->stream), own.sets[DEVICE_READS],
                            own.sets[DEVICE_WRITES], own.flags};
    if (blocks && copy_is_upload(call))
        work.reads.count = 0;
    if ((blocks || instruction->flags & ENDS_WITH_HOST) && !usage->registers_memory) {
        keep_unpageable(flow, &work.reads);
        keep_unpageable(flow, &work.writes);
        add_library_arrays(flow, &work);
    }
    array_push(&usage->works, work);
}

// Code out of sight can launch the kernels that it was given.
static void add_unseen_work(struct gpu_usage *usage, const struct flow *flow, struct step step)
{
    struct gpu_work work = {step, {.kinds = MAY_BE_ANY_STREAM}, .is_unseen = true};
    work.effects = instruction_at(step)->effects & EFFECT_OUTPUT ? EFFECT_DEVICE_OUTPUT : 0;
    id_set_add(&work.writes, CELL_UNKNOWN);
    array_each (entry, &flow->instances) {
        const struct instance *kernel = *entry;
        if (!kernel->own_entries || !kernel->is_on_device)
            continue;
        id_set_add_all(&work.reads, &kernel->summary.sets[HOST_READS]);
        id_set_add_all(&work.writes, &kernel->summary.sets[HOST_WRITES]);
        work.effects |= (kernel->summary.flags & EFFECT_OUTPUT ? EFFECT_DEVICE_OUTPUT : 0) |
                        (kernel->summary.flags & EFFECT_TRAP);
    }
    array_push(&usage->works, work);
}

static void add_works_of(struct gpu_usage *usage, const struct flow *flow, const struct instance *instance)
{
    if (instance->own_entries & FROM_OUTSIDE)
        add_unseen_work(usage, flow, (struct step){instance, ENTRY_INSTRUCTION});
    for (uint32_t i = 0; i < instance->graph->instructions.count; i++) {
        const struct instruction *instruction = &instance->graph->instructions.items[i];
        if (instruction->kind == DO_ENQUEUE)
            add_work(usage, flow, (struct step){instance, i});
        else if ((instruction->flags & (MAY_USE_GPU | IS_ONLY_ON_DEVICE | IS_DOOMED)) == MAY_USE_GPU)
            add_unseen_work(usage, flow, (struct step){instance, i});
    }
}

const struct gpu_work *find_unseen_work(const struct gpu_usage *usage)
{
    array_each (work, &usage->works) {
        if (work->is_unseen)
            return work;
    }
    return NULL;
}

static uint64_t stream_key(const struct gpu_work *work)
{
    return (uint64_t)work->stream.identity << 32 | work->stream.kinds << 1 | work->is_unseen;
}

bool works_share_stream(const struct gpu_work *first, const struct gpu_work *second)
{
    return stream_key(first) == stream_key(second);
}

static int compare_streams(const void *left, const void *right)
{
    return COMPARE(stream_key(right), stream_key(left));
}

static bool may_be_written_beside_legacy_stream(const struct gpu_usage *usage, const struct flow *flow,
                                                const id_set *cells)
{
    array_each (work, &usage->works) {
        const char *name;
        if (!work->is_unseen && work->stream.kinds & MAY_BE_NON_BLOCKING &&
            cells_overlap(flow->cells, &work->writes, cells, &name))
            return true;
    }
    return false;
}

// In the legacy stream, only the host or a non-blocking stream could end its wait.
static bool may_poll(const struct gpu_usage *usage, const struct flow *flow, const struct gpu_work *work)
{
    if (!(work->effects & EFFECT_POLL))
        return false;
    bool sees_others = work->stream.kinds != MAY_BE_LEGACY;
    array_each (cell, &work->reads)
        sees_others = sees_others || (*cell != CELL_SHARED && !cell_is_on_device(flow->cells, *cell));
    return sees_others || may_be_written_beside_legacy_stream(usage, flow, &work->reads);
}

void gpu_usage_find(struct gpu_usage *usage, const struct flow *flow, const struct recording *recording)
{
    *usage =
        (struct gpu_usage){.registers_memory = program_find_call(flow->program, "cu*HostRegister*") != NULL};
    array_each (instance, &flow->instances) {
        if (!(*instance)->is_on_device)
            add_works_of(usage, flow, *instance);
    }
    array_sort(&usage->works, compare_streams);
    array_each (work, &usage->works) {
        id_set_add_all(&usage->writes, &work->writes);
        usage->stream_kinds |= work->is_unseen ? MAY_BE_NON_BLOCKING : work->stream.kinds;
        usage->polling = !usage->polling && may_poll(usage, flow, work) ? work : usage->polling;
    }
    array_each (stream, &recording->streams)
        usage->stream_kinds |= stream->kind == STREAM_LEGACY         ? 0
                               : stream->kind == STREAM_NON_BLOCKING ? MAY_BE_NON_BLOCKING
                                                                     : MAY_BE_BLOCKING;
}

void gpu_usage_free(struct gpu_usage *usage)
{
    array_each (work, &usage->works) {
        array_free(&work->reads);
        array_free(&work->writes);
    }
    array_free(&usage->works);
    array_free(&usage->writes);
}
