// What `cuadvise run` would do to each recorded call, by the rules of its library as far as a recording shows
// them. It does not show that a kernel which printed nothing could have.
#pragma once

#include "analyzer/findings/analysis.h"
#include "run_protocol.h"

// Adds the changes of these fixes. Returns for each event the fixes to be tried at its site; the caller frees
// that.
uint8_t *run_changes_find(const struct analysis *analysis, unsigned fixes, change_list *changes);
