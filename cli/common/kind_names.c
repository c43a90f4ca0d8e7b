#include "cli/common/kind_names.h"

#include "analyzer/findings/kinds.h"
#include "cli/common/cli.h"
#include "support/spelling.h"

bool check_kind_pattern(const char *pattern)
{
    struct spelling spelling = {pattern};
    for (size_t i = 0; i < detector_count; i++) {
        if (kind_matches(detectors[i]->kind, pattern))
            return true;
        spelling_offer(&spelling, detectors[i]->kind);
    }
    if (spelling.closest)
        complain("unknown kind '%s': did you mean %s? `cuadvise explain` lists them", pattern,
                 spelling.closest);
    else
        complain("unknown kind '%s': `cuadvise explain` lists them", pattern);
    return false;
}
