#include "analyzer/forecast/forecast.h"

#include "support/progress.h"

enum {
    LEAST_TELLING_CALLS = 3
};

enum selection {
    ONLY,
    ALL_BUT,
};

// An index past the items selects none of them.
static change_list changes_of(struct forecast *forecast, struct analysis *analysis, enum selection selection,
                              size_t index)
{
    change_list changes = {0};
    for (size_t i = 0; i < forecast->items.count; i++) {
        const struct forecast_item *item = &forecast->items.items[i];
        if (item->finding && (i == index) == (selection == ONLY))
            change_list_append(&changes, &item->finding->changes);
    }
    for (enum what_if_kind kind = 0; kind < WHAT_IF_KIND_COUNT; kind++) {
        for (size_t i = 0; i < forecast->items.count; i++) {
            struct forecast_item *item = &forecast->items.items[i];
            if (!item->finding && item->what_if.kind == kind && (i == index) == (selection == ONLY)) {
                size_t calls = what_if_apply(&item->what_if, analysis, &changes);
                item->calls = GREATER(item->calls, calls);
            }
        }
    }
    return changes;
}

static int64_t saving_of(struct forecast *forecast, struct analysis *analysis, enum selection selection,
                         size_t index)
{
    change_list changes = changes_of(forecast, analysis, selection, index);
    int64_t saving_ns = analysis_saving_ns(analysis, &changes);
    array_free(&changes);
    return saving_ns;
}

static int64_t recorded_end_ns(const struct analysis *analysis)
{
    const struct recording *recording = analysis->recording;
    int64_t end_ns = 0;
    array_each (event, &recording->events) {
        if (analysis->timing.processes[recording->threads.items[event->thread].process].is_onlooker)
            continue;
        end_ns = GREATER(end_ns, (int64_t)event_end_ns(event));
        end_ns = GREATER(end_ns, work_end_ns(recording, event));
    }
    return end_ns;
}

static int64_t saving_of_all_findings(const struct analysis *analysis)
{
    change_list changes = {0};
    array_each (finding, &analysis->findings)
        change_list_append(&changes, &finding->changes);
    int64_t saving_ns = analysis_saving_ns(analysis, &changes);
    array_free(&changes);
    return saving_ns;
}

static void weigh_item(struct forecast *forecast, struct analysis *analysis, size_t index)
{
    struct forecast_item *item = &forecast->items.items[index];
    item->alone_ns = saving_of(forecast, analysis, ONLY, index);
    item->added_ns = forecast->saving_ns - saving_of(forecast, analysis, ALL_BUT, index);
    if (item->finding) {
        item->calls = item->finding->affected_calls;
        item->is_rough = item->finding->is_rough;
    } else {
        bool lacks_costs = item->what_if.kind == WHAT_IF_PINNED && analysis->recording->costs.count == 0;
        item->is_rough = lacks_costs || item->calls < LEAST_TELLING_CALLS;
    }
}

void forecast_make(struct forecast *forecast, struct analysis *analysis)
{
    progress_begin();
    forecast->recorded_ns = GREATER(recorded_end_ns(analysis) - analysis->timing.start_up_ns, 0);
    forecast->without_waste_ns = GREATER(analysis->run_ns - saving_of_all_findings(analysis), 0);
    change_list changes = changes_of(forecast, analysis, ALL_BUT, forecast->items.count);
    forecast->saving_ns = analysis_saving_ns(analysis, &changes);
    change_selection selection = {0};
    change_selection_add(&selection, &changes);
    forecast->range = range_of_changes(analysis, &selection, forecast->saving_ns);
    array_free(&selection);
    forecast->path = critical_path_find(analysis, &changes);
    array_free(&changes);
    for (size_t i = 0; i < forecast->items.count; i++) {
        progress_report("replaying each change", i, forecast->items.count);
        weigh_item(forecast, analysis, i);
    }
    progress_end();
}

void forecast_free(struct forecast *forecast)
{
    array_free(&forecast->items);
    array_free(&forecast->path);
}
