#include "collector/mpi/mpi_buffers.h"

struct elements {
    intptr_t first;
    intptr_t end;
};

static bool is_used_here(const struct mpi_arguments *arguments, const struct mpi_buffer_form *buffer,
                         int rank)
{
    uintptr_t address = buffer->address ? mpi_argument(arguments, buffer->address) : 0;
    bool is_in_place = address == 1 || address == UINTPTR_MAX;
    bool is_root = arguments->form->root && (int)mpi_argument(arguments, arguments->form->root) == rank;
    return buffer->address && !is_in_place &&
           (buffer->ranks == AT_EVERY_RANK || is_root == (buffer->ranks == AT_ROOT));
}

static struct elements displaced_elements(const int *counts, const int *displacements, int rank_count)
{
    struct elements all = {INTPTR_MAX, INTPTR_MIN};
    for (int rank = 0; counts && displacements && rank < rank_count; rank++) {
        struct elements own = {displacements[rank], (intptr_t)displacements[rank] + counts[rank]};
        if (own.end > own.first && own.first < all.first)
            all.first = own.first;
        if (own.end > own.first && own.end > all.end)
            all.end = own.end;
    }
    return all;
}

static struct elements elements_of(const struct mpi_arguments *arguments,
                                   const struct mpi_buffer_form *buffer, int rank_count)
{
    uintptr_t count = mpi_argument(arguments, buffer->count);
    if (buffer->displacements)
        return displaced_elements((const int *)count,
                                  (const int *)mpi_argument(arguments, buffer->displacements), rank_count);
    return (struct elements){0, (intptr_t)(int)count * (buffer->has_count_for_each_rank ? rank_count : 1)};
}

struct spool_touch mpi_buffer_of(const struct mpi_arguments *arguments, const struct mpi_buffer_form *buffer,
                                 struct mpi_group group)
{
    if (!is_used_here(arguments, buffer, group.rank))
        return (struct spool_touch){0};
    struct elements elements = elements_of(arguments, buffer, group.size);
    struct mpi_extent extent;
    if (elements.end <= elements.first ||
        !mpi_extent_of(mpi_argument(arguments, buffer->type), elements.first, elements.end - 1, &extent) ||
        extent.end <= extent.start)
        return (struct spool_touch){0};
    return (struct spool_touch){mpi_argument(arguments, buffer->address) + (uintptr_t)extent.start,
                                (uint64_t)(extent.end - extent.start), buffer->touch_flags};
}
