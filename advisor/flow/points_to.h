// What each pointer in the program may point to, whatever the order of its statements.
//
// Memory is divided into objects: a variable, a field (in all structs alike), all that one call allocates,
// and "unknown". Within a function, what a parameter points to is a placeholder, so that a helper's effects
// can be told for each call apart.
#pragma once

#include "advisor/flow/id_set.h"
#include "advisor/tree/syntax.h"

enum {
    OBJECT_UNKNOWN = 0
};

struct points_to;

struct points_to *points_to_solve(const struct program *program);
void points_to_free(struct points_to *analysis);

// These add to `objects`.
void points_to_places(struct points_to *analysis, const struct node *expression, id_set *objects);
void points_to_targets(struct points_to *analysis, const struct node *expression, id_set *objects);

// What a call is given through one argument, by pointer or by reference.
void points_to_argument(struct points_to *analysis, const struct node *argument, id_set *objects);

// Adds all that can be reached from these objects through the pointers in them.
void points_to_close(struct points_to *analysis, id_set *objects);

// Adds the callee's objects as its caller sees them: placeholders become arguments, and its own variables go.
void points_to_at_call(struct points_to *analysis, const struct node *call, const id_set *in_callee,
                       id_set *objects);

uint32_t points_to_object_of(const struct symbol *symbol);

// The variable or the field that an object is, or NULL.
const struct symbol *points_to_symbol(const struct points_to *analysis, uint32_t object);

// The object that stands for all that an allocating call or a `new` makes, and the other way round, or NULL.
uint32_t points_to_made_by(const struct points_to *analysis, const struct node *node);
struct node *points_to_maker(const struct points_to *analysis, uint32_t object);

// Returns the objects with each placeholder replaced by all that it stands for. The caller frees them.
id_set points_to_resolve(const struct points_to *analysis, const id_set *objects);

// Whether the two may share a byte. If so, `name` is set to a variable that leads there, or to NULL.
bool points_to_overlap(struct points_to *analysis, const id_set *first, const id_set *second,
                       const char **name);

// Whether they are all local variables or constants that no code out of sight could reach.
bool points_to_are_private(const struct points_to *analysis, const id_set *objects);
