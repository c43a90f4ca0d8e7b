// What to tell a user whose copies would gain from pinned memory.
#pragma once

#include "analyzer/findings/analysis.h"

// False if a library made the copy, and the host's buffer is its own or has to be ready when it returns.
bool copy_can_be_pinned(struct analysis *analysis, uint32_t copy);

// How to pin the buffers of these copies, and which wait that makes necessary.
const char *advise_pinning(struct analysis *analysis, const change_list *copies);
