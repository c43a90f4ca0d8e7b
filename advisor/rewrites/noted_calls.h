// Calls that a loop writes down with their arguments, so that it can launch a graph again if they are the
// same. A call that cannot be noted is captured, and then so is the rest of its graph.
#pragma once

#include "advisor/rewrites/rewrites.h"

// Of calls that can be held.
bool launch_can_be_noted(const struct rewrite_context *context, const struct node *launch);
bool routine_can_be_noted(const struct rewrite_context *context, const struct node *call);

void write_noted_launch(const struct rewrite_context *context, struct node *launch,
                        struct proposal *proposal);
void write_noted_routine(const struct rewrite_context *context, struct node *call, struct proposal *proposal);
