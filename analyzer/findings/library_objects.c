#include "analyzer/findings/library_objects.h"

#include "analyzer/model/calls.h"
#include "analyzer/model/places.h"
#include "support/text.h"

static const struct library_class classes[] = {
    {"cuBLAS handle", "cublasCreate", "cublasDestroy", ""},
    {"cuBLASLt handle", "cublasLtCreate", "cublasLtDestroy", ""},
    {"cuBLASXt handle", "cublasXtCreate cublasXtDeviceSelect", "cublasXtDestroy", ""},
    {"cuSPARSE handle", "cusparseCreate", "cusparseDestroy", ""},
    {"cuSOLVER handle", "cusolver??Create", "cusolver??Destroy", ""},
    {"cuFFT plan", "cufftPlan* cufftMakePlan* cufftXtMakePlan*", "cufftDestroy", "", .has_a_size = true},
    {"cuRAND generator", "curandCreateGenerator", "curandDestroyGenerator", "curandGenerate*"},
    {"cuDNN handle", "cudnnCreate", "cudnnDestroy", ""},
};

// A thread's library call that may still go on.
struct open_call {
    struct library_path path; // its role is ROLE_NONE if there is none
    struct library_stretch events;
    uint32_t chief_event;
};

struct search {
    const struct recording *recording;
    const struct call_paths *paths;
    struct library_objects *objects;
    struct open_call *open_calls;                               // for each thread
    ARRAY(struct library_stretch) destroyed[COUNT_OF(classes)]; // and not yet made again
};

static struct library_path classify(const struct recording *recording, const struct call_path *path)
{
    struct library_path found = {0};
    struct arena arena = {0};
    const char *name = stack_library_call(&arena, recording, path->stack);
    for (const struct library_class *class = classes; name && class < classes + COUNT_OF(classes); class ++) {
        if (matches_any(name, class->destroyers))
            found = (struct library_path){class, ROLE_DESTROYS};
        else if (matches_any(name, class->makers) ||
                 (path->operation == OP_ALLOCATE && matches_any(name, class->late_makers)))
            found = (struct library_path){class, ROLE_MAKES};
    }
    arena_free(&arena);
    return found;
}

static void close_call(struct search *search, struct open_call *call)
{
    if (call->path.role == ROLE_NONE)
        return;
    __typeof__(search->destroyed[0]) *destroyed = &search->destroyed[call->path.class - classes];
    if (call->path.role == ROLE_DESTROYS)
        array_push(destroyed, call->events);
    else if (destroyed->count > 0)
        array_push(
            &search->objects->remade,
            (struct remade_object){call->events, destroyed->items[--destroyed->count], call->chief_event});
    *call = (struct open_call){0};
}

static void add_call(struct search *search, uint32_t index)
{
    const struct event *events = search->recording->events.items;
    struct library_path path = search->objects->paths[call_path_number(search->paths, &events[index])];
    struct open_call *call = &search->open_calls[events[index].thread];
    if (path.class != call->path.class || path.role != call->path.role) {
        close_call(search, call);
        *call = (struct open_call){path, {index, index}, index};
    }
    call->events.last = index;
    if (events[index].operation == OP_ALLOCATE && events[call->chief_event].operation != OP_ALLOCATE)
        call->chief_event = index;
}

static void end_process(struct search *search)
{
    for (size_t i = 0; i < search->recording->threads.count; i++)
        close_call(search, &search->open_calls[i]);
    for (size_t i = 0; i < COUNT_OF(classes); i++)
        array_free(&search->destroyed[i]);
}

void library_objects_find(struct library_objects *objects, const struct recording *recording,
                          const struct call_paths *paths)
{
    bool destroys_any = false;
    *objects = (struct library_objects){allocate(paths->list.count, sizeof *objects->paths)};
    for (size_t i = 0; i < paths->list.count; i++) {
        objects->paths[i] = classify(recording, &paths->list.items[i]);
        destroys_any |= objects->paths[i].role == ROLE_DESTROYS;
    }
    struct search search = {recording, paths, objects,
                            allocate(recording->threads.count, sizeof *search.open_calls)};
    for (uint32_t i = 0; destroys_any && i < recording->events.count; i++) {
        if (event_is_call(&recording->events.items[i]))
            add_call(&search, i);
        if (event_ends_process(recording, i))
            end_process(&search);
    }
    free(search.open_calls);
}

void library_objects_free(struct library_objects *objects)
{
    free(objects->paths);
    array_free(&objects->remade);
}
