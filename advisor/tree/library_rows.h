// The rows behind library_calls.h, a file for each kind of library. Each list ends with a row without names,
// and its first match counts.
#pragma once

#include "advisor/tree/library_calls.h"

// Stands for any constructor in the rows of methods.
#define CONSTRUCTOR_NAME "constructor"

extern const struct library_call cuda_rows[];
extern const struct library_call c_rows[];
extern const struct library_call mpi_rows[];
extern const struct library_call standard_function_rows[];
extern const struct library_call thrust_function_rows[];
extern const struct library_call file_system_row; // for all operations of std::filesystem

// For the methods of a class, and the operators that take one. NULL for a model without any.
const struct library_call *method_rows(enum class_model model);

// Headers that hold only arithmetic, and what kernels have built in.
extern const char arithmetic_headers[];
