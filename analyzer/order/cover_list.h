// The waits with which a thread got further and further into a stream. A zeroed list is empty.
//
// There is one for each thread and stream, and all may grow in step. Arrays that move would leave holes of
// half their size, so a list grows by segments, each twice as long as the last.
#pragma once

#include "support/array.h"

// A point of 0 means that there is none.
struct cover {
    uint32_t point;
    uint32_t wait;
};

struct cover_list {
    ARRAY(struct cover *) segments;
    size_t count;
};

// It must reach further than the last.
void cover_list_add(struct cover_list *list, struct cover cover);

struct cover cover_list_at(const struct cover_list *list, size_t position);
struct cover cover_list_first_reaching(const struct cover_list *list, uint32_t point);

void cover_list_free(struct cover_list *list);
