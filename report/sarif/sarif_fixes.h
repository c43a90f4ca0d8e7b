// A group's patch as a SARIF fix, which makes of the sources exactly what its diff does.
#pragma once

#include "advisor/plan/group_patches.h"
#include "report/sarif/sarif_files.h"

// NULL if the group has no patch. `group` is an index into the analysis's groups.
json_t *sarif_fix(struct sarif_files *files, const struct group_patches *patches, size_t group);
