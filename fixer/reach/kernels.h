// Follows kernels from the image that they were loaded from to their handles, and knows their parameters.
#pragma once

#include "fixer/base/call.h"

struct parameter {
    uint16_t offset;
    uint16_t bytes;
};

struct kernel_facts {
    bool may_print;
    bool may_give_work; // from the device, which goes otherwise in a graph
    bool is_new;        // it has never run
    bool has_clusters;
    bool is_library_kernel; // a CUkernel, and not a CUfunction
    int parameter_count;    // or -1 if they are not known
    const struct parameter *parameters;
};

struct kernel_facts kernel_facts_of(CUfunction function);
void kernel_note_run(CUfunction function);

// These put a new handle in their first argument, from an image or from the handle in their second.
call_handler handle_module_load;
call_handler handle_library_load;
call_handler handle_load_from_file;
call_handler handle_derived_function;
call_handler handle_derived_kernel;

// When a context has ended, a handle that comes back may be another kernel's.
void kernels_forget_handles(void);

// For a call that hands out kernels in another way: a handle of an unloaded one may come back.
void kernels_distrust_handles(void);

// For a call that gives a kernel clusters. It may have other handles than the one named.
void kernels_distrust_clusters(void);
