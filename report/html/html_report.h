// Prints an analysis as one web page that needs no other file. docs/html.md is its manual.
//
// The page's own parts are in html/. What comes from the recording enters it only as data: html_summary.h
// makes the words, and html_timeline.h the times.
#pragma once

#include "report/analysis/analysis_report.h"

enum {
    MOST_TIMELINE_ITEMS = 3000000 // calls and pieces of GPU work: each takes about 25 bytes of the file
};

// The options must have patches.
void report_analysis_html(FILE *out, struct analysis *analysis, const struct report_options *options);

// The same, with another limit to the timeline.
void report_analysis_html_within(FILE *out, struct analysis *analysis, const struct report_options *options,
                                 size_t most_items);
