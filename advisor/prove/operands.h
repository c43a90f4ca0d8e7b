// The operands of arithmetic: their types, whether two are the same, and where their values come from.
#pragma once

#include "advisor/flow/flow.h"

const char *without_const(const char *type);

// A built-in type that the device has too.
bool type_is_device_number(const struct type *type);
bool types_are_alike(const struct type *first, const struct type *second);

// Whether both have one value, as long as what they read stays. NULL stands for 0.
bool operands_are_same(const struct node *first, const struct node *second);

// As in `&sums[i]`, `sums + i` and `sums`.
bool is_address_of(const struct node *address, const struct node *place);

// The memory that an operand's value comes from. The caller frees it.
id_set cells_of_value(const struct flow *flow, const struct node *operand);
