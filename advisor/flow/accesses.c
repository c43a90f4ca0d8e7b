#include "advisor/flow/accesses.h"

static enum access_kind kind_of(const struct access_question *question, struct effects *found)
{
    struct effect_analysis *effects = question->effects;
    const id_set *read = question->read_or_written;
    const char *name;
    enum access_kind kind = ACCESS_NONE;
    if ((question->counts_unknown && found->flags & (EFFECT_UNKNOWN | EFFECT_DEVICE_CHANGE)) ||
        (read && effects_change(effects, found, read, &name)) ||
        (question->written && effects_change(effects, found, question->written, &name)))
        kind = ACCESS_WRITE;
    else if (read && (points_to_overlap(effects->points_to, read, &found->sets[HOST_READS], &name) ||
                      points_to_overlap(effects->points_to, read, &found->sets[DEVICE_READS], &name)))
        kind = ACCESS_READ;
    effects_free(found);
    return kind;
}

enum access_kind access_in(const struct access_question *question, const struct node *node)
{
    struct effects found = {0};
    effects_add(question->effects, node, NULL, &found);
    return kind_of(question, &found);
}

enum access_kind access_by(const struct access_question *question, const struct node *node)
{
    struct effects found = {0};
    effects_add_own(question->effects, node, &found);
    return kind_of(question, &found);
}

enum access_kind access_in_header(const struct access_question *question, const struct node *loop)
{
    struct effects found = {0};
    const struct node *otherwise = loop->kind == NODE_IF ? loop->body->next : NULL;
    effects_add(question->effects, loop, (const struct node *[]){loop->body, otherwise, NULL}, &found);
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
            !(branch->flags & (NODE_IS_MACRO | NODE_IN_MACRO | NODE_IS_SCOPE_EXIT | NODE_IS_ERROR_PATH)))
            search_statements(search, branch->first_child, NULL);
        else
            search_statements(search, branch, branch->next);
    }
}

static void search_statements(struct search search, struct node *first, const struct node *end)
{
    for (struct node *statement = first; statement != end; statement = statement->next) {
        enum access_kind kind = access_in(search.question, statement);
        if (kind <= search.covered)
            continue;
        if (statement->kind == NODE_IF && !(statement->flags & (NODE_IS_MACRO | NODE_IN_MACRO)) &&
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
