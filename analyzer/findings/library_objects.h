// The handles and plans of CUDA's libraries. A recording has no call of cublasCreate, only the driver calls
// that it made, so those in a row with that name on their stacks stand for it.
#pragma once

#include "analyzer/model/paths.h"

struct library_class {
    const char *noun; // "cuBLAS handle"
    // Shell patterns for its functions.
    const char *makers;
    const char *destroyers;
    const char *late_makers; // these allocate for the object when it is first used
    bool has_a_size;         // so one may not serve for all calls
};

enum library_role {
    ROLE_NONE,
    ROLE_MAKES,
    ROLE_DESTROYS,
};

struct library_path {
    const struct library_class *class; // NULL if it has no role
    enum library_role role;
};

// The first and the last event of one library call. Other threads' events may lie between them.
struct library_stretch {
    uint32_t first;
    uint32_t last;
};

// An object that was made after the like had been destroyed.
struct remade_object {
    struct library_stretch making;
    struct library_stretch destroying; // of the earlier one
    uint32_t chief_event;              // stands for the making: its first allocation, or else its first event
};

struct library_objects {
    struct library_path *paths; // for each call path
    ARRAY(struct remade_object) remade;
};

void library_objects_find(struct library_objects *objects, const struct recording *recording,
                          const struct call_paths *paths);
void library_objects_free(struct library_objects *objects);
