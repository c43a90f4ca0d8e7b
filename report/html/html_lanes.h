// Names the timeline's lanes, with as much as it takes to tell them apart: the process, the GPU, the context.
#pragma once

#include <jansson.h>

#include "analyzer/timeline/timeline.h"

// The caller releases the list.
json_t *html_lanes(struct arena *arena, const struct timeline *timeline);
