// Copies in rows so narrow that they move far slower than the same bytes would in one piece.
#pragma once

#include "analyzer/findings/analysis.h"

struct narrow_rows {
    uint32_t event; // the first of them
    size_t copies;
    uint32_t row_bytes;
    uint64_t bytes;
    int64_t recorded_ns;
    int64_t contiguous_ns;
};

// Of one path. Unless `changes` is NULL, it gets what a contiguous copy would be in each one's place.
struct narrow_rows narrow_rows_find(const struct analysis *analysis, const struct call_path *path,
                                    change_list *changes);

// "rows of 4 bytes moved at …", and the layout that would mend it. They live in the analysis's arena.
const char *narrow_rows_evidence(struct analysis *analysis, const struct narrow_rows *rows);
const char *narrow_rows_advice(struct analysis *analysis, const struct narrow_rows *rows);
