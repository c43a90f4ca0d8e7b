#include "analyzer/model/helper_threads.h"

#include "analyzer/model/places.h"
#include "support/map.h"
#include "support/text.h"

struct helper {
    const char *thread_start; // how the name of the function that such a thread runs begins
    const char *unseen_call;  // what it works for, if the script's thread made no CUDA call inside that
    bool runs_backward;
};

static const struct helper helpers[] = {
    {"torch::autograd::Engine::thread_init", "a backward() at or after this line", true},
    {"tsl::UnboundedWorkQueue::PooledThreadFunc", "a transfer at or after this line", false},
};

// Depths are counted from 1, and 0 is none.
struct stack_facts {
    const struct helper *helper;
    uint32_t script_depth;   // of its innermost Python frame
    uint32_t backward_depth; // of PyTorch's backward() or grad()
    bool has_users_line;
};

// The latest calls of one process's scripts.
struct lenders {
    uint32_t process;
    uint32_t latest_stack; // one with a user's line goes before one without
    uint32_t backward_stack;
    uint32_t backward_thread;
};

struct borrowing {
    struct recording *recording;
    struct stack_facts *facts;            // for each recorded stack
    const struct helper **thread_helpers; // for each thread
    struct map joined_stacks;             // by the borrower's stack and the lender's
    struct lenders lenders;
};

static const struct helper *helper_started_by(const char *function)
{
    for (size_t i = 0; i < COUNT_OF(helpers); i++) {
        if (starts_with(function, helpers[i].thread_start))
            return &helpers[i];
    }
    return NULL;
}

static bool is_backward(const struct recording *recording, const struct frame *frame)
{
    return frame->flags & FRAME_SCRIPT &&
           ends_with(recording->files.items[frame->file].path, "/torch/autograd/__init__.py") &&
           matches_any(recording->names.items[frame->function], "backward grad");
}

static struct stack_facts facts_of(const struct recording *recording, uint32_t stack)
{
    struct stack_facts facts = {0};
    for (uint32_t depth = (uint32_t)stack_depth(recording, stack); depth > 0; depth--) {
        const struct frame *frame = stack_frame_at(recording, stack, depth - 1);
        if (!facts.helper)
            facts.helper = helper_started_by(recording->names.items[frame->function]);
        if (is_backward(recording, frame))
            facts.backward_depth = depth;
        if (frame->flags & FRAME_SCRIPT) {
            facts.script_depth = depth;
            facts.has_users_line |= stack_frame_is_users(recording, stack, depth - 1);
        }
    }
    return facts;
}

static bool has_script(const struct recording *recording)
{
    array_each (frame, &recording->frames) {
        if (frame->flags & FRAME_SCRIPT)
            return true;
    }
    return false;
}

// A stack ends at the interpreter, so one that passes through Python does not show how its thread began.
static void find_helpers(struct borrowing *borrowing)
{
    const struct recording *recording = borrowing->recording;
    for (uint32_t stack = 0; stack < recording->stacks.count; stack++)
        borrowing->facts[stack] = facts_of(recording, stack);
    array_each (event, &recording->events) {
        if (borrowing->facts[event->stack].helper)
            borrowing->thread_helpers[event->thread] = borrowing->facts[event->stack].helper;
    }
}

static void note_lender(struct borrowing *borrowing, const struct event *event)
{
    struct lenders *lenders = &borrowing->lenders;
    const struct stack_facts *facts = &borrowing->facts[event->stack];
    if (facts->script_depth == 0)
        return;
    if (facts->has_users_line || !borrowing->facts[lenders->latest_stack].has_users_line)
        lenders->latest_stack = event->stack;
    if (facts->backward_depth > 0) {
        lenders->backward_stack = event->stack;
        lenders->backward_thread = event->thread;
    } else if (event->thread == lenders->backward_thread) {
        lenders->backward_stack = 0;
    }
}

// To the last stack.
static void append_frames(struct recording *recording, uint32_t from_stack, size_t from_depth)
{
    struct stack source = recording->stacks.items[from_stack];
    for (size_t depth = from_depth; depth < source.frame_count; depth++) {
        struct stack_frame copy = {(uint32_t)recording->stacks.count - 1,
                                   recording->stack_frames.items[source.first_frame + depth].frame};
        array_push(&recording->stack_frames, copy);
        array_last(&recording->stacks)->frame_count++;
    }
}

// Without a call inside backward(), the frames below the user's line are those of something else.
static size_t first_lent_depth(const struct borrowing *borrowing, const struct helper *helper,
                               uint32_t lender)
{
    const struct stack_facts *facts = &borrowing->facts[lender];
    if (!helper->runs_backward)
        return facts->script_depth - 1;
    if (facts->backward_depth > 0)
        return facts->backward_depth - 1;
    return GREATER(stack_site_depth(borrowing->recording, lender), facts->script_depth - 1);
}

static uint32_t join_stacks(struct borrowing *borrowing, const struct helper *helper, uint32_t own,
                            uint32_t lender)
{
    struct recording *recording = borrowing->recording;
    size_t first_lent = first_lent_depth(borrowing, helper, lender);
    bool saw_call = helper->runs_backward && borrowing->facts[lender].backward_depth > 0;
    struct stack joined = {
        .first_frame = (uint32_t)recording->stack_frames.count,
        .borrowed_count = (uint32_t)(stack_depth(recording, lender) - first_lent),
        .unseen_call = saw_call ? NULL : helper->unseen_call,
    };
    array_push(&recording->stacks, joined);
    append_frames(recording, own, 0);
    append_frames(recording, lender, first_lent);
    return (uint32_t)recording->stacks.count - 1;
}

static void borrow(struct borrowing *borrowing, const struct helper *helper, struct event *event)
{
    const struct lenders *lenders = &borrowing->lenders;
    uint32_t lender = helper->runs_backward && lenders->backward_stack != 0 ? lenders->backward_stack
                                                                            : lenders->latest_stack;
    if (lender == 0 || event->stack == 0 || borrowing->facts[event->stack].has_users_line)
        return;
    uint64_t key = hash_pair(event->stack, lender);
    if (map_get(&borrowing->joined_stacks, key) == 0)
        map_put(&borrowing->joined_stacks, key, join_stacks(borrowing, helper, event->stack, lender));
    event->stack = map_get(&borrowing->joined_stacks, key);
}

void helper_threads_borrow_frames(struct recording *recording)
{
    if (!has_script(recording))
        return;
    struct borrowing borrowing = {
        .recording = recording,
        .facts = allocate(recording->stacks.count, sizeof *borrowing.facts),
        .thread_helpers = allocate(recording->threads.count, sizeof(const struct helper *)),
    };
    find_helpers(&borrowing);
    array_each (event, &recording->events) {
        uint32_t process = recording->threads.items[event->thread].process;
        if (process != borrowing.lenders.process)
            borrowing.lenders = (struct lenders){.process = process};
        if (borrowing.thread_helpers[event->thread])
            borrow(&borrowing, borrowing.thread_helpers[event->thread], event);
        else
            note_lender(&borrowing, event);
    }
    map_free(&borrowing.joined_stacks);
    free(borrowing.thread_helpers);
    free(borrowing.facts);
}
