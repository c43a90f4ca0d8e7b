#include "advisor/prove/accesses.h"

static enum access_kind kind_of(const struct access_question *question, struct effects *found)
{
    const struct flow *flow = question->flow;
    const id_set none = {0};
    const id_set *read = question->read_or_written ? question->read_or_written : &none;
    const id_set *written = question->written ? question->written : &none;
    const char *name;
    enum access_kind kind = ACCESS_NONE;
    bool may_do_unseen = found->flags & EFFECT_DEVICE_CHANGE || effects_expose(flow, found, read, true) ||
                         effects_expose(flow, found, written, false);
    if ((question->counts_unknown && may_do_unseen) || effects_change(flow, found, read, &name) ||
        effects_change(flow, found, written, &name))
        kind = ACCESS_WRITE;
    else if (effects_read(flow, found, read, &name))
        kind = ACCESS_READ;
    effects_free(found);
    return kind;
}

enum access_kind access_in(const struct access_question *question, const struct node *node)
{
    struct effects found = {0};
    effects_add(question->flow, node, NULL, &found);
    return kind_of(question, &found);
}

enum access_kind access_by(const struct access_question *question, const struct node *node)
{
    struct effects found = {0};
    effects_add_own(question->flow, node, &found);
    return kind_of(question, &found);
}

enum access_kind access_in_header(const struct access_question *question, const struct node *loop)
{
    struct effects found = {0};
    const struct node *otherwise = loop->kind == NODE_IF ? loop->body->next : NULL;
    effects_add(question->flow, loop, (const struct node *[]){loop->body, otherwise, NULL}, &found);
    return kind_of(question, &found);
}

struct search {
    const struct access_question *question;
    access_list *accesses;
    enum access_kind covered;
    bool is_conditional;
};

static void search_statements(struct search search, struct node *first, const struct node *end);

static void search_branches(struct search search, struct node *choice)
{
    search.is_conditional = true;
    for (struct node *branch = choice->body; branch; branch = branch->next) {
        if (branch->kind == NODE_BLOCK &&
            !(branch->flags & (NODE_IS_MACRO | NODE_IN_MACRO | NODE_HANDLES_FAILURE | NODE_IS_PARALLEL)) &&
            access_by(search.question, branch) == ACCESS_NONE)
            search_statements(search, branch->first_child, NULL);
        else
            search_statements(search, branch, branch->next);
    }
}

// Effects leave out much of the code that leads to a failing exit. If any of that has an access, the first of
// it counts as a write.
static bool starts_failing_exit(const struct search *search, const struct node *statement,
                                const struct node *end)
{
    bool has_access = false;
    const struct flow *flow = search->question->flow;
    if (!flow_is_doomed_at(flow, statement, DO_ENTER) &&
        !(statement->next != end && flow_is_doomed_at(flow, statement, DO_LEAVE)))
        return false;
    for (; statement != end && !has_access; statement = statement->next)
        has_access = access_in(search->question, statement) != ACCESS_NONE;
    return has_access;
}

static void search_statements(struct search search, struct node *first, const struct node *end)
{
    for (struct node *statement = first; statement != end; statement = statement->next) {
        bool starts_exit = starts_failing_exit(&search, statement, end);
        enum access_kind kind = starts_exit ? ACCESS_WRITE : access_in(search.question, statement);
        if (kind <= search.covered)
            continue;
        if (statement->kind == NODE_IF && !starts_exit &&
            !(statement->flags & (NODE_IS_MACRO | NODE_IN_MACRO | NODE_IS_PARALLEL)) &&
            access_in_header(search.question, statement) == ACCESS_NONE) {
            search_branches(search, statement);
            continue;
        }
        array_push(search.accesses, (struct access){statement, kind, search.is_conditional});
        search.covered = kind == ACCESS_WRITE ? kind : search.covered;
    }
}

void accesses_find(const struct access_question *question, struct node *first, const struct node *end,
                   access_list *accesses)
{
    search_statements((struct search){question, accesses}, first, end);
}
