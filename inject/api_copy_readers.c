// The readers of copies and memsets, which reduce every shape to the span of addresses that it covers.
#include "inject/api_readers.h"
#include "inject/api_table.h"

// One end of a copy.
struct side {
    CUmemorytype type;
    uint64_t address; // of the first byte, or an array's handle
    uint64_t pitch;
    uint64_t slice_rows;
};

struct extent {
    uint64_t row_bytes;
    uint64_t rows;
    uint64_t slices;
};

static bool is_pageable(const struct call *call, const struct side *side)
{
    enum memory_kind kind;
    if (side->type == CU_MEMORYTYPE_ARRAY || side->type == CU_MEMORYTYPE_DEVICE)
        return false;
    if (call->find_memory(side->address, &kind))
        return false;
    CUmemorytype actual = CU_MEMORYTYPE_HOST;
    if (side->type == CU_MEMORYTYPE_UNIFIED)
        cuda.cuPointerGetAttribute(&actual, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, side->address);
    return actual == CU_MEMORYTYPE_HOST;
}

static void add_side(struct call *call, struct side side, struct extent extent, unsigned flags)
{
    uint64_t moved = extent.row_bytes * extent.rows * extent.slices;
    uint64_t last_row = (extent.slices - 1) * side.slice_rows + extent.rows - 1;
    struct spool_touch touch = {side.address, last_row * side.pitch + extent.row_bytes, flags, 0};
    if (side.type == CU_MEMORYTYPE_ARRAY) {
        touch.bytes = 1;
        touch.flags |= TOUCH_SPARSE;
    } else if (moved == 0) {
        touch.bytes = 0;
    } else if (touch.bytes != moved) {
        touch.flags |= TOUCH_SPARSE;
        touch.row_bytes = extent.row_bytes < UINT32_MAX ? (uint32_t)extent.row_bytes : UINT32_MAX;
    }
    if (is_pageable(call, &side))
        touch.flags |= TOUCH_PAGEABLE;
    call_add_touch(call, touch);
}

static void add_copy(struct call *call, struct side destination, struct side source, struct extent extent)
{
    add_side(call, destination, extent, TOUCH_WRITE);
    add_side(call, source, extent, TOUCH_READ);
}

static struct side linear_side(const struct call *call, unsigned char position, unsigned host_trait)
{
    unsigned traits = call->function->traits;
    struct side side = {.type = CU_MEMORYTYPE_DEVICE, .address = argument_at(call, position)};
    if (traits & (host_trait | API_UNIFIED))
        side.type = traits & API_UNIFIED ? CU_MEMORYTYPE_UNIFIED : CU_MEMORYTYPE_HOST;
    return side;
}

static struct extent linear_extent(const struct call *call)
{
    return (struct extent){argument_at(call, call->function->bytes), 1, 1};
}

void read_linear_copy(struct call *call)
{
    struct side destination = linear_side(call, call->function->address, API_TO_HOST);
    struct side source = linear_side(call, call->function->source, API_FROM_HOST);
    add_copy(call, destination, source, linear_extent(call));
}

static struct side maybe_array(const struct call *call, struct side side)
{
    enum memory_kind kind;
    bool is_tracked = call->find_memory(side.address, &kind);
    if (side.type == CU_MEMORYTYPE_DEVICE && (!is_tracked || kind == MEMORY_ARRAY))
        side.type = CU_MEMORYTYPE_ARRAY;
    return side;
}

void read_array_copy(struct call *call)
{
    struct side destination = linear_side(call, call->function->address, API_TO_HOST);
    struct side source = linear_side(call, call->function->source, API_FROM_HOST);
    add_copy(call, maybe_array(call, destination), maybe_array(call, source), linear_extent(call));
}

static struct side offset_side(struct side side, uint64_t x_bytes, uint64_t row, uint64_t slice)
{
    if (side.type != CU_MEMORYTYPE_ARRAY)
        side.address += (slice * side.slice_rows + row) * side.pitch + x_bytes;
    return side;
}

static uint64_t address_by_type(CUmemorytype type, const void *host, CUdeviceptr device, CUarray array)
{
    if (type == CU_MEMORYTYPE_ARRAY)
        return (uintptr_t)array;
    return type == CU_MEMORYTYPE_HOST ? (uintptr_t)host : device;
}

#define SIDE_OF(copy, end, slice_rows)                                                              \
    ((struct side){(copy)->end##MemoryType,                                                         \
                   address_by_type((copy)->end##MemoryType, (copy)->end##Host, (copy)->end##Device, \
                                   (copy)->end##Array),                                             \
                   (copy)->end##Pitch, slice_rows})

void read_copy_2d(struct call *call)
{
    const CUDA_MEMCPY2D *copy = *(const CUDA_MEMCPY2D *const *)call->parameters;
    if (!copy)
        return;
    struct side destination = offset_side(SIDE_OF(copy, dst, 0), copy->dstXInBytes, copy->dstY, 0);
    struct side source = offset_side(SIDE_OF(copy, src, 0), copy->srcXInBytes, copy->srcY, 0);
    add_copy(call, destination, source, (struct extent){copy->WidthInBytes, copy->Height, 1});
}

_Static_assert(offsetof(CUDA_MEMCPY3D_PEER, Depth) == offsetof(CUDA_MEMCPY3D, Depth),
               "one reader serves both");

void read_copy_3d(struct call *call)
{
    const CUDA_MEMCPY3D *copy = *(const CUDA_MEMCPY3D *const *)call->parameters;
    if (!copy)
        return;
    struct side destination =
        offset_side(SIDE_OF(copy, dst, copy->dstHeight), copy->dstXInBytes, copy->dstY, copy->dstZ);
    struct side source =
        offset_side(SIDE_OF(copy, src, copy->srcHeight), copy->srcXInBytes, copy->srcY, copy->srcZ);
    add_copy(call, destination, source, (struct extent){copy->WidthInBytes, copy->Height, copy->Depth});
}

void add_unified_range(struct call *call, uint64_t address, uint64_t bytes, unsigned flags)
{
    struct side side = {.type = CU_MEMORYTYPE_UNIFIED, .address = address};
    add_side(call, side, (struct extent){bytes, 1, 1}, flags);
}

static void note_source_order(struct call *call, int source_access_order)
{
    if (source_access_order != COPY_IN_STREAM_ORDER)
        call->event->flags |= EVENT_STARTS_EARLY;
}

void read_copy_batch(struct call *call)
{
    const struct copy_batch *batch = call->parameters;
    for (size_t i = 0; batch->destinations && batch->sources && batch->sizes && i < batch->count; i++) {
        add_unified_range(call, batch->destinations[i], batch->sizes[i], TOUCH_WRITE);
        add_unified_range(call, batch->sources[i], batch->sizes[i], TOUCH_READ);
    }
    for (size_t i = 0; batch->attributes && i < batch->attribute_count; i++)
        note_source_order(call, batch->attributes[i].source_access_order);
}

void read_attributed_copy(struct call *call)
{
    const struct attributed_copy *copy = call->parameters;
    add_unified_range(call, copy->destination, copy->bytes, TOUCH_WRITE);
    add_unified_range(call, copy->source, copy->bytes, TOUCH_READ);
    if (copy->attributes)
        note_source_order(call, copy->attributes->source_access_order);
}

// A length of 0 stands for that of the copy.
static struct side side_of_operand(const struct copy_operand *operand, struct extent extent)
{
    if (operand->type != OPERAND_IS_POINTER)
        return (struct side){.type = CU_MEMORYTYPE_ARRAY, .address = operand->address};
    return (struct side){CU_MEMORYTYPE_UNIFIED, operand->address,
                         operand->row_length ? operand->row_length : extent.row_bytes,
                         operand->layer_height ? operand->layer_height : extent.rows};
}

// Between an array and a pointer, lengths count the array's elements, whose size is not at hand.
static void add_3d_operations(struct call *call, const struct copy_3d_operation *copies, size_t count)
{
    for (size_t i = 0; copies && i < count; i++) {
        const struct copy_3d_operation *copy = &copies[i];
        struct extent extent = {copy->width, copy->height, copy->depth};
        if (copy->source.type != copy->destination.type) {
            call->event->operation = OP_UNKNOWN;
            call->event->flags |= EVENT_REACHES_ALL;
            call->touch_count = 0;
            return;
        }
        add_copy(call, side_of_operand(&copy->destination, extent), side_of_operand(&copy->source, extent),
                 extent);
        note_source_order(call, copy->source_access_order);
    }
}

void read_copy_3d_batch(struct call *call)
{
    const struct copy_3d_batch *batch = call->parameters;
    add_3d_operations(call, batch->copies, batch->count);
}

void read_attributed_copy_3d(struct call *call)
{
    add_3d_operations(call, *(const struct copy_3d_operation *const *)call->parameters, 1);
}

void read_memset(struct call *call)
{
    struct extent extent = linear_extent(call);
    extent.row_bytes *= call->function->element_bytes;
    add_side(call, linear_side(call, call->function->address, 0), extent, TOUCH_WRITE);
}

void read_memset_2d(struct call *call)
{
    const cuMemsetD2D32_v2_params *fill = call->parameters; // all widths are laid out alike
    struct side side = {CU_MEMORYTYPE_DEVICE, fill->dstDevice, fill->dstPitch, 0};
    add_side(call, side, (struct extent){fill->Width * call->function->element_bytes, fill->Height, 1},
             TOUCH_WRITE);
}
