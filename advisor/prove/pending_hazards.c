// What may rely on pending work.
#include "advisor/prove/pending.h"

// A final objection joins the first, and ends the search.
void pending_object(struct pending *pending, const char *objection)
{
    pending->search.is_done |= objection_is_final(objection);
    if (!pending->objection)
        pending->objection = objection;
    else if (objection_is_final(objection) && !objection_is_final(pending->objection))
        pending->objection = arena_format(pending->arena, "%s, and %s", pending->objection, objection);
}

static void object_at(struct pending *pending, const char *what, struct step step)
{
    pending_object(pending, arena_format(pending->arena, "%s at %s", what, step_place(pending->arena, step)));
}

const struct gpu_work *pending_work_with(const struct pending *pending, unsigned effects)
{
    for (const struct gpu_work *work = pending->first;
         (effects == 0 || pending->effects & effects) && work < pending->end; work++) {
        if ((effects == 0 || work->effects & effects) && pending_reaches_wait(pending, work))
            return work;
    }
    return NULL;
}

// Returns "`name`" or "the memory", or NULL if no running work conflicts with such an access to the cell.
static const char *find_conflict(const struct pending *pending, uint32_t cell, bool is_write)
{
    const cell_array *cells = pending->search.flow->cells;
    if (!region_has(&pending->writes, cell) && !(is_write && region_has(&pending->reads, cell)))
        return NULL;
    for (const struct gpu_work *work = pending->first; work < pending->end; work++) {
        const char *name = NULL;
        id_set one = {&cell, 1, 1};
        bool conflicts = cells_overlap(cells, &one, &work->writes, &name) ||
                         (is_write && cells_overlap(cells, &one, &work->reads, &name));
        name = cell_name(cells, cell) ? cell_name(cells, cell) : name;
        if (conflicts && pending_reaches_wait(pending, work))
            return name ? arena_format(pending->arena, "`%s`", name) : "the memory";
    }
    return NULL;
}

static const char *find_host_conflict(const struct pending *pending, const id_set *touched, bool is_write)
{
    const char *memory = NULL;
    array_each (cell, touched) {
        if (!memory && !cell_is_on_device(pending->search.flow->cells, *cell))
            memory = find_conflict(pending, *cell, is_write);
    }
    return memory;
}

static const char *find_device_conflict(const struct pending *pending, const struct effects *effects)
{
    const char *memory = NULL;
    for (int set = DEVICE_READS; set <= DEVICE_WRITES; set++) {
        array_each (cell, &effects->sets[set])
            memory = memory ? memory : find_conflict(pending, *cell, set == DEVICE_WRITES);
    }
    return memory;
}

static void check_host_access(struct pending *pending, struct step step, const id_set *touched,
                              const char *verb)
{
    const char *memory = find_host_conflict(pending, touched, !same_string(verb, "reads"));
    if (memory)
        object_at(pending,
                  arena_format(pending->arena, "the GPU may still use %s when the host %s it", memory, verb),
                  step);
}

// cudaFree waits, unless the memory is from a pool.
static void check_free(struct pending *pending, struct step step, const id_set *freed)
{
    const struct instruction *instruction = instruction_at(step);
    if (!(instruction->effects & EFFECT_FREE)) {
        check_host_access(pending, step, freed, "frees");
        return;
    }
    array_each (cell, freed) {
        bool may_be_of_pool =
            cell_root(pending->search.flow->cells, *cell)->memory == MEMORY_OF_POOL || *cell <= CELL_ANY;
        const char *memory = may_be_of_pool && !(instruction->node && instruction->node->library->is_async)
                                 ? find_conflict(pending, *cell, true)
                                 : NULL;
        if (memory)
            object_at(pending,
                      arena_format(pending->arena,
                                   "the GPU may still use %s, and freeing memory of a pool does not wait,",
                                   memory),
                      step);
    }
}

// The host may read a copy's source at once, and itself makes one that stays on the host.
static void check_work(struct pending *pending, const struct search_point *point, const struct effects *own)
{
    const struct instruction *instruction = instruction_at(point->step);
    const struct node *call = instruction->node;
    if (instruction->effects & EFFECT_COPY && !copy_is_download(call)) {
        check_host_access(pending, point->step, &own->sets[DEVICE_READS], "reads");
        bool has_host_source = false;
        array_each (cell, &own->sets[DEVICE_READS])
            has_host_source = has_host_source || !cell_is_on_device(pending->search.flow->cells, *cell);
        if (has_host_source && !copy_is_upload(call))
            check_host_access(pending, point->step, &own->sets[DEVICE_WRITES], "writes");
    }
    if (own->flags & EFFECT_DEVICE_OUTPUT && pending_work_with(pending, EFFECT_DEVICE_OUTPUT))
        object_at(pending, "the GPU's buffer for printf is emptied only by a wait, and more may be printed",
                  point->step);
    if (pending->question->ignores_stream_order ||
        pending_follows_work(pending, point->mode,
                             handle_of(pending->search.flow, point->step, instruction->stream)))
        return;
    const char *memory = find_device_conflict(pending, own);
    if (memory)
        object_at(pending, arena_format(pending->arena, "work that may be in another stream uses %s", memory),
                  point->step);
    else if (call && node_calls(call, CALL_EVENT_RECORD) && !pending->first->is_unseen &&
             pending_work_with(pending, 0))
        object_at(pending, "an event is recorded in what may be another stream", point->step);
    else if (own->flags & EFFECT_LIBRARY_STATE && !pending->first->is_unseen && pending_work_with(pending, 0))
        object_at(pending, "a host function in what may be another stream may read a clock or signal",
                  point->step);
}

static bool works_on_exposed_memory(const struct pending *pending)
{
    return !pending->first->is_unseen && find_conflict(pending, CELL_UNKNOWN, true);
}

static void check_flags(struct pending *pending, struct step step, unsigned flags)
{
    bool is_seen = !pending->first->is_unseen;
    if (flags & EFFECT_OUTPUT && pending_work_with(pending, EFFECT_DEVICE_OUTPUT))
        object_at(pending,
                  pending_work_with(pending, EFFECT_LIBRARY_STATE)
                      ? "a host function in a stream may use files or end the program, and the host writes "
                        "its output"
                      : "a kernel may print, and so does the host",
                  step);
    else if (flags & EFFECT_OUTPUT && pending_work_with(pending, EFFECT_TRAP))
        object_at(pending, "a kernel may end itself with an error, which would show only after the output",
                  step);
    else if (flags & EFFECT_LIBRARY_STATE && pending_work_with(pending, EFFECT_LIBRARY_STATE))
        object_at(pending, "a host function in a stream may use the C library's state, and so does the host",
                  step);
    else if (flags & EFFECT_SIGNAL && works_on_exposed_memory(pending))
        object_at(pending,
                  "the GPU may still use memory that is out of sight, when another thread or process may be "
                  "told to go on",
                  step);
    else if (flags & EFFECT_CLOCK && is_seen && pending_work_with(pending, 0))
        object_at(pending, "the program reads a clock", step);
    else if (flags & EFFECT_GPU_QUERY && is_seen && pending_work_with(pending, 0))
        object_at(pending, "the program asks how far the GPU has got", step);
    else if (flags & EFFECT_DEVICE_CHANGE && is_seen && pending_work_with(pending, 0))
        object_at(pending, "the program may choose another device, or reset this one,", step);
    else if (flags & (EFFECT_UNKNOWN | EFFECT_HIDDEN) && pending_work_with(pending, 0))
        pending_object(pending, explain_unknown(pending->arena, step));
}

// The pool lets go of what was freed only in a wait.
static void check_allocation(struct pending *pending, struct step step)
{
    for (const struct gpu_work *work = pending->first; work < pending->end && !pending->objection; work++) {
        const struct node *call = instruction_at(work->step)->node;
        if (call && node_calls(call, CALL_FREE) && pending_reaches_wait(pending, work))
            object_at(pending, "the pool may still hold freed memory when more is allocated", step);
    }
}

static bool reports_failed_call(struct step step)
{
    const struct node *node = instruction_at(step)->node;
    if (node && node_handles_failure(node))
        return true;
    return step.instance->callers.count == 1 && !step.instance->is_shared &&
           reports_failed_call(step.instance->callers.items[0]);
}

// Where the work prints or ends itself, that shows even in a run that is about to fail.
static bool counts_in_full(const struct pending *pending, const struct search_point *point)
{
    if (!point->is_doomed || pending_work_with(pending, EFFECT_DEVICE_OUTPUT))
        return true;
    return pending_work_with(pending, EFFECT_TRAP) && !reports_failed_call(point->step);
}

static void object_if_empty(struct pending *pending)
{
    pending_object(pending, "only a download would report an error, and it may have no bytes");
}

static void check_exit(struct pending *pending, const struct search_point *point)
{
    bool is_covered = point->mode & IS_COVERED;
    if (!is_covered && pending_work_with(pending, EFFECT_DEVICE_OUTPUT))
        object_at(pending, "what a kernel printed may be lost in the exit", point->step);
    bool hides_trap = pending_work_with(pending, EFFECT_TRAP) && !reports_failed_call(point->step);
    if (((point->is_failure || point->is_doomed) && !hides_trap) || point->mode & ERROR_IS_REPORTED ||
        pending->first->is_unseen || !(point->mode & WAS_COVERED_UNCHECKED || pending_work_with(pending, 0)))
        return;
    if (!(point->mode & ERROR_IS_OWED) && point->mode & (ERROR_IS_SEEN | ERROR_MAY_BE_SEEN))
        return;
    const struct node *node = instruction_at(point->step)->node;
    if (point->mode & ERROR_MAY_BE_REPORTED)
        object_if_empty(pending);
    else if (node->kind == NODE_CALL)
        object_at(pending, LOST_ERROR " before the exit", point->step);
    else
        pending_object(pending, LOST_ERROR " before the program ends");
}

// A reset clears a fault, and another device does not have it.
static void check_device_change(struct pending *pending, const struct search_point *point)
{
    const struct instruction *instruction = instruction_at(point->step);
    unsigned effects =
        instruction->effects | (instruction->kind == DO_UNKNOWN ? pending->search.flow->outside.flags : 0);
    if (!(effects & EFFECT_DEVICE_CHANGE) || point->is_doomed || pending->first->is_unseen ||
        (point->mode & (IS_COVERED | ERROR_IS_OWED | ERROR_IS_REPORTED)) != (IS_COVERED | ERROR_IS_OWED))
        return;
    if (point->mode & ERROR_MAY_BE_REPORTED)
        object_if_empty(pending);
    else if (point->mode & WAS_COVERED_UNCHECKED || pending_work_with(pending, 0))
        object_at(pending, LOST_ERROR " before the device is reset or changed", point->step);
}

#define CALLS_WITHOUT_EXCEPTION "size length empty capacity clear data c_str begin end min max"

static bool may_throw(const struct search_point *point)
{
    const struct instruction *instruction = instruction_at(point->step);
    const struct node *node = instruction->node;
    if (node && node->kind == NODE_THROW)
        return point->is_doomed;
    return instruction->kind == DO_BRANCH && instruction->effects & EFFECT_THROW && node &&
           !(node->library && matches_any(node->name, CALLS_WITHOUT_EXCEPTION));
}

// An exception that nothing catches ends the program without a DO_EXIT.
static void check_exception(struct pending *pending, const struct search_point *point)
{
    if (step_terminates(point->step) && pending_work_with(pending, EFFECT_DEVICE_OUTPUT))
        pending_object(pending, "what a kernel printed may be lost, if an exception ends the program");
    else if (may_throw(point) && pending_work_with(pending, EFFECT_TRAP) && !reports_failed_call(point->step))
        object_at(pending, "a kernel may end itself with an error, which would not show before the exception",
                  point->step);
}

// A copy that an edit has moved comes before a wait that is added above its loop.
static void check_early_copies(struct pending *pending, struct step loop)
{
    each_node (statement, instruction_at(loop)->node) {
        if (statement->moved_before != instruction_at(loop)->node)
            continue;
        struct effects own = {0};
        effects_add(pending->search.flow, statement, NULL, &own);
        check_host_access(pending, loop, &own.sets[DEVICE_READS], "reads");
        if (pending->first->stream.kinds != MAY_BE_LEGACY && find_device_conflict(pending, &own))
            object_at(pending, "the GPU may still use what is copied above the loop", loop);
        effects_free(&own);
    }
}

// MPI may call back what code out of sight can, such as the function of a reduction.
static void check_message(struct pending *pending, struct step step, struct effects *own)
{
    const struct node *call = instruction_at(step)->node;
    if (instruction_at(step)->kind != DO_UNKNOWN || !call || !node_passes_message(call))
        return;
    own->flags = (own->flags & ~(unsigned)EFFECT_UNKNOWN) | EFFECT_SIGNAL | EFFECT_OUTPUT;
    effects_merge(own, &pending->search.flow->outside);
    if (find_conflict(pending, CELL_UNKNOWN, true) || find_device_conflict(pending, own))
        object_at(pending, "the GPU may still use memory that MPI sends or receives", step);
    else if (same_string(call->name, "MPI_Barrier") && pending_work_with(pending, 0))
        object_at(pending, "other ranks may take the GPU's work for done after the barrier", step);
}

void pending_check_step(struct pending *pending, const struct search_point *point)
{
    const struct instruction *instruction = instruction_at(point->step);
    if (instruction->kind == DO_EXIT)
        check_exit(pending, point);
    check_device_change(pending, point);
    if (point->mode & IS_COVERED || instruction->kind == DO_CALL || instruction->kind == DO_EXIT)
        return;
    check_exception(pending, point);
    if (instruction->effects & EFFECT_UNRECORDED && !point->is_doomed && !pending->first->is_unseen &&
        pending_work_with(pending, 0))
        object_at(pending, UNSEEN_CLOCK, point->step);
    const struct postponement *postponement = pending->question->postponement;
    if (postponement && instruction->kind == DO_ENTER && instruction->node->kind == NODE_LOOP)
        check_early_copies(pending, point->step);
    if (pending->objection || (postponement && postponement->trusts_recording) ||
        (instruction->effects == 0 && instruction->address == 0 &&
         !(instruction->flags & IS_THROUGH_POINTER)))
        return;
    struct effects own = {0};
    effects_add_all_of_step(pending->search.flow, point->step, &own);
    if (point->is_doomed && own.flags & (EFFECT_UNKNOWN | EFFECT_HIDDEN))
        id_set_add(&own.sets[HOST_READS], CELL_UNKNOWN);
    check_message(pending, point->step, &own);
    check_host_access(pending, point->step, &own.sets[HOST_READS], "reads");
    check_host_access(pending, point->step, &own.sets[HOST_WRITES],
                      instruction->kind == DO_END ? "ends the life of" : "writes");
    if (instruction->effects & EFFECT_ALLOCATE && instruction->kind != DO_ENQUEUE && !point->is_doomed)
        check_allocation(pending, point->step);
    if (instruction->kind == DO_FREE)
        check_free(pending, point->step, &own.sets[FREED]);
    if (instruction->kind == DO_ENQUEUE)
        check_work(pending, point, &own);
    else
        check_flags(pending, point->step,
                    own.flags & (counts_in_full(pending, point) ? ~0U : EFFECT_GPU_QUERY));
    effects_free(&own);
}

// Another thread may do what it does at any time.
void pending_check_threads(struct pending *pending)
{
    const struct flow *flow = pending->search.flow;
    bool is_parallel = flow_may_run_in_parallel(flow, pending->question->statement);
    const struct effects *others = is_parallel ? &flow->all : &flow->threads;
    const char *memory = find_device_conflict(pending, others);
    for (int set = HOST_READS; set < ACCESS_SET_COUNT; set++) {
        if (!memory && (set <= HOST_WRITES || set == FREED))
            memory = find_host_conflict(pending, &others->sets[set], set != HOST_READS);
    }
    if (!memory && others->flags & (EFFECT_UNKNOWN | EFFECT_HIDDEN) && works_on_exposed_memory(pending))
        memory = "the memory";
    if (memory)
        pending_object(pending,
                       arena_format(pending->arena,
                                    "the GPU may still use %s when another thread, or a callback, does",
                                    memory));
    else if (others->flags & (EFFECT_OUTPUT | EFFECT_UNKNOWN) &&
             pending_work_with(pending, EFFECT_DEVICE_OUTPUT | EFFECT_TRAP))
        pending_object(pending, "a kernel may print or fail, and another thread prints too");
    else if (others->flags & EFFECT_GPU_QUERY && pending_work_with(pending, 0))
        pending_object(pending, "another thread asks how far the GPU has got");
    else if (flow->threads.flags & EFFECT_CLOCK && pending_work_with(pending, 0))
        pending_object(pending, "another thread reads a clock");
    else if (flow->threads.flags & EFFECT_LIBRARY_STATE && pending_work_with(pending, EFFECT_LIBRARY_STATE))
        pending_object(
            pending, "a host function in a stream may use the C library's state, and so does another thread");
}
