#include "analyzer/order/early_starts.h"

#include "analyzer/model/places.h"
#include "support/path.h"

static bool is_in_nvidias_library(const struct recording *recording, uint32_t stack)
{
    if (stack_depth(recording, stack) == 0)
        return false;
    struct arena arena = {0};
    const struct frame *caller = stack_frame_at(recording, stack, stack_first_shown(recording, stack));
    const char *function = stack_library_call(&arena, recording, stack);
    bool is_inside = matches_any(path_name(recording->names.items[caller->module]), "libcublas* libcudnn*") ||
                     (function && matches_any(function, "cublas* cudnn* cub::* thrust::*"));
    arena_free(&arena);
    return is_inside;
}

bool *early_starts_by_stack(const struct recording *recording)
{
    bool *starts_early = allocate(recording->stacks.count, sizeof *starts_early);
    array_each (event, &recording->events)
        starts_early[event->stack] |= (event->flags & EVENT_STARTS_EARLY) != 0;
    for (uint32_t stack = 0; stack < recording->stacks.count; stack++)
        starts_early[stack] = starts_early[stack] && !is_in_nvidias_library(recording, stack);
    return starts_early;
}
