// The output of `cuadvise tensor-cores`. docs/tensor-cores.md describes each format.
#pragma once

#include <stdio.h>

#include "analyzer/questions/tensor_cores.h"

void report_tensor_cores_text(FILE *out, const struct tensor_core_use *use, bool has_tried_measuring);

// `measurement_error` may be NULL.
void report_tensor_cores_json(FILE *out, const struct tensor_core_use *use, const char *measurement_error);
