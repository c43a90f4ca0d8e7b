// libclang shows a member of a template's instance only where the text names it, and so never a destructor or
// an overrider. Probes are functions that name them, for a second parse of the unit.
#pragma once

#include "advisor/parse/converter.h"

// Appends probes for the instances that the current parse has found. False if none needs any.
bool probes_write(const struct converter *converter, struct text *probes, type_array *probed);

// In the parse with those probes: queues the members that they name, and links the bases.
void probes_read(struct converter *converter, const type_array *probed);

// Queues every instance of the user's templates that the unit defines. Another unit may call one that is
// instantiated explicitly, and that nothing here names.
void probes_queue_instances(struct converter *converter);
