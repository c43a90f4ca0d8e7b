// Says why CUPTI does not start, and what to do about it.
#pragma once

#include "inject/cuda_libraries.h"

enum {
    CUPTI_PROBLEM_BYTES = 400
};

// Writes what follows the word "CUPTI" in a message, such as "is in use by another profiler ...".
void cupti_problem_describe(CUptiResult status, char text[CUPTI_PROBLEM_BYTES]);
