// Learns which launches, copies and memsets always take the GPU about the same short time.
//
// Calls have one *shape* if they have the same stack, and the same kernel and grid or the same sizes and
// kinds of memory. Threads may race here: at worst, a shape's times are counted twice or not at all.
#pragma once

#include "inject/call.h"

// Its number, or 0 if there is no room for another.
uint16_t work_shape_of(const struct call *call);

// After a module is unloaded, a kernel's handle may mean another kernel.
void work_shapes_forget(void);

// Whether its latest times were short and alike. Each time that a shape strays, it needs twice as many of
// those, so one that now and then takes longer ends up never being steady.
bool work_shape_is_steady(uint16_t shape);

// A call of this shape is being timed.
void work_shapes_expect(uint16_t shape, uint32_t correlation);

// CUPTI has delivered a record, which may be thousands of calls later.
void work_shapes_learn(const struct spool_work *work);

// False if the records have stopped coming.
bool work_shapes_are_current(void);
