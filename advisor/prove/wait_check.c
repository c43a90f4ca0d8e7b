#include "advisor/prove/wait_check.h"

#include "advisor/flow/path_walk.h"
#include "advisor/prove/loops.h"
#include "advisor/prove/sites.h"

#define LOST_ERROR "no later call would report an error"

struct wait_walk {
    struct path_walk walk;
    struct effect_analysis *effects;
    const struct gpu_usage *usage;
    const struct wait_question *question;
    const struct symbol *waited_variable; // the stream that the wait names, or NULL if the work may be in any
    ARRAY(const struct gpu_work *) pending;
    id_set reads; // of the pending work
    id_set writes;
};

bool call_is_checked(const struct node *call)
{
    const struct node *user = call->parent;
    while (user->kind == NODE_CONVERT)
        user = user->parent;
    bool is_statement = user->kind == NODE_BLOCK || user->kind == NODE_LABEL ||
                        (user->body && node_contains(user->body, call)) ||
                        (user->kind == NODE_IF && user->body && node_contains(user->body->next, call));
    return !is_statement;
}

static bool is_in_waited_stream(const struct wait_walk *check, const struct node *call)
{
    return check->walk.is_in_first_call && check->waited_variable &&
           check->waited_variable == gpu_usage_stream_variable(check->effects, call);
}

static bool is_all_pending_work_in(const struct wait_walk *check, const struct symbol *stream)
{
    bool is_known = check->question->covered_stream && check->effects->program->is_whole;
    array_each (work, &check->pending)
        is_known = is_known && (*work)->stream == stream;
    return stream && (is_known || (stream == check->usage->only_stream && !check->usage->uses_legacy_stream));
}

// Whether all of the pending work comes before the next operation in this call's stream.
static bool follows_pending_work(const struct wait_walk *check, const struct node *call)
{
    const struct gpu_usage *usage = check->usage;
    if (!usage->has_side_streams || is_in_waited_stream(check, call))
        return true;
    if (!node_stream(call))
        return !usage->has_non_blocking_streams;
    const struct symbol *stream = gpu_usage_fixed_stream(check->effects, call);
    return is_all_pending_work_in(check, stream) ||
           (stream && stream == usage->only_stream && !usage->has_non_blocking_streams);
}

// A wait for a stream is documented to cover that stream's own work only.
static bool covers_pending_work(const struct wait_walk *check, const struct node *call)
{
    const struct library_call *row = call->library;
    if (!row || (check->question->is_checked && !call_is_checked(call)))
        return false;
    if (row->class == CALL_COPY)
        return copy_is_download(call) && !row->is_async && follows_pending_work(check, call);
    if (row->class != CALL_STREAM_WAIT)
        return row->class == CALL_DEVICE_WAIT;
    return !check->usage->has_side_streams || is_in_waited_stream(check, call) ||
           is_all_pending_work_in(check, gpu_usage_fixed_stream(check->effects, call));
}

// Whether the call's work may run beside the pending work of other streams: they share nothing that either
// writes.
static bool is_apart_from_pending_work(const struct wait_walk *check, const struct node *call,
                                       const struct effects *own)
{
    struct points_to *points_to = check->effects->points_to;
    const struct symbol *stream = gpu_usage_fixed_stream(check->effects, call);
    const char *name;
    bool is_apart = check->effects->program->is_whole && !check->usage->prints &&
                    !node_calls(call, CALL_STREAM_MARK) && !(own->flags & (EFFECT_UNKNOWN | EFFECT_HIDDEN));
    array_each (entry, &check->pending) {
        const struct gpu_work *work = *entry;
        if (is_apart && !(stream && work->stream == stream))
            is_apart = !node_calls(work->call, CALL_UNKNOWN) &&
                       !points_to_overlap(points_to, &own->sets[DEVICE_WRITES], &work->reads, &name) &&
                       !points_to_overlap(points_to, &own->sets[DEVICE_WRITES], &work->writes, &name) &&
                       !points_to_overlap(points_to, &own->sets[DEVICE_READS], &work->writes, &name);
    }
    return is_apart;
}

static bool check_host_effects(struct wait_walk *check, const struct node *node, const struct effects *own)
{
    struct path_walk *walk = &check->walk;
    struct points_to *points_to = check->effects->points_to;
    const char *name = NULL;
    if (own->flags & (EFFECT_UNKNOWN | EFFECT_HIDDEN))
        return path_walk_object(walk, effects_explain_unknown(walk->arena, own->unknown));
    if (own->flags & EFFECT_CLOCK)
        return path_walk_object_at(walk, "the program reads a clock", node);
    if (own->flags & EFFECT_OUTPUT && check->usage->prints)
        return path_walk_object_at(walk, "a kernel may print, and so does the host", node);
    for (int set = 0; set < ACCESS_SET_COUNT; set++) {
        bool changes = set == HOST_WRITES || (set == FREED && !node_calls(node, CALL_FREE));
        if (set != HOST_READS && !changes)
            continue;
        if (points_to_overlap(points_to, &own->sets[set], &check->writes, &name) ||
            (changes && points_to_overlap(points_to, &own->sets[set], &check->reads, &name))) {
            const char *memory = name ? arena_format(walk->arena, "`%s`", name) : "the memory";
            return path_walk_object_at(
                walk, arena_format(walk->arena, "the GPU may still use %s when the host touches it", memory),
                node);
        }
    }
    return false;
}

static bool visit(struct path_walk *walk, const struct node *node)
{
    struct wait_walk *check = (struct wait_walk *)walk;
    bool is_call = node->kind == NODE_CALL;
    if (is_call && covers_pending_work(check, node))
        return true;
    struct effects own = {0};
    effects_add_own(check->effects, node, &own);
    if (is_call && !check->question->ignores_stream_order && call_gives_gpu_work(node) &&
        !follows_pending_work(check, node) && !is_apart_from_pending_work(check, node, &own))
        path_walk_object_at(walk, "work that may be in another stream follows", node);
    else if (!(node->flags & NODE_IS_LAUNCH))
        check_host_effects(check, node, &own);
    effects_free(&own);
    return walk->objection != NULL;
}

static enum walk_step enter(struct path_walk *walk, const struct node *node)
{
    const struct wait_question *question = ((struct wait_walk *)walk)->question;
    if (node->flags & NODE_NOW_WAITS && !question->is_checked)
        return WALK_STOP;
    if (walk->is_in_first_call && question->loop && question->waits_before_jumps &&
        is_jump_out_of(node, question->loop))
        return WALK_STOP;
    return node == question->statement && !question->keeps_its_work ? WALK_PAST : WALK_INTO;
}

static bool ends_after_loop(struct path_walk *walk, const struct node *loop)
{
    const struct wait_walk *check = (struct wait_walk *)walk;
    return loop == check->question->loop ||
           (loop->wait_after && covers_pending_work(check, loop->wait_after));
}

static bool is_blocking_download(struct effect_analysis *effects, const struct gpu_usage *usage,
                                 const struct node *statement)
{
    if (statement->flags & NODE_IS_REMOVED || usage->has_side_streams ||
        !statement_only_makes_call(effects, statement, EFFECT_COPY))
        return false;
    const struct node *copy = statement_call(statement, CALL_COPY);
    return copy && copy_is_download(copy) && !copy->library->is_async && runs_whenever(copy, statement);
}

// Whether an accepted edit, or else a download, waits above the statement, with nothing given to the GPU
// since.
static bool finds_gpu_idle(struct effect_analysis *effects, const struct gpu_usage *usage,
                           const struct node *statement, bool downloads_count)
{
    bool is_idle = false;
    const struct node *first =
        statement && statement->parent->kind == NODE_BLOCK ? statement->parent->first_child : statement;
    for (const struct node *earlier = first; earlier != statement; earlier = earlier->next) {
        struct effects all = {0};
        effects_add(effects, earlier, NULL, &all);
        if (all.flags & (EFFECT_UNKNOWN | EFFECT_HIDDEN | EFFECT_COPY | EFFECT_GPU_WORK) ||
            earlier->kind == NODE_LABEL)
            is_idle = false;
        is_idle = is_idle || earlier->flags & NODE_NOW_WAITS ||
                  (downloads_count && is_blocking_download(effects, usage, earlier));
        effects_free(&all);
    }
    return is_idle;
}

// Work in a function that the uncovered statements call is not told from the rest of that function's.
static bool is_still_covered(const struct wait_question *question, const struct gpu_work *work)
{
    if (!question->covered_stream || work->stream != question->covered_stream)
        return false;
    for (const struct node *statement = question->uncovered; statement && statement != question->statement;
         statement = statement->next) {
        each_node (node, statement) {
            if (node == work->call || (node->callee && !(node->flags & NODE_IS_LAUNCH)))
                return false;
        }
    }
    return true;
}

static void find_pending_work(struct wait_walk *check)
{
    array_each (work, &check->usage->works) {
        if (is_still_covered(check->question, work))
            continue;
        array_push(&check->pending, work);
        id_set_add_all(&check->reads, &work->reads);
        id_set_add_all(&check->writes, &work->writes);
    }
}

// Any library call on the way may throw.
static void check_exception_handlers(struct wait_walk *check)
{
    array_each (entry, &check->effects->program->nodes) {
        const struct node *node = *entry;
        if (node->kind != NODE_TRY || !node->function->is_live || !node->first_child)
            continue;
        struct effects handlers = {0};
        for (const struct node *handler = node->first_child->next; handler; handler = handler->next)
            effects_add(check->effects, handler, NULL, &handlers);
        handlers.flags = 0;
        check_host_effects(check, node, &handlers);
        effects_free(&handlers);
    }
}

const char *check_wait(struct arena *arena, struct effect_analysis *effects, const struct gpu_usage *usage,
                       const struct wait_question *question)
{
    struct wait_walk check = {
        {arena, effects->program, enter, visit, ends_after_loop, LOST_ERROR}, effects, usage, question};
    const struct node *call = question->call;
    bool is_free = call && node_calls(call, CALL_FREE);
    if (!question->keeps_its_work &&
        finds_gpu_idle(effects, usage, statement_of(question->statement), is_free))
        return NULL;
    if (call && (node_calls(call, CALL_STREAM_WAIT) || node_calls(call, CALL_COPY)))
        check.waited_variable = gpu_usage_stream_variable(effects, call);
    find_pending_work(&check);
    check.walk.last_statement = question->last_passed;
    path_walk_from(&check.walk, question->statement);
    check_exception_handlers(&check);
    array_free(&check.pending);
    array_free(&check.reads);
    array_free(&check.writes);
    return check.walk.objection;
}

bool objection_is_lost_error(const char *objection)
{
    return objection && starts_with(objection, LOST_ERROR);
}
