#include "advisor/flow/cells.h"

enum mark {
    HOLDS_MEMBER = 1,
    IS_MEMBER = 2
};

static uint32_t mark_of(const struct region *region, uint32_t cell)
{
    return map_get(&region->marks, hash_pair(cell, 0));
}

void region_init(struct region *region, const cell_array *cells, const id_set *members)
{
    *region = (struct region){cells, .is_empty = members->count == 0};
    array_each (member, members) {
        region->has_any |= *member == CELL_ANY;
        region->has_unknown |= *member == CELL_UNKNOWN;
        region->has_escaped |= cell_root(cells, *member)->is_escaped;
        map_put(&region->marks, hash_pair(*member, 0), IS_MEMBER);
        for (uint32_t cell = *member; cell != cells->items[cell].root;) {
            cell = cells->items[cell].parent;
            map_put(&region->marks, hash_pair(cell, 0),
                    GREATER(mark_of(region, cell), (uint32_t)HOLDS_MEMBER));
        }
    }
}

bool region_has(const struct region *region, uint32_t cell)
{
    const cell_array *cells = region->cells;
    if (region->is_empty)
        return false;
    if (region->has_any || cell == CELL_ANY || (cell == CELL_UNKNOWN && region->has_escaped) ||
        (region->has_unknown && cell_root(cells, cell)->is_escaped) || mark_of(region, cell) != 0)
        return true;
    while (cell != cells->items[cell].root) {
        cell = cells->items[cell].parent;
        if (mark_of(region, cell) == IS_MEMBER)
            return true;
    }
    return false;
}

void region_free(struct region *region)
{
    map_free(&region->marks);
}

// The last name in `&solver->d_field`.
static const char *name_in(const struct node *expression)
{
    each_node (node, expression) {
        if (node->symbol && !same_string(node->symbol->name, "this"))
            return node->symbol->name;
    }
    return NULL;
}

static const char *name_of_allocation(const struct node *maker)
{
    if (maker->library && maker->library->destination && maker->first_child)
        return name_in(maker->first_child);
    const struct node *user = maker->parent;
    while (user->kind == NODE_CONVERT)
        user = user->parent;
    return user->kind == NODE_ASSIGN ? name_in(user->first_child) : user->symbol ? user->symbol->name : NULL;
}

const char *cell_name(const cell_array *cells, uint32_t cell)
{
    const struct cell *root = cell_root(cells, cell);
    const char *name = root->kind == ROOT_NEW ? name_of_allocation(root->maker) : NULL;
    if (root->kind == ROOT_STORAGE)
        return cell_name(cells, root->parent);
    return name || !cells->items[cell].symbol ? name : cells->items[cell].symbol->name;
}

bool cells_overlap(const cell_array *cells, const id_set *first, const id_set *second, const char **name)
{
    struct region region;
    const id_set *smaller = first->count < second->count ? first : second;
    const id_set *larger = smaller == first ? second : first;
    bool found = false;
    *name = NULL;
    region_init(&region, cells, smaller);
    for (size_t i = 0; i < larger->count && !*name; i++) {
        if (!region_has(&region, larger->items[i]))
            continue;
        found = true;
        *name = cell_name(cells, larger->items[i]);
    }
    region_free(&region);
    return found;
}

bool cells_have_escaped(const cell_array *cells, const id_set *set)
{
    array_each (cell, set) {
        if (cell_root(cells, *cell)->is_escaped)
            return true;
    }
    return false;
}

const struct symbol *cell_variable(const cell_array *cells, uint32_t cell)
{
    const struct cell *own = &cells->items[cell];
    if (own->root != cell)
        return NULL;
    if (own->kind == ROOT_STORAGE)
        own = &cells->items[own->parent];
    return own->kind == ROOT_VARIABLE ? own->symbol : NULL;
}
