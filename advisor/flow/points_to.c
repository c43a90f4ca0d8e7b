#include "advisor/flow/points_to.h"

enum {
    DEEPEST_STORAGE = 3 // a class may hold a container of itself
};

uint32_t points_to_add_slots(struct points_to *analysis, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        array_push(&analysis->slots, (struct slot){0});
    return (uint32_t)analysis->slots.count - count;
}

void points_to_add_cell(struct points_to *analysis, uint32_t slot, uint32_t cell)
{
    struct slot *own = &analysis->slots.items[slot];
    analysis->work++;
    if (!id_set_add(&own->cells, cell))
        return;
    if (own->fresh.count == 0)
        array_push(&analysis->open_slots, slot);
    array_push(&own->fresh, cell);
}

static bool is_new_pair(struct map *pairs, uint32_t first, uint32_t second)
{
    uint64_t key = hash_pair(first, second);
    if (map_get(pairs, key))
        return false;
    map_put(pairs, key, 1);
    return true;
}

void points_to_add_edge(struct points_to *analysis, uint32_t from, uint32_t to)
{
    analysis->work++;
    if (from == to || !is_new_pair(&analysis->edges, from, to))
        return;
    array_push(&analysis->slots.items[from].successors, to);
    array_each (cell, &analysis->slots.items[from].cells)
        points_to_add_cell(analysis, to, *cell);
}

static uint32_t add_cell(struct points_to *analysis, struct cell cell)
{
    cell.stored = points_to_add_slots(analysis, 2);
    cell.visible = cell.stored + 1;
    array_push(&analysis->cells, cell);
    return (uint32_t)analysis->cells.count - 1;
}

uint32_t points_to_add_root(struct points_to *analysis, struct cell root)
{
    root.root = (uint32_t)analysis->cells.count;
    root.parent = root.kind == ROOT_STORAGE ? root.parent : root.root;
    uint32_t cell = add_cell(analysis, root);
    points_to_add_edge(analysis, analysis->cells.items[cell].stored, analysis->cells.items[cell].visible);
    return cell;
}

uint32_t points_to_escape_slot(const struct points_to *analysis)
{
    return analysis->cells.items[CELL_UNKNOWN].stored;
}

// The first few give themselves when they are loaded from, whatever was stored.
void points_to_init(struct points_to *analysis)
{
    *analysis = (struct points_to){0};
    for (uint32_t i = 0; i < FIXED_CELL_COUNT; i++) {
        if (i > CELL_NOTHING) {
            points_to_add_root(analysis, (struct cell){.is_indexed = true});
            continue;
        }
        add_cell(analysis,
                 (struct cell){.root = i, .parent = i, .is_indexed = true, .is_escaped = i != CELL_NOTHING});
        points_to_add_cell(analysis, analysis->cells.items[i].visible, i);
    }
    points_to_add_edge(analysis, analysis->cells.items[CELL_ANY].stored, points_to_escape_slot(analysis));
    points_to_add_use(analysis, points_to_escape_slot(analysis), (struct slot_use){LET_ESCAPE});
}

static bool has_no_parts(const struct points_to *analysis, uint32_t cell)
{
    return cell <= CELL_NOTHING || analysis->cells.items[cell].kind == ROOT_FUNCTION ||
           analysis->cells.items[cell].is_text;
}

// The cell may have been reached by a cast from the first field of a struct to the struct.
static bool can_have_field(const struct points_to *analysis, uint32_t cell, const struct symbol *field)
{
    const struct cell *own = &analysis->cells.items[cell];
    const struct type *type = own->root != cell ? type_element(own->symbol->type) : NULL;
    if (type && (type->kind != TYPE_RECORD ||
                 (type->model == CLASS_PLAIN && !types_are_related(type, field->record))))
        return false;
    for (; own != &analysis->cells.items[own->root]; own = &analysis->cells.items[own->parent]) {
        if (own->symbol == field)
            return false;
    }
    return true;
}

static void copy_cell(struct points_to *analysis, uint32_t source, uint32_t target);

static void link_to_outer_cells(struct points_to *analysis, uint32_t cell)
{
    struct cell own = analysis->cells.items[cell];
    points_to_add_edge(analysis, own.stored, own.visible);
    for (uint32_t outer = cell; outer != own.root;) {
        outer = analysis->cells.items[outer].parent;
        points_to_add_edge(analysis, own.stored, analysis->cells.items[outer].visible);
        points_to_add_edge(analysis, analysis->cells.items[outer].stored, own.visible);
    }
}

// Memory from malloc or CUDA, and an array of bytes, may hold one struct now and another later.
static bool is_raw_memory(const struct cell *cell)
{
    if (cell->symbol)
        return !type_has_model(type_element(cell->symbol->type), CLASS_PLAIN);
    if (cell->kind != ROOT_NEW)
        return cell->kind == ROOT_STORAGE && cell->is_shifted;
    bool is_typed = cell->maker->kind == NODE_NEW || node_calls(cell->maker, CALL_MAKE);
    return !is_typed || !type_has_model(type_element(cell->maker->type->item), CLASS_PLAIN);
}

static bool may_hold_shifted_structs(const struct cell *cell)
{
    return cell->is_shifted && is_raw_memory(cell);
}

// An object has one class, so the fields of its relatives are either its own or never used.
static bool lie_apart(const struct cell *cell, const struct symbol *first, const struct symbol *second)
{
    if (is_raw_memory(cell))
        return first->record == second->record;
    return types_are_related(first->record, second->record);
}

// A write of one bit-field also writes its neighbours.
static bool share_cell(const struct symbol *first, const struct symbol *second)
{
    return first == second ||
           (first->is_bit_field && second->is_bit_field && first->record == second->record);
}

static void pun(struct points_to *analysis, uint32_t cell)
{
    struct cell *own = &analysis->cells.items[cell];
    own->is_punned = true;
    points_to_add_edge(analysis, own->visible, own->stored);
}

static void copy_to_any_field(struct points_to *analysis, uint32_t source, uint32_t target)
{
    points_to_add_edge(analysis, analysis->cells.items[source].visible, analysis->cells.items[target].stored);
}

// A copy that may start at any field takes one field to another, so copies so far are made again that way.
static void note_entry(struct points_to *analysis, uint32_t cell)
{
    struct cell *own = &analysis->cells.items[cell];
    if (own->is_entered)
        return;
    own->is_entered = true;
    array_each (target, &own->copies)
        copy_to_any_field(analysis, cell, *target);
    array_each (source, &own->originals)
        copy_to_any_field(analysis, *source, cell);
}

// Lets a cell stand for a pointer to one of its parts.
static uint32_t widen(struct points_to *analysis, uint32_t part, uint32_t whole)
{
    if (part != whole)
        note_entry(analysis, whole);
    return whole;
}

static uint32_t select_field(struct points_to *analysis, uint32_t cell, const struct symbol *field)
{
    if (has_no_parts(analysis, cell))
        return cell;
    bool is_punned = field->is_overlaid || may_hold_shifted_structs(&analysis->cells.items[cell]);
    array_each (child, &analysis->cells.items[cell].children) {
        const struct symbol *other = analysis->cells.items[*child].symbol;
        if (share_cell(other, field))
            return *child;
        is_punned = is_punned || !lie_apart(&analysis->cells.items[cell], other, field);
    }
    uint32_t root = analysis->cells.items[cell].root;
    if (!can_have_field(analysis, cell, field))
        return widen(analysis, cell, root);
    if (is_punned) {
        pun(analysis, cell);
        return cell;
    }
    bool is_array = field->type->kind == TYPE_ARRAY || type_has_model(field->type, CLASS_INLINE);
    uint32_t child = add_cell(analysis, (struct cell){root, cell, field, .is_indexed = is_array});
    array_push(&analysis->cells.items[cell].children, child);
    link_to_outer_cells(analysis, child);
    for (size_t i = 0; i < analysis->cells.items[cell].copies.count; i++)
        copy_cell(analysis, child,
                  select_field(analysis, analysis->cells.items[cell].copies.items[i], field));
    return child;
}

static void copy_cell(struct points_to *analysis, uint32_t source, uint32_t target)
{
    analysis->work++;
    if (target == CELL_NOTHING || analysis->cells.items[target].is_text ||
        !is_new_pair(&analysis->copies, source, target))
        return;
    uint32_t stored = analysis->cells.items[target].stored;
    if (has_no_parts(analysis, source) || has_no_parts(analysis, target) ||
        analysis->cells.items[source].is_entered || analysis->cells.items[target].is_entered) {
        copy_to_any_field(analysis, source, target);
        return;
    }
    for (uint32_t outer = source;; outer = analysis->cells.items[outer].parent) {
        points_to_add_edge(analysis, analysis->cells.items[outer].stored, stored);
        if (outer == analysis->cells.items[source].root)
            break;
    }
    array_push(&analysis->cells.items[source].copies, target);
    array_push(&analysis->cells.items[target].originals, source);
    for (size_t i = 0; i < analysis->cells.items[source].children.count; i++) {
        uint32_t child = analysis->cells.items[source].children.items[i];
        copy_cell(analysis, child, select_field(analysis, target, analysis->cells.items[child].symbol));
    }
}

// Arithmetic on the address of a field that is no array may lead to its neighbours.
static uint32_t select_item(struct points_to *analysis, uint32_t start, bool is_array)
{
    uint32_t cell = start;
    struct cell *own = &analysis->cells.items[cell];
    while (cell != own->root && !own->is_indexed) {
        cell = own->parent;
        own = &analysis->cells.items[cell];
    }
    own->is_indexed |= is_array;
    return widen(analysis, start, cell);
}

static uint32_t select_bytes(struct points_to *analysis, uint32_t start, int64_t bytes)
{
    uint32_t cell = select_item(analysis, start, false);
    const struct cell *own = &analysis->cells.items[cell];
    if (cell == own->root || bytes <= GREATER(own->symbol->type->array_bytes, own->symbol->type->bytes))
        return cell;
    return widen(analysis, cell, own->root);
}

static void note_shift(struct points_to *analysis, uint32_t cell)
{
    struct cell *own = &analysis->cells.items[cell];
    own->is_shifted = true;
    note_entry(analysis, cell);
    if (own->children.count > 0 && may_hold_shifted_structs(own))
        pun(analysis, cell);
}

static void select_storage(struct points_to *analysis, uint32_t cell, const struct slot_use *use)
{
    int depth = 0;
    uint32_t root = analysis->cells.items[cell].root;
    for (uint32_t outer = root; analysis->cells.items[outer].kind == ROOT_STORAGE; depth++)
        outer = analysis->cells.items[analysis->cells.items[outer].parent].root;
    if (!has_no_parts(analysis, cell) && analysis->cells.items[cell].storage == 0) {
        struct cell storage = {
            .parent = cell, .is_indexed = true, .kind = ROOT_STORAGE, .memory = use->memory};
        uint32_t made = depth < DEEPEST_STORAGE ? points_to_add_root(analysis, storage) : root;
        analysis->cells.items[cell].storage = made;
        points_to_add_cell(analysis, analysis->cells.items[cell].stored, made);
    }
    points_to_add_edge(analysis, analysis->cells.items[cell].visible, use->other);
}

static void select_text(struct points_to *analysis, uint32_t cell, const struct slot_use *use)
{
    if (!has_no_parts(analysis, cell) && analysis->cells.items[cell].text == 0) {
        uint32_t made = points_to_add_root(
            analysis,
            (struct cell){.parent = cell, .is_indexed = true, .kind = ROOT_STORAGE, .is_text = true});
        analysis->cells.items[cell].text = made;
        points_to_add_cell(analysis, analysis->cells.items[cell].stored, made);
    }
    points_to_add_edge(analysis, analysis->cells.items[cell].visible, use->other);
}

static void let_escape(struct points_to *analysis, uint32_t cell)
{
    struct cell *root = &analysis->cells.items[analysis->cells.items[cell].root];
    if (root->is_escaped || cell == CELL_NOTHING || cell == CELL_LIBRARY || cell == CELL_LIBRARY_STATE)
        return;
    root->is_escaped = true;
    if (root->kind == ROOT_FUNCTION)
        array_push(&analysis->discoveries, (struct discovery){NO_CALL, cell});
    points_to_add_cell(analysis, root->stored, CELL_UNKNOWN);
    points_to_add_edge(analysis, root->visible, points_to_escape_slot(analysis));
}

static void copy_with_all(struct points_to *analysis, uint32_t cell, const struct slot_use *use)
{
    for (size_t i = 0; i < analysis->slots.items[use->other].cells.count; i++) {
        uint32_t other = analysis->slots.items[use->other].cells.items[i];
        copy_cell(analysis, use->is_target ? other : cell, use->is_target ? cell : other);
    }
}

static void apply_use(struct points_to *analysis, struct slot_use use, uint32_t cell)
{
    switch (use.kind) {
    case LOAD_POINTER:
    case SELECT_REACHED:
        points_to_add_edge(analysis, analysis->cells.items[cell].visible, use.other);
        break;
    case STORE_POINTER:
        if (!analysis->cells.items[cell].is_text)
            points_to_add_edge(analysis, use.other, analysis->cells.items[cell].stored);
        break;
    case COPY_CONTENTS:
        copy_with_all(analysis, cell, &use);
        break;
    case SELECT_FIELD:
        points_to_add_cell(analysis, use.other, select_field(analysis, cell, use.field));
        break;
    case SELECT_SHIFTED:
        note_shift(analysis, cell);
        points_to_add_cell(analysis, use.other, select_item(analysis, cell, true));
        break;
    case SELECT_ITEM:
    case SELECT_WHOLE:
        points_to_add_cell(analysis, use.other, select_item(analysis, cell, use.kind == SELECT_ITEM));
        break;
    case SELECT_BYTES:
        points_to_add_cell(analysis, use.other, select_bytes(analysis, cell, use.bytes));
        break;
    case SELECT_ROOT:
        points_to_add_cell(analysis, use.other, widen(analysis, cell, analysis->cells.items[cell].root));
        break;
    case SELECT_STORAGE:
        select_storage(analysis, cell, &use);
        break;
    case SELECT_TEXT:
        select_text(analysis, cell, &use);
        break;
    case LET_ESCAPE:
        let_escape(analysis, cell);
        break;
    default:
        if (cell <= CELL_ANY || analysis->cells.items[cell].kind == ROOT_FUNCTION)
            array_push(&analysis->discoveries, (struct discovery){use.other, cell});
    }
}

// A cell that is added meanwhile is fresh, and meets the use later.
void points_to_add_use(struct points_to *analysis, uint32_t slot, struct slot_use use)
{
    id_set known = {0};
    array_push(&analysis->slots.items[slot].uses, use);
    id_set_add_all(&known, &analysis->slots.items[slot].cells);
    array_each (cell, &known)
        apply_use(analysis, use, *cell);
    array_free(&known);
}

static void pass_on(struct points_to *analysis, uint32_t slot)
{
    id_array fresh = analysis->slots.items[slot].fresh;
    analysis->slots.items[slot].fresh = (id_array){0};
    for (size_t i = 0; i < analysis->slots.items[slot].uses.count; i++) {
        array_each (cell, &fresh)
            apply_use(analysis, analysis->slots.items[slot].uses.items[i], *cell);
    }
    array_each (successor, &analysis->slots.items[slot].successors) {
        array_each (cell, &fresh)
            points_to_add_cell(analysis, *successor, *cell);
    }
    array_free(&fresh);
}

bool points_to_solve(struct points_to *analysis, uint64_t most_work)
{
    while (analysis->open_slots.count > 0 && analysis->work <= most_work) {
        id_array round = analysis->open_slots;
        analysis->open_slots = (id_array){0};
        for (size_t i = 0; i < round.count && analysis->work <= most_work; i++)
            pass_on(analysis, round.items[i]);
        array_free(&round);
    }
    return analysis->work <= most_work;
}

static uint32_t outermost_punned(const cell_array *cells, uint32_t cell)
{
    uint32_t found = cell;
    while (cell != cells->items[cell].root) {
        cell = cells->items[cell].parent;
        found = cells->items[cell].is_punned ? cell : found;
    }
    return found;
}

void points_to_memory(const struct points_to *analysis, uint32_t slot, id_set *memory)
{
    array_each (cell, &analysis->slots.items[slot].cells) {
        const struct cell *root = cell_root(&analysis->cells, *cell);
        if (root->root != CELL_NOTHING && root->root != CELL_SHARED && root->kind != ROOT_FUNCTION)
            id_set_add(memory, outermost_punned(&analysis->cells, *cell));
    }
}

void points_to_close(const struct points_to *analysis, id_set *memory)
{
    for (bool has_grown = true; has_grown;) {
        id_set reached = {0};
        array_each (cell, memory) {
            id_set_add(&reached, analysis->cells.items[*cell].root);
            points_to_memory(analysis, analysis->cells.items[*cell].visible, &reached);
        }
        has_grown = id_set_add_all(memory, &reached);
        array_free(&reached);
    }
}

void points_to_free(struct points_to *analysis)
{
    array_each (cell, &analysis->cells) {
        array_free(&cell->children);
        array_free(&cell->copies);
        array_free(&cell->originals);
    }
    array_each (slot, &analysis->slots) {
        array_free(&slot->cells);
        array_free(&slot->fresh);
        array_free(&slot->successors);
        array_free(&slot->uses);
    }
    array_free(&analysis->cells);
    array_free(&analysis->slots);
    array_free(&analysis->open_slots);
    array_free(&analysis->discoveries);
    map_free(&analysis->edges);
    map_free(&analysis->copies);
}
