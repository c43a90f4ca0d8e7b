#include "advisor/rewrites/read_backs.h"

#include "advisor/rewrites/library_routines.h"
#include "analyzer/model/calls.h"
#include "support/path.h"

enum {
    MOST_BYTES = 256, // as in helpers/kept_graphs.txt
    MOST_SOURCES = 16,
};

// A wait prints what kernels have written, and makes a stream say that it is ready. Pinning the page and
// loading the kernel that writes to it may wait for a kernel that polls.
bool program_can_watch_for_bytes(const struct rewrite_context *context)
{
    array_each (work, &context->usage->works) {
        if (work->effects & EFFECT_DEVICE_OUTPUT && !work->is_unseen)
            return false;
    }
    return !context->usage->polling && !program_find_call(context->flow->program, "cu*StreamQuery*");
}

bool is_read_back(const struct rewrite_context *context, const struct node *call)
{
    const struct analysis *analysis = context->analysis;
    if (!node_calls(call, CALL_COPY) && !routine_gives_number(call))
        return false;
    array_each (path, &analysis->paths.list) {
        if (path->operation == OP_COPY && call_made_path(analysis, call, path) &&
            copy_direction(analysis->recording, analysis_event(analysis, path->events[0])) ==
                DIRECTION_DOWNLOAD)
            return true;
    }
    return false;
}

static uint32_t hash_of_source(const struct recording *recording, const struct event *copy)
{
    for (size_t i = 0; i < copy->touch_count; i++) {
        const struct touch *touch = event_touch(recording, copy, i);
        if (!touch_is_on_host(recording, touch))
            return (uint32_t)hash_pair(touch_address(recording, touch), touch->bytes);
    }
    return 0;
}

bool path_downloads_few_bytes(const struct analysis *analysis, const struct call_path *path)
{
    const struct recording *recording = analysis->recording;
    id_set sources = {0};
    bool is_small = path->operation == OP_COPY;
    for (size_t i = 0; is_small && i < path->count; i++) {
        const struct event *copy = analysis_event(analysis, path->events[i]);
        id_set_add(&sources, hash_of_source(recording, copy));
        is_small = copy_direction(recording, copy) == DIRECTION_DOWNLOAD &&
                   event_bytes(recording, copy) <= MOST_BYTES && sources.count <= MOST_SOURCES &&
                   analysis_timing(analysis, path->events[i]).waits;
    }
    array_free(&sources);
    return is_small;
}

// A file that asks which compiler reads it may hide its launches from the host's.
static bool needs_nvcc(const struct program *program, const struct source *source)
{
    if (ends_with(source->path, ".cu"))
        return true;
    if (matches_any(text_string(&source->contents), "*__CUDACC__* *__NVCC__*"))
        return false;
    array_each (call, &program->calls) {
        if ((*call)->flags & NODE_IS_LAUNCH && (*call)->function->source == source)
            return true;
    }
    return false;
}

static bool has_source(const source_array *sources, const struct source *source)
{
    array_each (entry, sources) {
        if (*entry == source)
            return true;
    }
    return false;
}

// Returns false if no other file names it.
static bool add_includers(const struct source *header, source_array *readers)
{
    bool has_includer = false;
    array_each (source, &header->all->list) {
        if (*source == header || !(*source)->is_users ||
            !find_word(text_string(&(*source)->contents), path_name(header->path)))
            continue;
        has_includer = true;
        if (!has_source(readers, *source))
            array_push(readers, *source);
    }
    return has_includer;
}

// The parse of the patched text cannot tell: it takes a .cpp file that includes a .cuh file for CUDA.
static bool only_nvcc_reads(const struct program *program, struct source *source)
{
    source_array readers = {0};
    array_push(&readers, source);
    bool is_only_nvcc = true;
    for (size_t i = 0; i < readers.count && is_only_nvcc; i++) {
        const struct source *reader = readers.items[i];
        if (needs_nvcc(program, reader))
            continue;
        bool is_header = !matches_any(reader->path, "*.[cC] *.cc *.cpp *.cxx *.c++");
        is_only_nvcc = is_header && !reader->outside_user && add_includers(reader, &readers);
    }
    array_free(&readers);
    return is_only_nvcc;
}

// The helper launches a kernel.
bool download_can_be_watched(const struct rewrite_context *context, const struct node *copy)
{
    return only_nvcc_reads(context->flow->program, copy->function->source);
}
