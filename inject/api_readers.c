#include "inject/api_readers.h"

#include "inject/api_table.h"

void read_call(struct call *call, bool per_thread_stream)
{
    const struct api_function *function = call->function;
    struct spool_event *event = call->event;
    event->stream = argument_at(call, function->stream);
    if (function->operation == OP_ALLOCATE || function->operation == OP_SYMBOL)
        event->object = function->memory;
    else
        event->object = argument_at(call, function->object);
    if (function->operation == OP_EVENT_TIME)
        event->other = argument_at(call, function->other);
    if (function->read)
        function->read(call);
    if (event->stream == 0)
        event->stream = per_thread_stream ? SPOOL_PER_THREAD_STREAM : SPOOL_LEGACY_STREAM;
}

static void add_range(struct call *call, uint64_t address, uint64_t bytes)
{
    if (address != 0)
        call_add_touch(call, (struct spool_touch){.address = address, .bytes = bytes});
}

void read_address(struct call *call)
{
    add_range(call, argument_at(call, call->function->address), argument_at(call, call->function->bytes));
}

static uint64_t result_address(const struct call *call)
{
    const uint64_t *result = (const uint64_t *)argument_at(call, call->function->address);
    return result ? *result : 0;
}

// An array has a handle and no address. One byte at the handle stands for all of it.
void read_allocation(struct call *call)
{
    add_range(call, result_address(call),
              call->function->bytes ? argument_at(call, call->function->bytes) : 1);
}

void read_pitched_allocation(struct call *call)
{
    const cuMemAllocPitch_v2_params *parameters = call->parameters;
    add_range(call, *parameters->dptr, *parameters->pPitch * parameters->Height);
}

void read_imported_allocation(struct call *call)
{
    size_t bytes = 1;
    cuda.cuPointerGetAttribute(&bytes, CU_POINTER_ATTRIBUTE_RANGE_SIZE, result_address(call));
    add_range(call, result_address(call), bytes);
}

void read_external_allocation(struct call *call)
{
    const cuExternalMemoryGetMappedBuffer_params *parameters = call->parameters;
    add_range(call, *parameters->devPtr, parameters->bufferDesc->size);
}

// A pool may hold pinned or managed memory, which the host then uses unwatched, as another process would.
void read_pooled_allocation(struct call *call)
{
    CUmemorytype type = CU_MEMORYTYPE_DEVICE;
    unsigned is_managed = 0;
    read_allocation(call);
    if (call->touch_count == 0)
        return;
    cuda.cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, result_address(call));
    cuda.cuPointerGetAttribute(&is_managed, CU_POINTER_ATTRIBUTE_IS_MANAGED, result_address(call));
    if (type == CU_MEMORYTYPE_HOST || is_managed)
        call->event->touches[0].flags |= TOUCH_UNCERTAIN;
}

// Mapped memory that the host may use is as good as shared. A right may also be taken from a running kernel.
void read_access_rights(struct call *call)
{
    const cuMemSetAccess_params *parameters = call->parameters;
    bool is_for_host = false;
    bool restricts = false;
    for (size_t i = 0; parameters->desc && i < parameters->count; i++) {
        is_for_host |= parameters->desc[i].location.type != CU_MEM_LOCATION_TYPE_DEVICE;
        restricts |= parameters->desc[i].flags != CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
    }
    if (is_for_host)
        call->event->operation = OP_SHARE;
    else if (restricts)
        call->event->operation = OP_RELEASE;
}

// The runtime asks for the address and for the size in separate calls.
static void add_symbol(struct call *call, CUresult (*look_up)(CUdeviceptr *, size_t *, void *, const char *))
{
    const cuModuleGetGlobal_v2_params *parameters = call->parameters; // a library's are laid out alike
    enum memory_kind kind;
    CUdeviceptr address = 0;
    size_t bytes = 0;
    call->variable = parameters->name;
    bool is_new = parameters->dptr && !call->find_memory(*parameters->dptr, &kind);
    if (is_new && look_up(&address, &bytes, parameters->hmod, parameters->name) == CUDA_SUCCESS)
        add_range(call, address, bytes);
}

static CUresult look_up_in_module(CUdeviceptr *address, size_t *bytes, void *module, const char *name)
{
    return cuda.cuModuleGetGlobal_v2(address, bytes, module, name);
}

static CUresult look_up_in_library(CUdeviceptr *address, size_t *bytes, void *library, const char *name)
{
    return cuda.cuLibraryGetGlobal(address, bytes, library, name);
}

void read_module_symbol(struct call *call)
{
    add_symbol(call, look_up_in_module);
}

void read_library_symbol(struct call *call)
{
    add_symbol(call, look_up_in_library);
}

void read_resource(struct call *call)
{
    const cuSurfObjectCreate_params *parameters = call->parameters; // a texture's begin alike
    const CUDA_RESOURCE_DESC *resource = parameters->pResDesc;
    if (resource && resource->resType == CU_RESOURCE_TYPE_LINEAR)
        add_range(call, resource->res.linear.devPtr, 0);
    else if (resource && resource->resType == CU_RESOURCE_TYPE_PITCH2D)
        add_range(call, resource->res.pitch2D.devPtr, 0);
}

// Host memory that has another address on the device reaches kernels by a pointer that we would not know.
void read_alias(struct call *call)
{
    const cuMemHostGetDevicePointer_v2_params *parameters = call->parameters;
    if (*parameters->pdptr != (uintptr_t)parameters->p)
        add_range(call, (uintptr_t)parameters->p, 0);
}

void read_new_stream(struct call *call)
{
    const cuStreamCreate_params *parameters = call->parameters; // with a priority they begin alike
    call->event->stream = (uintptr_t)*parameters->phStream;
    if (parameters->Flags & CU_STREAM_NON_BLOCKING)
        call->event->flags |= EVENT_NON_BLOCKING;
}

void read_new_event(struct call *call)
{
    const cuEventCreate_params *parameters = call->parameters;
    call->event->object = (uintptr_t)*parameters->phEvent;
}

void read_context(struct call *call)
{
    CUcontext context = *(const CUcontext *)call->parameters;
    if (context && cuda.cuptiGetContextId)
        cuda.cuptiGetContextId(context, &call->event->context);
}

void read_graph_node(struct call *call)
{
    const struct graph_node *node = (const struct graph_node *)argument_at(call, call->function->address);
    if (!node || node->type != CU_GRAPH_NODE_TYPE_EVENT_RECORD)
        return;
    call->event->operation = OP_EVENT_RECORD;
    call->event->flags |= EVENT_CAPTURED;
    call->event->object = (uintptr_t)node->event;
}

#define GRID_OF(launch)                                                                    \
    ((struct launch_grid){{(launch)->gridDimX, (launch)->gridDimY, (launch)->gridDimZ},    \
                          {(launch)->blockDimX, (launch)->blockDimY, (launch)->blockDimZ}, \
                          (launch)->sharedMemBytes})

void read_launch(struct call *call)
{
    const cuLaunchKernel_params *parameters = call->parameters;
    call->grid = GRID_OF(parameters);
    call->kernel = parameters->f;
    call->arguments = parameters->kernelParams;
    call->extra = parameters->extra;
}

void read_cooperative_launch(struct call *call)
{
    const cuLaunchCooperativeKernel_params *parameters = call->parameters;
    call->grid = GRID_OF(parameters);
    call->kernel = parameters->f;
    call->arguments = parameters->kernelParams;
}

// The values of both kinds of event begin alike.
static void read_launch_attribute(struct spool_event *event, const CUlaunchAttribute *attribute)
{
    unsigned id = attribute->id;
    if (id == CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT)
        event->object = (uintptr_t)attribute->value.programmaticEvent.event;
    else if (id == LAUNCH_COMPLETION_EVENT)
        event->other = (uintptr_t)attribute->value.programmaticEvent.event;
    else if (id == CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION &&
             attribute->value.programmaticStreamSerializationAllowed)
        event->flags |= EVENT_STARTS_EARLY;
}

static CUstream configured_stream(const struct call *call)
{
    const cuLaunchKernelEx_params *parameters = call->parameters;
    return parameters->config ? parameters->config->hStream : NULL;
}

void read_configured_launch(struct call *call)
{
    const cuLaunchKernelEx_params *parameters = call->parameters;
    const CUlaunchConfig *config = parameters->config;
    call->event->stream = (uintptr_t)configured_stream(call);
    if (config)
        call->grid = GRID_OF(config);
    for (unsigned i = 0; config && config->attrs && i < config->numAttrs; i++)
        read_launch_attribute(call->event, &config->attrs[i]);
    call->kernel = parameters->f;
    call->arguments = parameters->kernelParams;
    call->extra = parameters->extra;
}

CUstream read_stream(const struct call *call, bool per_thread_stream)
{
    const struct api_function *function = call->function;
    CUstream stream = (CUstream)argument_at(call, function->stream);
    if (function->read == read_configured_launch)
        stream = configured_stream(call);
    if (stream)
        return stream;
    return per_thread_stream ? CU_STREAM_PER_THREAD : CU_STREAM_LEGACY;
}
