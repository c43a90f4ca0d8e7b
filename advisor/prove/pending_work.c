// Follows work from its call to the wait in question, and from there to what covers it.
#include "advisor/prove/pending.h"
#include "advisor/prove/statuses.h"

enum {
    HANDLE_BITS = 8,
    HANDLE_MASK = (1 << HANDLE_BITS) - 1,
};

enum answer_kind {
    ANSWER_HANDLING,
    ANSWER_CALL_HANDLING,
    ANSWER_OWN_HANDLING,
    ANSWER_ADDED_HANDLING,
    ANSWER_REACHES,
    ANSWER_IS_SHOWN,
};

static struct handle handle_in(const struct pending *pending, uint32_t mode, enum pending_handle which)
{
    uint32_t place = mode >> (PENDING_FLAG_BITS + which * HANDLE_BITS) & HANDLE_MASK;
    return place == 0 ? (struct handle){.kinds = MAY_BE_ANY_STREAM} : pending->handles.items[place - 1];
}

static uint32_t with_handle(struct pending *pending, uint32_t mode, enum pending_handle which,
                            struct handle handle)
{
    uint32_t shift = PENDING_FLAG_BITS + which * HANDLE_BITS;
    uint32_t place = 0;
    while (place < pending->handles.count && !handles_are_same(pending->handles.items[place], handle))
        place++;
    mode &= ~((uint32_t)HANDLE_MASK << shift);
    if (handle.identity == 0 || place >= HANDLE_MASK)
        return mode;
    if (place == pending->handles.count)
        array_push(&pending->handles, handle);
    return mode | (place + 1) << shift;
}

// Each device has a legacy stream of its own.
static struct handle own_stream(const struct pending *pending, uint32_t mode)
{
    struct handle stream = pending->first->stream;
    if (mode & IS_STRANDED && stream.kinds & MAY_BE_LEGACY)
        return (struct handle){.kinds = MAY_BE_ANY_STREAM};
    stream.identity = mode & LOST_STREAM ? 0 : stream.identity;
    stream.kinds |= mode & IS_STRANDED ? MAY_BE_NON_BLOCKING : 0;
    return stream;
}

static bool is_stream_of_work(const struct pending *pending, uint32_t mode, struct handle stream)
{
    struct handle own = own_stream(pending, mode);
    return handles_are_same(stream, own) || (stream.kinds == MAY_BE_LEGACY && own.kinds == MAY_BE_LEGACY) ||
           handles_are_same(stream, handle_in(pending, mode, FOLLOWING_STREAM));
}

bool pending_follows_work(const struct pending *pending, uint32_t mode, struct handle stream)
{
    return stream_follows(stream, own_stream(pending, mode)) || is_stream_of_work(pending, mode, stream);
}

// A call that an edit has taken away, or is about to, waits for nothing and reports nothing.
static bool is_gone(const struct pending *pending, const struct node *call)
{
    const struct wait_question *question = pending->question;
    return call->flags & NODE_IS_REMOVED ||
           (question->postponement && calls_share_name(call, question->statement));
}

static enum failure_handling handling_of(const struct pending *pending, const struct node *call)
{
    uint64_t key = hash_pair(ANSWER_CALL_HANDLING, call->number);
    if (map_get(pending->known, key) == 0)
        map_put(pending->known, key, handling_of_call(pending->search.flow, call));
    return map_get(pending->known, key);
}

// A copy with a null end is refused before it waits, and a program that tests its status may count on that.
static bool may_be_refused(const struct pending *pending, struct step copy)
{
    const struct flow *flow = pending->search.flow;
    const struct instruction *instruction = instruction_at(copy);
    return handling_of(pending, instruction->node) == FAILURE_IS_TESTED &&
           (id_set_has(flow_targets(flow, copy.instance, instruction->address), CELL_NOTHING) ||
            id_set_has(flow_targets(flow, copy.instance, instruction->written), CELL_NOTHING));
}

// A wait for a stream is documented to cover that stream's own work only.
static bool covers(const struct pending *pending, uint32_t mode, struct step step, bool may_be_empty)
{
    const struct flow *flow = pending->search.flow;
    const struct instruction *instruction = instruction_at(step);
    if (instruction->kind != DO_WAIT)
        return copy_waits(flow, step,
                          may_be_empty || instruction->node == pending->question->copy_with_bytes) &&
               !(instruction->node->flags & NODE_IS_REMOVED) && !may_be_refused(pending, step) &&
               pending_follows_work(pending, mode, handle_of(flow, step, instruction->stream));
    if (is_gone(pending, instruction->node))
        return false;
    if (node_calls(instruction->node, CALL_DEVICE_WAIT))
        return !(mode & IS_STRANDED);
    if (node_calls(instruction->node, CALL_EVENT_WAIT))
        return handles_are_same(handle_of(flow, step, instruction->event),
                                handle_in(pending, mode, FOLLOWING_EVENT));
    return is_stream_of_work(pending, mode, handle_of(flow, step, instruction->stream));
}

// The stream that the original wait was for is the one to remember, so no other takes its place. Work
// that may be empty or refused orders nothing.
static uint32_t note_order(struct pending *pending, uint32_t mode, struct step step)
{
    const struct flow *flow = pending->search.flow;
    const struct instruction *instruction = instruction_at(step);
    const struct node *call = instruction->node;
    struct handle stream = handle_of(flow, step, instruction->stream);
    struct handle marked = handle_in(pending, mode, FOLLOWING_EVENT);
    bool follows = pending_follows_work(pending, mode, stream);
    if (call && node_calls(call, CALL_EVENT_RECORD)) {
        struct handle event = handle_of(flow, step, instruction->event);
        bool may_replace =
            event.identity == 0 || marked.holder != 0 || event.holder != 0 || handles_are_same(event, marked);
        if (follows && event.identity != 0)
            return with_handle(pending, mode, FOLLOWING_EVENT, event);
        return !follows && may_replace ? with_handle(pending, mode, FOLLOWING_EVENT, (struct handle){0})
                                       : mode;
    }
    if (call && node_calls(call, CALL_EVENT_FOLLOW))
        follows = follows || handles_are_same(handle_of(flow, step, instruction->event), marked);
    bool is_news = follows && !is_stream_of_work(pending, mode, stream) &&
                   handle_in(pending, mode, FOLLOWING_STREAM).identity == 0;
    return is_news && call && node_calls(call, CALL_EVENT_FOLLOW)
               ? with_handle(pending, mode, FOLLOWING_STREAM, stream)
               : mode;
}

static bool overwrites(const struct pending *pending, struct step step, struct handle handle)
{
    return handle.holder != 0 && step_may_change(pending->search.flow, step, &(id_set){&handle.holder, 1, 1});
}

static uint32_t note_changes(struct pending *pending, uint32_t mode, struct step step)
{
    const struct instruction *instruction = instruction_at(step);
    const struct postponement *postponement = pending->question->postponement;
    if (instruction->effects & EFFECT_DEVICE_CHANGE && !(postponement && postponement->trusts_recording))
        return with_handle(pending, mode | IS_STRANDED, FOLLOWING_STREAM, (struct handle){0});
    if (instruction->kind != DO_WRITE && instruction->kind != DO_END && instruction->kind != DO_UNKNOWN &&
        !(instruction->kind == DO_ENQUEUE && instruction->node &&
          node_calls(instruction->node, CALL_HOST_FUNCTION)))
        return mode;
    mode |= overwrites(pending, step, pending->first->stream) ? LOST_STREAM : 0;
    for (int which = 0; which < PENDING_HANDLE_COUNT; which++)
        mode = overwrites(pending, step, handle_in(pending, mode, which))
                   ? with_handle(pending, mode, which, (struct handle){0})
                   : mode;
    return mode;
}

static enum failure_handling handling_at(const struct pending *pending, struct step status)
{
    uint64_t key = hash_pair(ANSWER_HANDLING, step_number(status));
    if (map_get(pending->known, key) == 0)
        map_put(pending->known, key, handling_of_failure(pending->search.flow, status));
    return map_get(pending->known, key);
}

static bool is_shown(const struct pending *pending, struct step status)
{
    uint64_t key = hash_pair(ANSWER_IS_SHOWN, step_number(status));
    if (map_get(pending->known, key) == 0)
        map_put(pending->known, key, 1 + failure_is_shown(pending->search.flow, status));
    return map_get(pending->known, key) > 1;
}

// A query, a setting or a library's routine may well succeed after a kernel has failed.
static bool returns_faults(const struct node *call)
{
    return call->library->class >= CALL_ERROR_QUERY && call->library->class <= CALL_EVENT_FOLLOW;
}

// Whether the check would tell the user of a fault that its call can see, and end the program if it must.
static bool reports_fault(const struct pending *pending, struct step status, bool must_end)
{
    const struct node *call = instruction_at(status)->node;
    return returns_faults(call) && !is_gone(pending, call) &&
           (handling_at(pending, status) == FAILURE_ENDS_PROGRAM || (!must_end && is_shown(pending, status)));
}

// A kernel that ends itself does so on purpose: a program that carries on after that must learn of it on
// time.
static uint32_t note_status(struct pending *pending, uint32_t mode, struct step status)
{
    enum failure_handling handling = handling_at(pending, status);
    const struct gpu_work *trapping =
        handling == FAILURE_ENDS_PROGRAM ? NULL : pending_work_with(pending, EFFECT_TRAP);
    if (trapping && !(mode & ERROR_IS_SEEN))
        pending_object(pending, arena_format(pending->arena,
                                             "the kernel of %s may end itself with an error, and the program "
                                             "may go on from the check at %s",
                                             step_place(pending->arena, trapping->step),
                                             step_place(pending->arena, status)));
    bool reports = !trapping && reports_fault(pending, status, mode & EXIT_IS_OWED);
    if (mode & ERROR_IS_SEEN)
        return mode | (reports ? ERROR_IS_REPORTED : 0);
    return mode | ERROR_IS_OWED | (handling == FAILURE_ENDS_PROGRAM ? EXIT_IS_OWED : 0) |
           (reports && mode & ERROR_MAY_BE_SEEN ? ERROR_MAY_BE_REPORTED : 0);
}

static step_array steps_of_wait(const struct pending *pending, const struct instance *instance)
{
    const struct node *node = pending->question->statement;
    step_array starts =
        flow_steps(pending->search.flow, statement_of(node) ? statement_of(node) : node, DO_ENTER);
    step_array steps = {0};
    array_each (start, &starts) {
        if (start->instance != instance)
            continue;
        struct successful_run run = run_successfully(pending->search.flow, *start);
        array_each (step, &run.steps) {
            if (!pending->question->keeps_its_work || instruction_at(*step)->node == node)
                array_push(&steps, *step);
        }
        array_free(&run.steps);
    }
    array_free(&starts);
    return steps;
}

// If a wait for one stream covered the work, that is before all that comes later in the stream. If it did
// not, a later call of the same wait may, so the path goes on in both ways.
static void pass_stream_wait(struct pending *pending, struct search_point *point, struct step step)
{
    struct handle stream = handle_of(pending->search.flow, step, instruction_at(step)->stream);
    bool may_cover_more =
        stream.kinds & MAY_BE_LEGACY && own_stream(pending, point->mode).kinds & MAY_BE_BLOCKING;
    if (point->mode & IS_PAST_WAIT || may_cover_more || is_stream_of_work(pending, point->mode, stream))
        return;
    point->mode = with_handle(pending, point->mode, FOLLOWING_STREAM, stream);
    point->keeps_old_mode = true;
}

// Where the wait comes again, it stands for its earlier calls only if they were for the same, as those in one
// run of the loop are.
static void pass_wait(struct pending *pending, struct search_point *point)
{
    step_array steps = steps_of_wait(pending, point->step.instance);
    bool is_certain = false;
    array_each (step, &steps) {
        const struct instruction *instruction = instruction_at(*step);
        if (instruction->kind == DO_STATUS)
            point->mode = note_status(pending, point->mode, *step);
        if (instruction->kind == DO_WAIT || instruction->kind == DO_ENQUEUE)
            is_certain = is_certain || covers(pending, point->mode, *step, true);
        is_certain = is_certain || instruction->kind == DO_FREE;
        if (instruction->kind == DO_WAIT && node_calls(instruction->node, CALL_STREAM_WAIT))
            pass_stream_wait(pending, point, *step);
    }
    array_free(&steps);
    if (is_certain || !(point->mode & IS_PAST_WAIT))
        point->mode &= ~(uint32_t)HAS_LEFT;
    else if (!pending->question->loop)
        point->mode |= HAS_LEFT;
    point->mode |= IS_PAST_WAIT;
}

static enum failure_handling own_handling(const struct pending *pending)
{
    const struct flow *flow = pending->search.flow;
    const struct node *wait = pending->question->statement;
    uint64_t key = hash_pair(ANSWER_OWN_HANDLING, 0);
    if (map_get(pending->known, key) == 0)
        map_put(pending->known, key,
                pending->question->postponement ? handling_of_call(flow, wait)
                                                : handling_in_statement(flow, wait));
    return map_get(pending->known, key);
}

static bool is_as_strict(enum failure_handling handling, uint32_t mode)
{
    return handling >= (mode & EXIT_IS_OWED ? FAILURE_ENDS_PROGRAM : FAILURE_IS_TESTED);
}

static uint32_t wait_again(const struct pending *pending, uint32_t mode)
{
    bool is_checked = pending->question->repeats_query || is_as_strict(own_handling(pending), mode);
    return mode | IS_COVERED | ERROR_IS_SEEN | (is_checked ? ERROR_IS_REPORTED : 0);
}

static struct handle kept_stream(const struct pending *pending, struct step here)
{
    const struct node *call = pending->question->kept_call;
    step_array steps = call ? flow_steps(pending->search.flow, call, DO_ENQUEUE) : (step_array){0};
    value_id stream = steps.count > 0 ? instruction_at(steps.items[0])->stream : 0;
    array_free(&steps);
    return handle_of(pending->search.flow, here, stream);
}

static bool is_the_wait(const struct wait_question *question, const struct instruction *instruction)
{
    if (question->postponement)
        return instruction->kind == DO_WAIT && calls_share_name(instruction->node, question->statement);
    if (instruction->node != question->statement)
        return false;
    return question->keeps_its_work ? instruction->kind == DO_ENQUEUE || instruction->kind == DO_FREE
                                    : instruction->kind == DO_ENTER;
}

static bool is_call_in_question(const struct wait_question *question, const struct instance *instance)
{
    bool is_meant = !question->caller;
    array_each (caller, &instance->callers)
        is_meant = is_meant || node_contains(question->caller, instruction_at(*caller)->node);
    return is_meant;
}

// The work is done, but no check has come since.
static enum search_move reach_wait_as_check(struct pending *pending, struct search_point *point)
{
    if (pending->effects & EFFECT_TRAP)
        pending_object(pending,
                       "a kernel may end itself with an error, and this call is the first to check for that");
    point->mode |= IS_PAST_WAIT | ERROR_IS_OWED | WAS_COVERED_UNCHECKED;
    point->mode |= own_handling(pending) == FAILURE_ENDS_PROGRAM ? EXIT_IS_OWED : 0;
    return pending->question->postponement ? SEARCH_ON : SEARCH_SKIP;
}

static enum search_move reach_wait(struct pending *pending, struct search_point *point)
{
    const struct wait_question *question = pending->question;
    if (!is_call_in_question(question, point->step.instance))
        return SEARCH_SKIP;
    if (pending->goal == SEEK_NEW_PLACE)
        return SEARCH_STOP;
    if ((point->mode & (IS_COVERED | IS_PAST_WAIT)) == IS_COVERED)
        return reach_wait_as_check(pending, point);
    bool is_kept = question->kept_statement &&
                   (point->mode & IS_KEPT ||
                    (!question->takes_event &&
                     is_stream_of_work(pending, point->mode, kept_stream(pending, point->step))));
    if (is_kept && !(point->mode & IS_PAST_WAIT))
        return SEARCH_STOP;
    pending->has_reached_wait = true;
    if (pending->goal == SEEK_WAIT) {
        pending->search.is_done = true;
        return SEARCH_STOP;
    }
    if (question->postponement) {
        if (node_calls(question->statement, CALL_STREAM_WAIT))
            pass_stream_wait(pending, point, point->step);
        point->mode |= IS_PAST_WAIT;
        return SEARCH_ON;
    }
    if (!(point->mode & IS_COVERED) && is_kept)
        point->mode = wait_again(pending, point->mode);
    else if (!(point->mode & IS_COVERED))
        pass_wait(pending, point);
    return question->keeps_its_work ? SEARCH_ON : SEARCH_SKIP;
}

static enum failure_handling handling_of_added(const struct pending *pending, const struct node *added,
                                               bool is_call)
{
    uint64_t key = hash_pair(ANSWER_ADDED_HANDLING, added->number);
    const struct node *statement = is_call ? statement_of(added) : added;
    if (map_get(pending->known, key) == 0)
        map_put(pending->known, key,
                statement ? handling_in_statement(pending->search.flow, statement) : FAILURE_IS_IGNORED);
    return map_get(pending->known, key);
}

// The wait in question comes again, or one that an accepted edit has put there.
static uint32_t pass_marker(struct pending *pending, uint32_t mode, struct step step)
{
    const struct wait_question *question = pending->question;
    const struct instruction *marker = instruction_at(step);
    const struct node *node = marker->node;
    bool is_end = marker->kind == DO_LEAVE;
    const struct postponement *postponement = question->postponement;
    bool is_owed = (mode & (IS_PAST_WAIT | IS_STRANDED)) == IS_PAST_WAIT;
    bool is_paid = postponement && (is_owed || pending->goal == SEEK_NEW_PLACE) &&
                   wait_places_have(&postponement->places, (struct wait_place){(struct node *)node, is_end});
    if (is_paid && is_owed)
        return mode | IS_COVERED | ERROR_IS_SEEN | (postponement->is_fatal ? ERROR_IS_REPORTED : 0);
    const struct node *added = is_end ? node->wait_after : node->flags & NODE_NOW_WAITS ? node : NULL;
    bool comes_again =
        is_end ? node == question->loop || node == question->last_passed
               : question->waits_before_jumps &&
                     jump_takes_wait(pending->search.flow, node_without_conversions(node), question->loop);
    if (comes_again && (mode & (IS_PAST_WAIT | HAS_LEFT)) == IS_PAST_WAIT)
        return wait_again(pending, mode);
    pending->has_reached_wait |= (comes_again || is_paid) && pending->goal == SEEK_NEW_PLACE;
    if (!is_end && node == question->kept_statement)
        mode &= ~(uint32_t)IS_KEPT;
    if (is_end && node == question->kept_statement &&
        (question->takes_event ? pending_follows_work : is_stream_of_work)(pending, mode,
                                                                           kept_stream(pending, step)))
        return mode | IS_KEPT;
    if (!added || mode & IS_STRANDED || (is_end && !node_calls(added, CALL_DEVICE_WAIT)))
        return mode;
    bool is_checked = is_as_strict(handling_of_added(pending, added, is_end), mode);
    return mode | IS_COVERED | ERROR_IS_SEEN |
           (is_checked && !(pending->effects & EFFECT_TRAP) ? ERROR_IS_REPORTED : 0);
}

static bool is_beyond_new_place(const struct wait_question *question, struct step step)
{
    const struct instruction *instruction = instruction_at(step);
    const struct node *home = question->caller ? question->caller : question->statement;
    if (step.instance->graph->function != home->function)
        return false;
    return instruction->kind == DO_RETURN || instruction->kind == DO_UNWIND ||
           (question->loop && instruction->kind == DO_ENTER &&
            !node_contains(question->loop, instruction->node));
}

// After a trap, a program that goes on from here would compute with what was never downloaded.
static uint32_t note_cover(struct pending *pending, uint32_t mode, struct step step)
{
    if (mode & ERROR_IS_OWED && pending_work_with(pending, EFFECT_TRAP) &&
        handling_of(pending, instruction_at(step)->node) != FAILURE_ENDS_PROGRAM)
        pending_object(
            pending,
            arena_format(
                pending->arena,
                "a kernel may end itself with an error, and the program may go on from the call at %s",
                step_place(pending->arena, step)));
    return mode | IS_COVERED | ERROR_IS_SEEN;
}

// Before the wait, a check of work that is done may take the place of the wait's own.
static uint32_t note_early_status(const struct pending *pending, uint32_t mode, struct step status)
{
    bool reports = pending->goal != SEEK_HAZARD ||
                   (!(mode & IS_STRANDED) &&
                    reports_fault(pending, status, own_handling(pending) == FAILURE_ENDS_PROGRAM));
    return mode | (reports ? ERROR_IS_REPORTED : 0);
}

// A download that may be empty is still where a fault most likely shows, which is enough for a likely edit
// unless a kernel ends itself on purpose.
static uint32_t pass_step(struct pending *pending, const struct search_point *point)
{
    const struct instruction *instruction = instruction_at(point->step);
    uint32_t mode = point->mode;
    mode |= mode & IS_PAST_WAIT && is_beyond_new_place(pending->question, point->step) ? HAS_LEFT : 0;
    if (instruction->kind == DO_ENTER || instruction->kind == DO_LEAVE)
        return pass_marker(pending, mode, point->step);
    if (instruction->kind == DO_STATUS && mode & IS_PAST_WAIT && !point->is_doomed)
        return note_status(pending, mode, point->step);
    if (instruction->kind == DO_STATUS && (mode & (IS_COVERED | IS_PAST_WAIT)) == IS_COVERED)
        return note_early_status(pending, mode, point->step);
    if (mode & IS_COVERED)
        return mode | (instruction->effects & EFFECT_DEVICE_CHANGE ? IS_STRANDED : 0);
    if (instruction->kind == DO_WAIT || instruction->kind == DO_ENQUEUE) {
        if (covers(pending, mode, point->step, false))
            return note_cover(pending, mode, point->step);
        mode |= mode & IS_PAST_WAIT && !(pending->effects & EFFECT_TRAP) &&
                        covers(pending, mode, point->step, true)
                    ? ERROR_MAY_BE_SEEN
                    : 0;
        if (instruction->kind == DO_WAIT)
            return mode;
        return note_changes(pending, note_order(pending, mode, point->step), point->step);
    }

    mode |= instruction->kind == DO_UNKNOWN && mode & IS_PAST_WAIT && !point->is_doomed && pending->objection
                ? ERROR_IS_REPORTED
                : 0;
    return note_changes(pending, mode, point->step);
}

static bool may_lose_check(const struct pending *pending)
{
    const struct wait_question *question = pending->question;
    return pending->goal == SEEK_HAZARD && !question->keeps_its_work && !question->kept_statement &&
           own_handling(pending) != FAILURE_IS_IGNORED;
}

static bool is_settled(const struct pending *pending, uint32_t mode)
{
    if (!(mode & IS_COVERED) || mode & ERROR_IS_REPORTED)
        return mode & IS_COVERED;
    return mode & IS_PAST_WAIT ? !(mode & ERROR_IS_OWED) : !may_lose_check(pending);
}

static enum search_move visit(struct search *search, struct search_point *point)
{
    struct pending *pending = (struct pending *)search;
    const struct instruction *instruction = instruction_at(point->step);
    bool is_wait = is_the_wait(pending->question, instruction);
    if (point->is_doomed && point->mode & IS_COVERED && !(pending->effects & EFFECT_TRAP))
        return SEARCH_STOP;
    if (is_wait && instruction->kind == DO_ENTER)
        return reach_wait(pending, point);
    if (instruction->kind == DO_ENTER && pending->question->also_gone &&
        node_array_has(pending->question->also_gone, instruction->node))
        return SEARCH_SKIP;
    if (point->mode & IS_PAST_WAIT)
        pending_check_step(pending, point);
    if (pending->objection && pending->question->postponement && pending->goal != SEEK_WAIT) {
        pending->question->postponement->hazard = point->step;
        search->is_done = true;
    }
    if (is_wait && reach_wait(pending, point) == SEARCH_STOP)
        return SEARCH_STOP;
    point->mode = pass_step(pending, point);
    return is_settled(pending, point->mode) ? SEARCH_STOP : move_past_edits(point);
}

static void leave(struct search *search, const struct search_point *point)
{
    struct pending *pending = (struct pending *)search;
    const struct function *function = point->step.instance->graph->function;
    if (!(point->mode & IS_PAST_WAIT) || !pending_work_with(pending, 0))
        return;
    if (pending->question->postponement && pending->question->postponement->trusts_recording)
        return;
    if (pending->question->postponement) {
        pending->question->postponement->hazard = (struct step){point->step.instance, ENTRY_INSTRUCTION};
        search->is_done = true;
    }
    if (function->outside_caller)
        pending_object(pending,
                       arena_format(pending->arena,
                                    "`%s` would return before the GPU is done, and %s may call it too",
                                    function->name, function->outside_caller));
    else
        pending_object(pending,
                       arena_format(pending->arena, "not all callers of `%s` are known", function->name));
}

// Between main and what code out of sight calls, there are no paths to follow.
static void add_starts(const struct pending *pending, const struct gpu_work *work, search_start_array *starts)
{
    const struct wait_question *question = pending->question;
    bool is_kept = question->kept_call && instruction_at(work->step)->node == question->kept_call;
    array_push(starts, (struct search_start){work->step, is_kept ? IS_KEPT : 0});
    array_each (instance, flow_instances(pending->search.flow, question->statement->function)) {
        bool crosses = ((*instance)->entries | work->step.instance->entries) & AT_ANY_TIME ||
                       ((*instance)->entries != work->step.instance->entries && !work->is_unseen &&
                        pending->search.flow->is_open);
        array_each (index, &pending->search.flow->by_node.items[question->statement->number]) {
            struct step step = {*instance, *index};
            if (crosses && is_the_wait(question, instruction_at(step)))
                array_push(starts, (struct search_start){step, work->stream.holder != 0 ? LOST_STREAM : 0});
        }
    }
}

void pending_follow(struct pending *pending)
{
    search_start_array starts = {0};
    pending->search.visit = visit;
    pending->search.leave = leave;
    pending->search.assumption = WAITS_SUCCEED; // after a fault, no work is pending
    for (const struct gpu_work *work = pending->first; work < pending->end; work++)
        add_starts(pending, work, &starts);
    search_run(&pending->search, &starts);
    array_free(&starts);
    array_free(&pending->handles);
}

static struct pending for_one_work(const struct pending *pending, const struct gpu_work *work,
                                   enum pending_goal goal)
{
    return (struct pending){{pending->search.flow},  pending->arena, pending->usage,
                            pending->question,       work,           work + 1,
                            .known = pending->known, .goal = goal};
}

bool pending_reaches_wait(const struct pending *pending, const struct gpu_work *work)
{
    uint64_t key = hash_pair(ANSWER_REACHES, (uintptr_t)work);
    if (map_get(pending->known, key) == 0) {
        struct pending single = for_one_work(pending, work, SEEK_WAIT);
        pending_follow(&single);
        map_put(pending->known, key, 1 + single.has_reached_wait);
    }
    return map_get(pending->known, key) > 1;
}

bool pending_reaches_new_place(const struct pending *pending, const struct gpu_work *work)
{
    struct pending single = for_one_work(pending, work, SEEK_NEW_PLACE);
    pending_follow(&single);
    return single.has_reached_wait;
}

static void leave_with_output(struct search *search, const struct search_point *point)
{
    (void)point;
    search->is_done = true;
}

static enum search_move seek_output(struct search *search, struct search_point *point)
{
    const unsigned may_show = EFFECT_OUTPUT | EFFECT_EXIT | EFFECT_UNKNOWN | EFFECT_HIDDEN;
    search->is_done = instruction_at(point->step)->effects & may_show || step_terminates(point->step);
    point->mode = pass_step((struct pending *)search, point);
    return point->mode & IS_COVERED ? SEARCH_STOP : move_past_edits(point);
}

bool pending_reaches_output(const struct pending *pending, const struct gpu_work *work)
{
    struct pending single = for_one_work(pending, work, SEEK_OUTPUT);
    struct search_start start = {work->step};
    single.search = (struct search){pending->search.flow, seek_output, leave_with_output, FAILURES_GO_ON};
    search_run(&single.search, &(search_start_array){&start, 1, 1});
    array_free(&single.handles);
    return single.search.is_done;
}
