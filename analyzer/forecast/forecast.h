// The run's time with a set of fixes and what-ifs, and what each of them has to do with the others.
#pragma once

#include "analyzer/findings/saving_range.h"
#include "analyzer/forecast/critical_path.h"
#include "analyzer/forecast/what_if.h"

struct forecast_item {
    const struct finding *finding; // or NULL for a what-if
    struct what_if what_if;
    // Results.
    size_t calls;
    int64_t alone_ns; // what it saves with none of the others
    int64_t added_ns; // what it saves after all of them
    bool is_rough;
};

// Times are counted from the end of start-up.
struct forecast {
    ARRAY(struct forecast_item) items;
    // Results.
    int64_t recorded_ns;
    int64_t without_waste_ns;
    int64_t saving_ns;         // of all the items together
    struct saving_range range; // of that
    critical_path path;        // of the run with them
};

void forecast_make(struct forecast *forecast, struct analysis *analysis);
void forecast_free(struct forecast *forecast);
