// Puts a timeline into the HTML report. html/timeline_data.js reads it.
//
// What grows with the run goes into script elements of numbers. A number is 7 bits a byte, the lowest first,
// with the top bit set in all but its last byte; the bytes are in Base64. The elements, by their id:
//
//   data-items       for each item: its label, its fate plus 8 times the number of its verdicts, its size
//   data-groups      for each group: how many calls, and then each one's item, less the one before
//   data-measured, data-recorded, data-predicted
//                    for each lane: how many slices, and then for each of them its start less
//                    the one before, its duration, its waiting, and its item less the one before. That
//                    difference is doubled, and if it is negative, negated and made odd
#pragma once

#include <stdio.h>

#include <jansson.h>

#include "analyzer/timeline/timeline.h"

// Prints those elements, and returns the rest: lanes, labels, verdicts and totals. The caller releases it.
json_t *html_timeline_print(FILE *out, struct analysis *analysis, const struct timeline *timeline);
