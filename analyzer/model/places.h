// Reads a stack the way its user would: which frames are theirs, and what to call a place.
#pragma once

#include "analyzer/model/python_frames.h"
#include "store/recording.h"

// How many innermost frames lie inside the CUDA runtime. Stacks are shown and compared without them.
size_t stack_first_shown(const struct recording *recording, uint32_t stack);

// Whether this is a line that the user wrote, and that made the call. A launch's way through its kernel's
// definition is not.
bool stack_frame_is_users(const struct recording *recording, uint32_t stack, size_t depth);

// The depth of the user's nearest line. Without one, of the nearest frame in the executable, or of a Python
// line, or else the first.
size_t stack_site_depth(const struct recording *recording, uint32_t stack);

// That frame, or NULL if the stack is empty.
const struct frame *stack_site(const struct recording *recording, uint32_t stack);

// Whether Python code made the call, and not native code of the user's.
bool stack_is_pythons(const struct recording *recording, uint32_t stack);

// The framework through which Python code made the call, or NULL.
const struct framework *stack_framework(const struct recording *recording, uint32_t stack);

// Below the site, the innermost line of a package that builds on a framework. NULL if there is none.
const struct frame *stack_package_frame(const struct recording *recording, uint32_t stack);

// The same for all frames on one line. Without lines, it goes by the address.
uint64_t frame_place_key(const struct frame *frame);

// The library function that the user's line called, if it did not call CUDA itself; otherwise NULL.
const char *stack_library_call(struct arena *arena, const struct recording *recording, uint32_t stack);

// A function's name without its return type, template arguments and parameters.
const char *short_function_name(struct arena *arena, const char *name);

// Relative to the folder in which the program ran, if it lies inside.
const char *shown_path(const struct recording *recording, uint32_t file);

// "solver.cu:88", or without lines "solve() in app".
const char *frame_place(struct arena *arena, const struct recording *recording, const struct frame *frame);
const char *event_place(struct arena *arena, const struct recording *recording, uint32_t event);

// "main > solve"
const char *stack_callers(struct arena *arena, const struct recording *recording, uint32_t stack);

// A call's argument as its line spells it, without a cast or a leading &. NULL if that cannot be told.
const char *event_argument(struct arena *arena, const struct recording *recording, uint32_t event,
                           int position);
