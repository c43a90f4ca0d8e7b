#include <string.h>

#include "analyzer/model/places.h"
#include "report/common/ranges.h"
#include "report/common/terminal.h"
#include "report/forecast/forecast_report.h"
#include "support/units.h"

enum {
    MOST_PARTS_SHOWN = 10,
    NOTABLE_SHARE_DIVISOR = 20,
};

static const char *describe_saving(struct analysis *analysis, int64_t saving_ns)
{
    if (llabs(saving_ns) < analysis->least_saving_ns)
        return "changes little";
    return arena_format(&analysis->arena, "%s %s", saving_ns < 0 ? "costs" : "saves",
                        DURATION(llabs(saving_ns)));
}

static const char *describe_item(struct analysis *analysis, const struct forecast_item *item)
{
    const struct finding *finding = item->finding;
    if (!finding)
        return item->what_if.text;
    return arena_format(&analysis->arena, "%s %s at %s", finding->id, finding->detector->title,
                        event_place(&analysis->arena, analysis->recording, finding->path->events[0]));
}

static void print_item(FILE *out, struct analysis *analysis, const struct forecast *forecast,
                       const struct forecast_item *item)
{
    print_line(out, "  %s (%zu call%s): %s%s%s", describe_item(analysis, item), item->calls,
               PLURAL(item->calls), forecast->items.count > 1 ? "alone it " : "",
               describe_saving(analysis, item->alone_ns), item->is_rough ? ", on little evidence" : "");
    int64_t difference_ns = item->added_ns - item->alone_ns;
    if (llabs(difference_ns) <
        GREATER(analysis->least_saving_ns, llabs(item->alone_ns) / NOTABLE_SHARE_DIVISOR))
        return;
    print_line(out, "    %s: after them it %s",
               difference_ns > 0 ? "it pays more with the others" : "it overlaps with the others",
               describe_saving(analysis, item->added_ns));
}

static const char *describe_part(struct analysis *analysis, const struct critical_part *part)
{
    const struct recording *recording = analysis->recording;
    const struct event *event = analysis_event(analysis, part->event);
    const char *name = recording->names.items[event->name];
    if (event->operation == OP_HOST_ACCESS || event->operation == OP_CLOCK_READ)
        name = event->operation == OP_CLOCK_READ ? "a clock read" : "an access to the GPU's data";
    if (event->operation == OP_EXIT)
        return "host work before the exit";
    const char *place = event_place(&analysis->arena, recording, part->event);
    if (part->activity == ACTIVITY_HOST)
        return arena_format(&analysis->arena, "%s: host work before %s", place, name);
    if (part->activity == ACTIVITY_CALL)
        return arena_format(&analysis->arena, "%s: %s itself", place, name);
    if (event->operation != OP_LAUNCH || event->work_count == 0)
        return arena_format(&analysis->arena, "%s: %s on the GPU", place, name);
    const char *kernel = recording->names.items[recording->works.items[event->first_work].name];
    return arena_format(&analysis->arena, "%s: kernel %s", place,
                        short_function_name(&analysis->arena, kernel));
}

// "µs" is a column narrower than its bytes.
static void print_part(FILE *out, int64_t time_ns, int64_t run_ns, const char *text)
{
    const char *duration = DURATION(time_ns);
    int width = strstr(duration, "µ") ? 9 : 8;
    print_line(out, "  %*s %5s  %s", width, duration, PERCENTAGE(time_ns, run_ns), text);
}

static void print_critical_path(FILE *out, struct analysis *analysis, const struct forecast *forecast)
{
    int64_t run_ns = GREATER(analysis->run_ns - forecast->saving_ns, 1);
    int64_t rest_ns = 0;
    print_line(out, "The critical path%s, by line:", forecast->items.count > 0 ? " of that run" : "");
    array_each (part, &forecast->path) {
        if (part - forecast->path.items < MOST_PARTS_SHOWN)
            print_part(out, part->time_ns, run_ns, describe_part(analysis, part));
        else
            rest_ns += part->time_ns;
    }
    if (rest_ns > 0)
        print_part(out, rest_ns, run_ns, "all the rest");
}

void report_forecast_text(FILE *out, struct analysis *analysis, const struct forecast *forecast)
{
    print_line(out, "%s, after %s of start-up:", analysis->recording->runs.items[0].command,
               DURATION(analysis->timing.start_up_ns));
    print_line(out, "  as recorded:            %s", DURATION(forecast->recorded_ns));
    print_line(out, "  without the collector:  %s", DURATION(analysis->run_ns));
    print_line(out, "  with all waste gone:    %s", DURATION(forecast->without_waste_ns));
    fputc('\n', out);
    if (forecast->items.count > 0) {
        print_line(out, "With %s it would take %s, which %s:",
                   forecast->items.count > 1 ? "these changes" : "this change",
                   DURATION(analysis->run_ns - forecast->saving_ns),
                   describe_saving(analysis, forecast->saving_ns));
        array_each (item, &forecast->items)
            print_item(out, analysis, forecast, item);
        print_range(out, "The saving may be", forecast->range);
        fputc('\n', out);
    }
    print_critical_path(out, analysis, forecast);
}
