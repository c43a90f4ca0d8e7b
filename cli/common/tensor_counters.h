// Runs a program under Nsight Compute, to count the work of the Tensor Cores in each kernel's first launches.
#pragma once

#include "analyzer/questions/tensor_cores.h"

// On PATH or in the toolkit, or NULL.
const char *find_ncu(struct arena *arena);

// `program` ends with NULL, and its output goes to standard error. False, with the cause and the next step,
// if anything went wrong. The launches that were measured until then are still added to `use`.
bool tensor_counters_measure(struct tensor_core_use *use, char **program, struct error *error);
