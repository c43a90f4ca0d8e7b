#include "advisor/syntax.h"

#include "support/path.h"

struct node *node_child(const struct node *node, int position)
{
    struct node *child = position >= 0 ? node->first_child : NULL;
    for (; child && position > 0; position--)
        child = child->next;
    return child;
}

struct node *node_without_conversions(const struct node *node)
{
    while (node && node->kind == NODE_CONVERT && node->first_child)
        node = node->first_child;
    return (struct node *)node;
}

bool node_contains(const struct node *outer, const struct node *inner)
{
    while (inner && inner != outer)
        inner = inner->parent;
    return inner != NULL;
}

bool node_is_on_error_path(const struct node *node)
{
    while (node && !(node->flags & NODE_IS_ERROR_PATH))
        node = node->parent;
    return node != NULL;
}

struct node *node_following(const struct node *node, const struct node *root)
{
    if (node->first_child)
        return node->first_child;
    while (node != root && !node->next)
        node = node->parent;
    return node == root ? NULL : node->next;
}

uint32_t node_first_line(const struct node *node)
{
    return source_line_at(node->function->source, node->start);
}

uint32_t node_last_line(const struct node *node)
{
    return source_line_at(node->function->source, node->end > node->start ? node->end - 1 : node->start);
}

const char *node_text(struct arena *arena, const struct node *node)
{
    return source_slice(arena, node->function->source, node->start, node->end);
}

const char *node_place(struct arena *arena, const struct node *node)
{
    while (node->end == 0 && node->parent)
        node = node->parent;
    return arena_format(arena, "%s:%u", path_name(node->function->source->path), node_first_line(node));
}

struct node *node_stream(const struct node *call)
{
    struct node *stream = call->library ? node_child(call, call->library->stream - 1) : NULL;
    if (call->flags & NODE_IS_LAUNCH) {
        each_child (child, call)
            stream = child;
    }
    stream = node_without_conversions(stream);
    bool is_default = !stream || (stream->flags & NODE_IS_CONSTANT && stream->value == 0);
    return is_default ? NULL : stream;
}

void program_free(struct program *program)
{
    array_each (function, &program->functions) {
        array_free(&(*function)->parameters);
        array_free(&(*function)->callers);
    }
    array_free(&program->functions);
    array_free(&program->symbols);
    array_free(&program->calls);
    arena_free(&program->arena);
}
