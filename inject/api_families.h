// The driver functions whose arguments do not matter, by patterns of their names.
#pragma once

#include "inject/api_table.h"

// Answers as api_table_find does, for a name without _ptsz or _ptds that has no row of its own.
const struct api_function *api_families_find(const char *name);
