#include "advisor/plan/examples.h"

#include "analyzer/model/calls.h"
#include "analyzer/model/places.h"
#include "support/text.h"

static const char *example_for_copy(struct arena *arena, const struct recording *recording, const char *kind,
                                    uint32_t index)
{
    const struct event *event = &recording->events.items[index];
    const char *destination = event_argument(arena, recording, index, 0);
    const char *source = event_argument(arena, recording, index, 1);
    const char *bytes = event_argument(arena, recording, index, 2);
    if (!destination || !source || !bytes)
        return NULL;
    bool is_download = copy_direction(recording, event) == DIRECTION_DOWNLOAD;
    const char *host = is_download ? destination : source;
    const char *name = recording->names.items[event->name];
    if (matches_any(kind, "copy.pageable sync.hidden"))
        return arena_format(arena,
                            "cudaHostRegister(%s, %s, cudaHostRegisterDefault); /* once; "
                            "cudaHostUnregister(%s) before it is freed */",
                            host, bytes, host);
    if (same_string(kind, "copy.partial"))
        return arena_format(
            arena, "%s(%s + first, %s + first, count * sizeof *(%s), ...); /* the items that are read */",
            name, destination, source, host);
    if (same_string(kind, "copy.small"))
        return arena_format(arena, "%s(..., pieces * (%s), ...); /* with the pieces of %s side by side */",
                            name, bytes, host);
    bool is_for_reader =
        same_string(kind, "copy.unread") || (same_string(kind, "copy.round_trip") && is_download);
    if (is_for_reader)
        return arena_format(arena, "if (is_read) %s(%s, %s, %s, ...); /* only where %s is read next */", name,
                            destination, source, bytes, destination);
    return arena_format(arena,
                        "if (has_changed) %s(%s, %s, %s, ...); /* set it wherever %s or %s is written */",
                        name, destination, source, bytes, source, destination);
}

static const char *example_for_allocation(struct arena *arena, const struct recording *recording,
                                          uint32_t index)
{
    const char *name = recording->names.items[recording->events.items[index].name];
    const char *pointer = event_argument(arena, recording, index, 0);
    const char *bytes = event_argument(arena, recording, index, 1);
    if (!pointer || !bytes)
        return NULL;
    return arena_format(
        arena, "if (%s > capacity) { %s(%s); %s(&%s, capacity = %s); } /* both outlive the call */", bytes,
        same_string(name, "cudaMalloc") ? "cudaFree" : "cudaFreeHost", pointer, name, pointer, bytes);
}

const char *example_for(struct arena *arena, const struct analysis *analysis, const struct finding *finding)
{
    const char *kind = finding->detector->kind;
    const char *name = analysis->recording->names.items[finding->path->name];
    if (matches_any(name, "cudaMemcpy cudaMemcpyAsync") && matches_any(kind, "copy.* sync.hidden") &&
        !same_string(kind, "copy.strided"))
        return example_for_copy(arena, analysis->recording, kind, finding->path->events[0]);
    if (matches_any(name, "cudaMalloc cudaMallocHost") && same_string(kind, "alloc.repeated"))
        return example_for_allocation(arena, analysis->recording, finding->path->events[0]);
    return NULL;
}
