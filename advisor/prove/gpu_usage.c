#include "advisor/prove/gpu_usage.h"

#include "support/path.h"
#include "support/text.h"

// Values of cudaMemcpyKind.
enum {
    HOST_TO_DEVICE = 1,
    DEVICE_TO_HOST = 2
};

static bool has_direction(const struct node *copy, int64_t wanted)
{
    const struct node *direction = node_child(copy, copy->library->direction - 1);
    return direction && direction->flags & NODE_IS_CONSTANT && direction->value == wanted;
}

bool copy_is_download(const struct node *copy)
{
    return copy->library->is_download || has_direction(copy, DEVICE_TO_HOST);
}

bool copy_is_upload(const struct node *copy)
{
    return has_direction(copy, HOST_TO_DEVICE) || matches_any(copy->name, "*ToSymbol *HtoD*");
}

bool call_gives_gpu_work(const struct node *call)
{
    return call->flags & NODE_IS_LAUNCH || node_calls(call, CALL_COPY) || node_calls(call, CALL_MEMSET) ||
           node_calls(call, CALL_STREAM_MARK);
}

// It is a local variable or a parameter that is set at most once, by a call outside any loop.
static const struct symbol *steady_variable(struct effect_analysis *effects, const struct node *stream)
{
    const struct symbol *variable = stream && stream->kind == NODE_NAME ? stream->symbol : NULL;
    if (!variable || variable->owner != stream->function || variable->is_reference)
        return NULL;
    uint32_t object = points_to_object_of(variable);
    const struct node *body = stream->function->body;
    int changes = variable->is_parameter;
    for (const struct node *node = body; node; node = node_following(node, body)) {
        struct effects own = {0};
        const char *name;
        if (node->kind == NODE_CALL || node->kind == NODE_ASSIGN ||
            (node->kind == NODE_DECLARE && node->first_child))
            effects_add_own(effects, node, &own);
        if (effects_change(effects, &own, &(id_set){&object, 1, 1}, &name))
            changes += 1 + node_is_in_loop(node);
        effects_free(&own);
    }
    return changes <= 1 ? variable : NULL;
}

const struct symbol *gpu_usage_stream_variable(struct effect_analysis *effects, const struct node *call)
{
    return steady_variable(effects, node_stream(call));
}

static const struct symbol *fixed_variable(struct effect_analysis *effects, const struct node *stream,
                                           int depth)
{
    const int longest_chain = 8;
    const struct symbol *variable = steady_variable(effects, node_without_conversions(stream));
    if (!variable || !variable->is_parameter)
        return variable && variable->declaration && node_most_runs(variable->declaration) == 1 ? variable
                                                                                               : NULL;
    if (variable->owner->has_hidden_callers || depth > longest_chain)
        return NULL;
    const struct symbol *given = NULL;
    array_each (caller, &variable->owner->callers) {
        const struct symbol *by_this_caller =
            fixed_variable(effects, node_argument_for(*caller, variable), depth + 1);
        if (!by_this_caller || (given && given != by_this_caller))
            return NULL;
        given = by_this_caller;
    }
    return given;
}

const struct symbol *gpu_usage_fixed_stream(struct effect_analysis *effects, const struct node *call)
{
    return fixed_variable(effects, node_stream(call), 0);
}

static void note_stream(struct gpu_usage *usage, struct effect_analysis *effects, const struct node *call,
                        bool *has_several)
{
    const struct node *stream = node_stream(call);
    const struct symbol *variable = gpu_usage_fixed_stream(effects, call);
    if (!stream) {
        usage->uses_legacy_stream = true;
        return;
    }
    *has_several |= !variable || (usage->only_stream && usage->only_stream != variable);
    usage->only_stream = variable;
    usage->has_side_streams |= (stream->flags & NODE_IS_CONSTANT) != 0; // cudaStreamPerThread
}

// A blocking copy has finished with the host's end when it returns. The device's end may be managed memory.
static void note_memory(struct gpu_usage *usage, struct effect_analysis *effects, const struct node *call,
                        bool is_opaque)
{
    struct effects own = {0};
    struct gpu_work work = {call, is_opaque ? NULL : gpu_usage_fixed_stream(effects, call)};
    effects_add_own(effects, call, &own);
    if (is_opaque) {
        points_to_close(effects->points_to, &own.sets[HOST_READS]);
        id_set_add_all(&work.writes, &own.sets[HOST_READS]);
    } else if (call->flags & NODE_IS_LAUNCH || call->library->is_async) {
        id_set_add_all(&work.reads, &own.sets[DEVICE_READS]);
        id_set_add_all(&work.writes, &own.sets[DEVICE_WRITES]);
    } else if (!copy_is_download(call)) {
        id_set_add_all(&work.writes, &own.sets[DEVICE_WRITES]);
        if (!copy_is_upload(call))
            id_set_add_all(&work.reads, &own.sets[DEVICE_READS]);
    }
    bool is_launch = call->flags & NODE_IS_LAUNCH;
    bool hides_kernel =
        is_launch ? own.flags & (EFFECT_UNKNOWN | EFFECT_HIDDEN)
                  : is_opaque && call->name &&
                        matches_any(call->name,
                                    "cudaLaunch*Kernel* cuLaunch*Kernel* cudaGraphLaunch cuGraphLaunch");
    if (hides_kernel)
        id_set_add(&work.writes, OBJECT_UNKNOWN);
    usage->prints |= hides_kernel || (is_launch && own.flags & EFFECT_DEVICE_OUTPUT);
    id_set_add_all(&usage->reads, &work.reads);
    id_set_add_all(&usage->writes, &work.writes);
    array_push(&usage->works, work);
    effects_free(&own);
}

static void note_new_stream(struct gpu_usage *usage, const struct node *call)
{
    const struct node *flags = node_child(call, call->library->flags - 1);
    usage->has_side_streams = true;
    usage->has_non_blocking_streams |= flags && !(flags->flags & NODE_IS_CONSTANT && flags->value == 0);
}

void gpu_usage_find(struct gpu_usage *usage, struct effect_analysis *effects,
                    const struct recording *recording)
{
    *usage = (struct gpu_usage){0};
    bool has_several = false;
    bool is_open = !effects->program->is_whole || effects->program->has_per_thread_streams;
    array_each (entry, &effects->program->calls) {
        const struct node *call = *entry;
        bool is_opaque = node_calls(call, CALL_UNKNOWN) || node_calls(call, CALL_BARRIER);
        is_open |= node_calls(call, CALL_UNKNOWN);
        has_several |= is_opaque;
        if (node_calls(call, CALL_STREAM_CREATE))
            note_new_stream(usage, call);
        if (call_gives_gpu_work(call))
            note_stream(usage, effects, call, &has_several);
        if (is_opaque || call_gives_gpu_work(call))
            note_memory(usage, effects, call, is_opaque);
    }
    size_t legacy_streams = 0;
    array_each (stream, &recording->streams)
        legacy_streams += stream->kind == STREAM_LEGACY;
    is_open |= !usage->has_side_streams && legacy_streams < recording->streams.count;
    is_open |= usage->uses_legacy_stream && legacy_streams == 1; // only the blank
    usage->has_side_streams |= is_open;
    usage->has_non_blocking_streams |= is_open;
    usage->only_stream = has_several || is_open ? NULL : usage->only_stream;
}

void gpu_usage_free(struct gpu_usage *usage)
{
    array_each (work, &usage->works) {
        array_free(&work->reads);
        array_free(&work->writes);
    }
    array_free(&usage->works);
    array_free(&usage->reads);
    array_free(&usage->writes);
}

bool gpu_usage_has_one_stream(const struct gpu_usage *usage)
{
    return !usage->has_side_streams || (usage->only_stream && !usage->uses_legacy_stream);
}
